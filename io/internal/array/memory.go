package array

// This file allocates, copies and views the memory that elements are read into.

import (
	"encoding/binary"
	"unsafe"

	"github.com/pangolin-ml/pangolin/internal/hugepage"
)

// Grow lengthens s by n elements, which the caller must set, on its way to an
// expected length, which may be a guess or a lie. Capacity reaches that length in
// steps of 16 times: so if it is right the copies left behind add a fifteenth to the
// peak, where append's would multiply it, and if it is wrong the data seen bounds the waste.
func Grow[T byte | float32](s []T, n, expected int) []T {
	const step = 16
	need := len(s) + n
	if need <= cap(s) {
		return s[:need]
	}
	if expected < need {
		expected = need + len(s)/2
	}
	for expected/step/2 >= need { // at least double, in case the guess keeps rising
		expected /= step
	}
	grown := hugepage.Make[T](need, expected)
	Copy(Bytes(grown), Bytes(s))
	return grown
}

// Copy is copy for any length. The garbage collector, and so the whole host
// program, would have to wait for the end of a single one.
func Copy(dst, src []byte) (n int) {
	for end := min(len(dst), len(src)); n < end; {
		n += copyChunk(dst[n:], src[n:])
	}
	return n
}

// Join is slices.Concat for any length.
func Join(parts [][]byte) (joined []byte) {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	joined, size = Grow(joined, size, size), 0
	for _, part := range parts {
		size += Copy(joined[size:], part)
	}
	return joined
}

// copyChunk stays a call, since a goroutine can be stopped at a function's entry.
//
//go:noinline
func copyChunk(dst, src []byte) int { return copy(dst, src[:min(len(src), chunkSize)]) }

// LittleEndianHost reports whether memory has the byte order that Decode reads.
func LittleEndianHost() bool { return binary.NativeEndian.Uint16([]byte{1, 0}) == 1 }

// Bytes returns the memory of values.
func Bytes[T byte | float32](values []T) []byte { return view[byte](values) }

// view returns the memory of s as elements of another type, for which it must be aligned.
func view[To, From any](s []From) []To {
	size := uintptr(len(s)) * unsafe.Sizeof(*new(From))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), size/unsafe.Sizeof(*new(To)))
}

// resized returns n bytes, in b's storage if that has room.
func resized(b []byte, n int) []byte { return Grow(b[:0], n, n) }
