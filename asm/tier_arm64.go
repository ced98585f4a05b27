//go:build !purego

package asm

// slowness divides the work of a call, to suit a Cortex-A53 at 1.2 GHz.
const slowness = 8

// Go itself requires NEON on arm64.
func bestTier() Tier { return NEON }

// A tail of n lanes takes its mask from n entries before the middle.
//
//lint:ignore U1000 Assembly reads it.
var tailMask = [8]int32{-1, -1, -1, -1}
