package array

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/hugepage"
	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// chunkSize keeps the bytes being decoded in the cache.
const chunkSize = 64 << 10

// A Layout says how an array's elements are stored.
type Layout struct {
	Type        Type
	Shape       []int
	BigEndian   bool
	ColumnMajor bool
}

// A Reader decodes an array's elements in row-major order. Its memory follows
// the bytes that arrive, never the number that the layout promises.
type Reader struct {
	src    io.Reader
	layout Layout
	left   int // elements
	chunk  []byte
}

// NewReader returns a reader of the elements in src, which must end with them.
func NewReader(src io.Reader, layout Layout) (*Reader, error) {
	n, ok := Count(layout.Shape, math.MaxInt/layout.Type.Size())
	if !ok {
		return nil, fmt.Errorf("%w: an array of shape %v", fault.ErrLimit, layout.Shape)
	}
	size := n * layout.Type.Size()
	if layout.ColumnMajor && len(layout.Shape) > 1 {
		src = newTransposer(src, layout, size)
	}
	return &Reader{src: src, layout: layout, left: n, chunk: make([]byte, min(size, chunkSize))}, nil
}

// Shape returns the length of each dimension. A scalar has none.
func (r *Reader) Shape() []int { return slices.Clone(r.layout.Shape) }

// Len returns the number of elements not yet read.
func (r *Reader) Len() int { return r.left }

// FitsFloat32 reports whether float32 holds every value of the element type exactly.
func (r *Reader) FitsFloat32() bool { return r.layout.Type.FitsFloat32() }

// Prefetch waits for the next n elements to arrive, so that the caller can
// trust n enough to allocate by it.
func (r *Reader) Prefetch(n int) error {
	head, err := ReadExactly(r.src, min(n, r.left)*r.layout.Type.Size())
	r.src = io.MultiReader(bytes.NewReader(head), r.src)
	return err
}

// ReadFloat32s fills dst, or as much of it as there are elements left, and
// returns their number. When none are left it checks that the input ends
// soundly, which verifies the checksum of compressed data, and returns io.EOF.
func (r *Reader) ReadFloat32s(dst []float32) (int, error) { return read(r, dst) }

// ReadFloat64s is like ReadFloat32s, for float64.
func (r *Reader) ReadFloat64s(dst []float64) (int, error) { return read(r, dst) }

func read[F Float](r *Reader, dst []F) (n int, err error) {
	if r.left == 0 {
		return 0, ExpectEOF(r.src)
	}
	size := r.layout.Type.Size()
	for part := range slices.Chunk(dst[:min(len(dst), r.left)], len(r.chunk)/size) {
		raw := r.chunk[:len(part)*size]
		if err := ReadFull(r.src, raw); err != nil {
			return n, err
		}
		if r.layout.BigEndian {
			SwapBytes(raw, size)
		}
		Decode(part, raw, r.layout.Type)
		n += len(part)
		r.left -= len(part)
	}
	return n, nil
}

func errCut() error {
	return fmt.Errorf("%w: the file is shorter than its header says: %w", fault.ErrFormat, io.ErrUnexpectedEOF)
}

// ReadFull is io.ReadFull for bytes that the format requires to be there.
func ReadFull(src io.Reader, dst []byte) error {
	_, err := io.ReadFull(src, dst)
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return errCut()
	}
	return err
}

// ReadExactly reads n bytes, allocating only as they arrive.
func ReadExactly(src io.Reader, n int) ([]byte, error) {
	var data []byte
	for len(data) < n {
		have := len(data)
		data = Grow(data, min(chunkSize, n-have), n)
		if err := ReadFull(src, data[have:]); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// Grow lengthens s by n elements on its way to an expected length, which may
// be a guess or a lie. Capacity reaches that length in steps of 16 times: so
// if it is right the copies left behind add a fifteenth to the peak, where
// append's would multiply it, and if it is wrong the data seen bounds the waste.
func Grow[T any](s []T, n, expected int) []T {
	const step = 16
	need := len(s) + n
	if need <= cap(s) {
		return s[:need]
	}
	if expected < need {
		return slices.Grow(s, n)[:need]
	}
	for expected/step/2 >= need { // at least double, in case the guess keeps rising
		expected /= step
	}
	grown := hugepage.Make[T](need, expected)
	copy(grown, s)
	return grown
}

// ExpectEOF returns io.EOF if src has nothing left, and otherwise what is wrong.
func ExpectEOF(src io.Reader) error {
	if _, err := io.ReadFull(src, make([]byte, 1)); err != nil {
		return err
	}
	return fmt.Errorf("%w: the file is longer than its header says", fault.ErrFormat)
}
