package asm

// The plain Go kernels are written with these three.

func ifLess(a, b, x, y float32) float32 {
	if a < b {
		return x
	}
	return y
}

func atLeast(x, bound float32) float32 { return ifLess(x, bound, bound, x) }
func atMost(x, bound float32) float32  { return ifLess(bound, x, bound, x) }
