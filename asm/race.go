//go:build race

package asm

import (
	"runtime"
	"unsafe"
)

// report tells the race detector of an access, which it cannot see in assembly.
func (o operand) report(rows, cols int, a access) {
	for i := 0; i < rows && cols > 0; i++ {
		// The detector keeps no pointer, but the compiler cannot know that. Passing
		// through an integer keeps the callers' buffers on their stacks.
		address := uintptr(o.at(i))
		if row := *(*unsafe.Pointer)(unsafe.Pointer(&address)); a == writes {
			runtime.RaceWriteRange(row, 4*cols)
		} else {
			runtime.RaceReadRange(row, 4*cols)
		}
	}
}
