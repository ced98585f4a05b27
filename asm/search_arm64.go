//go:build !purego

package asm

import "golang.org/x/sys/cpu"

func hasByteDot() bool { return cpu.ARM64.HasASIMDDP }

func (c *filterCall) dispatch(form *filterForm) {
	switch form {
	case &sdotFilter:
		filterSDOT(c)
	case &neonFilter:
		filterNEON(c)
	default:
		filterGo(c)
	}
}

func (c *rowDotCall) dispatch(form *filterForm) {
	switch form {
	case &sdotFilter:
		rowDotSDOT(c)
	case &neonFilter:
		rowDotNEON(c)
	default:
		rowDotGo(c)
	}
}
