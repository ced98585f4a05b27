package asm

// Finite reports whether x is free of infinities and NaN.
func Finite(x []float32) bool {
	var (
		mark [1]float32
		c    call
	)
	c.rows, c.cols, c.count, c.perRow = 1, len(x), 2, 1
	c.operands[0], c.operands[1] = perRow(mark[:], 1, writes), perColumn(x, len(x), reads)
	c.run(markNonFiniteKernel)
	return mark[0] == 0
}
