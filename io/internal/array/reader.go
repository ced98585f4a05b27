package array

import (
	"io"
	"slices"
)

// A Reader decodes an array's elements in row-major order. It is the part of
// [Elements] that packages npy and idx make public.
type Reader struct{ elements *Elements }

// NewReader returns a reader of the elements in src, which must end with them.
func NewReader(src io.Reader, layout Layout) (*Reader, error) {
	e, err := newElements(src, layout)
	if err != nil {
		return nil, err
	}
	return &Reader{e}, nil
}

// ElementsOf returns what r reads from.
func ElementsOf(r *Reader) *Elements { return r.elements }

// Shape returns the length of each dimension. A scalar has none.
func (r *Reader) Shape() []int { return slices.Clone(r.elements.Shape) }

// Len returns the number of elements not yet read.
func (r *Reader) Len() int { return r.elements.Len() }

// ReadFloat32s fills dst, or as much of it as there are elements left, and
// returns their number. When none are left it checks that the input ends
// soundly, which verifies the checksum of compressed data, and returns io.EOF.
func (r *Reader) ReadFloat32s(dst []float32) (int, error) { return Read(r.elements, dst) }

// ReadFloat64s is like ReadFloat32s, for float64.
func (r *Reader) ReadFloat64s(dst []float64) (int, error) { return Read(r.elements, dst) }
