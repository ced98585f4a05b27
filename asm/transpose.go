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

func transposeGo(c *call) {
	for j := 0; j < c.cols && c.rows > 0; j++ {
		column := c.operands[1].from(0, j)
		row := c.operands[0].row(j, c.rows)
		for i := range row {
			row[i] = *(*float32)(column.at(i))
		}
	}
}
