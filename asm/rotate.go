package asm

// Rotate turns rows 0 and 1 of x, then rows 1 and 2, and so on: turn i replaces
// rows a and b by cos[i]·a + sin[i]·b and cos[i]·b − sin[i]·a.
func Rotate(x Block, cos, sin []float32) {
	if x.Rows != len(cos)+1 {
		panic(wrongShape)
	}
	if x.Rows == 1 || x.Cols == 0 {
		return
	}
	// Kernels take rows in order, so each turn sees the one before it.
	x.Rows--
	lower := x
	lower.Data = x.Data[x.Stride:]
	rotate(x, lower, cos, sin)
}
