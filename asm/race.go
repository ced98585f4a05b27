//go:build race

package asm

import "runtime"

// report tells the race detector of an access, which it cannot see in assembly.
func (o operand) report(rows, cols int, a access) {
	for i := 0; i < rows && cols > 0; i++ {
		if a == writes {
			runtime.RaceWriteRange(o.at(i), 4*cols)
		} else {
			runtime.RaceReadRange(o.at(i), 4*cols)
		}
	}
}
