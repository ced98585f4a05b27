package asm

// transposeBlock is the side of the blocks that one assembly call turns.
const transposeBlock = 128

// Transpose sets dst = xᵀ. The two must not overlap.
func Transpose(dst, x Block) {
	to, from := dst.operand(x.Cols, x.Rows, writes), x.operand(x.Rows, x.Cols, reads)
	side := geometries[active].transposeSide
	if x.Rows < side || x.Cols < side {
		transposeGo(&call{rows: x.Rows, cols: x.Cols, operands: [5]operand{to, from}})
		return
	}
	for i := 0; i < x.Rows; {
		top, height := squares(i, x.Rows, side)
		for j := 0; j < x.Cols; {
			left, width := squares(j, x.Cols, side)
			c := call{rows: height, cols: width, operands: [5]operand{to.from(left, top), from.from(top, left)}}
			c.transpose()
			j = left + width*side
		}
		i = top + height*side
	}
}

// squares returns the next run of squares along a dimension of length n. A
// ragged edge is covered by one square that overlaps those before it.
func squares(done, n, side int) (start, count int) {
	if n-done < side {
		return n - side, 1
	}
	return done, min(transposeBlock, n-done) / side
}

// transposeGo reads four rows at a time, which spares it most bounds checks and cache misses.
func transposeGo(c *call) {
	to, from, cols, i := c.operands[0], c.operands[1], c.cols, 0
	for ; i+4 <= c.rows && cols > 0; i += 4 {
		x0, x1, x2, x3 := from.row(i, cols), from.row(i+1, cols), from.row(i+2, cols), from.row(i+3, cols)
		for j := range cols {
			four := (*[4]float32)(to.from(j, i).data)
			four[0], four[1], four[2], four[3] = x0[j], x1[j], x2[j], x3[j]
		}
	}
	for ; i < c.rows && cols > 0; i++ {
		for j, v := range from.row(i, cols) {
			*(*float32)(to.from(j, i).data) = v
		}
	}
}
