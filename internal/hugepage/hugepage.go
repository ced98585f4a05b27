// Package hugepage allocates buffers that are about to be filled. Faulting in a
// large one 4 KiB at a time takes longer than copying a file into it.
package hugepage

import "unsafe"

// Smaller buffers would mostly share their huge pages with other memory.
const leastBytes = 8 << 20

// Make is make([]T, length, capacity), on huge pages where the system has them.
func Make[T any](length, capacity int) []T {
	s := make([]T, length, capacity)
	if size := uintptr(capacity) * unsafe.Sizeof(*new(T)); size >= leastBytes {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}
