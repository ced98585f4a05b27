//go:build !purego

package asm

import "golang.org/x/sys/cpu"

// slowness divides the work of a call.
const slowness = 1

func bestTier() Tier {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA:
		return Go
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL:
		return AVX512
	}
	return AVX2
}
