//go:build !purego

package asm

import "golang.org/x/sys/cpu"

func hasByteDot() bool { return cpu.X86.HasAVX512VNNI }

func (c *filterCall) dispatch(form *filterForm) {
	switch form {
	case &vnniFilter:
		filterVNNI(c)
	case &avx2Filter:
		filterAVX2(c)
	default:
		filterGo(c)
	}
}

func (c *rowDotCall) dispatch(form *filterForm) {
	switch form {
	case &vnniFilter:
		rowDotVNNI(c)
	case &avx2Filter:
		rowDotAVX2(c)
	default:
		rowDotGo(c)
	}
}
