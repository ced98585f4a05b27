// Package array holds what the binary formats share: element types, shapes,
// and a reader of packed elements.
package array

import "slices"

// A Type is the encoding of one element.
type Type uint8

// The element types.
const (
	Bool Type = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float16
	BFloat16
	Float32
	Float64
	Ticks // an Int64 that counts units of time, and whose least value is a gap
)

// Size returns the bytes in one element.
func (t Type) Size() int {
	switch t {
	case Int16, Uint16, Float16, BFloat16:
		return 2
	case Int32, Uint32, Float32:
		return 4
	case Int64, Uint64, Float64, Ticks:
		return 8
	}
	return 1
}

// FitsFloat32 reports whether float32 holds every value of the type exactly.
func (t Type) FitsFloat32() bool { return t.Size() <= 2 || t == Float32 }

// Count returns the number of elements in an array of the given shape. It
// reports false if a length is negative, or if the lengths other than 0
// multiply to more than limit.
func Count(shape []int, limit int) (n int, ok bool) {
	n = 1
	for _, length := range shape {
		if length < 0 || length > limit/n {
			return 0, false
		}
		n *= max(length, 1)
	}
	if slices.Contains(shape, 0) {
		return 0, true
	}
	return n, true
}
