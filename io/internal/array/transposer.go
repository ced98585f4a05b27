package array

import "io"

// A transposer presents column-major elements in row-major order. The first
// row is spread over the whole input, so it has to hold all of it.
type transposer struct {
	src    io.Reader
	data   []byte // nil until the first Read
	size   int    // bytes in an element
	left   int    // bytes not yet delivered
	axes   []axis // the fastest in row-major order comes first
	offset int    // of the next element in data
}

type axis struct{ index, length, stride int }

func newTransposer(src io.Reader, layout Layout, total int) *transposer {
	t := &transposer{src: src, size: layout.Type.Size(), left: total}
	stride := t.size
	for _, length := range layout.Shape {
		t.axes = append([]axis{{length: length, stride: stride}}, t.axes...)
		stride *= length
	}
	return t
}

// Read delivers whole elements only.
func (t *transposer) Read(p []byte) (n int, err error) {
	if t.left == 0 {
		return t.src.Read(p)
	}
	if t.data == nil {
		if t.data, err = ReadExactly(t.src, t.left); err != nil {
			return 0, err
		}
	}
	if len(p) < t.size {
		return 0, io.ErrShortBuffer
	}
	for limit := min(len(p), t.left); n+t.size <= limit; t.advance() {
		n += copy(p[n:], t.data[t.offset:t.offset+t.size])
	}
	t.left -= n
	return n, nil
}

// advance steps to the next element, carrying between axes like an odometer.
func (t *transposer) advance() {
	for i := range t.axes {
		a := &t.axes[i]
		if a.index++; a.index < a.length {
			t.offset += a.stride
			return
		}
		t.offset -= (a.length - 1) * a.stride
		a.index = 0
	}
}
