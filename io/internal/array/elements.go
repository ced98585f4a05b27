package array

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// chunkSize keeps the bytes being decoded in the cache.
const chunkSize = 256 << 10

// A Layout says how an array's elements are stored.
type Layout struct {
	Type        Type
	Shape       []int
	BigEndian   bool
	ColumnMajor bool
}

// Elements are those of an array that are still to be read, in row-major order.
// Their memory follows the bytes that arrive, never the number that the layout promises.
type Elements struct {
	Layout
	src       io.Reader         // in row-major order
	file      *io.SectionReader // just the elements, as they are stored; nil for a stream
	next, end int
	chunk     []byte
}

// newElements reads an io.SectionReader at will, and any other src in order.
func newElements(src io.Reader, layout Layout) (*Elements, error) {
	n, ok := Count(layout.Shape, math.MaxInt/layout.Type.Size())
	if !ok {
		return nil, fmt.Errorf("%w: an array of shape %v", fault.ErrLimit, layout.Shape)
	}
	layout.ColumnMajor = layout.ColumnMajor && n > 0 && !isList(layout.Shape)
	e, size := &Elements{Layout: layout, src: src, end: n}, int64(n*layout.Type.Size())
	if whole, ok := src.(*io.SectionReader); ok {
		start, _ := whole.Seek(0, io.SeekCurrent) // cannot fail
		if left := whole.Size() - start; left < size {
			return nil, required(io.EOF)
		} else if left > size {
			return nil, errLonger()
		}
		e.file = io.NewSectionReader(whole, start, size)
		e.seek(0)
	} else if layout.ColumnMajor {
		e.src = &transposer{Layout: layout, stream: src, end: n}
	} else {
		e.src = buffered(src)
	}
	return e, nil
}

// seek moves to an element of the file, which must start a row.
func (e *Elements) seek(next int) {
	size := int64(e.Type.Size())
	if e.next = next; e.ColumnMajor {
		e.src = &transposer{Layout: e.Layout, file: e.file, next: next, end: e.end}
	} else {
		e.src = buffered(io.NewSectionReader(e.file, int64(next)*size, int64(e.end-next)*size))
	}
}

// buffered serves single rows from a buffer, which is small enough for a chunk to pass it by.
func buffered(src io.Reader) io.Reader { return bufio.NewReaderSize(src, chunkSize/8) }

// Len returns the number of elements.
func (e *Elements) Len() int { return e.end - e.next }

// Verified reports whether all of them are known to be there, which allows [Elements.Split].
func (e *Elements) Verified() bool { return e.file != nil }

// LeastSplit returns the fewest elements that a part can read as cheaply as the whole does.
func (e *Elements) LeastSplit() int {
	if e.ColumnMajor { // a part shares no band with the others
		return e.bandRows() * e.width()
	}
	return 1
}

// Split hands over the next n elements, which must be whole rows, for another goroutine to read.
func (e *Elements) Split(n int) *Elements {
	part := &Elements{Layout: e.Layout, file: e.file, end: e.next + n}
	part.seek(e.next)
	e.seek(part.end)
	return part
}

// Prefetch waits for the next n elements to arrive, so that the caller can
// trust n enough to allocate by it.
func (e *Elements) Prefetch(n int) error {
	head, err := ReadExactly(e.src, min(n, e.Len())*e.Type.Size())
	e.src = io.MultiReader(bytes.NewReader(head), e.src)
	return err
}

// ReadBytes fills dst with little-endian elements, as [Reader.ReadFloat32s] does with numbers.
func (e *Elements) ReadBytes(dst []byte) (n int, err error) {
	if e.Len() == 0 {
		return 0, ExpectEOF(e.src)
	}
	size := e.Type.Size()
	n, err = io.ReadFull(e.src, dst[:min(len(dst), e.Len()*size)])
	if n /= size; e.BigEndian {
		SwapBytes(dst[:n*size], size)
	}
	e.next += n
	return n, required(err)
}

// Read is [Reader.ReadFloat32s] for either type.
func Read[F Float](e *Elements, dst []F) (n int, err error) {
	if e.Len() == 0 {
		return e.ReadBytes(nil)
	}
	for part := range slices.Chunk(dst[:min(len(dst), e.Len())], chunkSize/e.Type.Size()) {
		got, err := readChunk(e, part)
		if n += got; err != nil {
			return n, err
		}
	}
	return n, nil
}

func readChunk[F Float](e *Elements, dst []F) (int, error) {
	if same, ok := any(dst).([]float32); ok && e.Type == Float32 && LittleEndianHost() {
		return e.ReadBytes(Bytes(same))
	}
	e.chunk = resized(e.chunk, len(dst)*e.Type.Size())
	n, err := e.ReadBytes(e.chunk)
	Decode(dst[:n], e.chunk, e.Type)
	return n, err
}
