//go:build !purego

package asm

import "golang.org/x/sys/cpu"

func hasBF16() bool { return cpu.X86.HasAVX512BF16 }

func (p *pairing) dispatch(byRows bool) {
	if byRows {
		pairRowsBF16(p)
	} else {
		pairColumnsBF16(p)
	}
}
