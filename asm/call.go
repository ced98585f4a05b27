package asm

// A kernel numbers an element-wise kernel.
type kernel int

// A call holds the arguments of an element-wise kernel. Assembly reads it
// through the offsets in go_asm.h, and needs at least one row and column.
type call struct {
	rows, cols  int
	operands    [5]operand
	scalars     [5]float32
	firstColumn uint32
	count       uint8 // of operands
	perRow      uint8 // bit i is set if operand i has one entry a row
}

// joinRows treats blocks without gaps as one long row, which spares narrow ones their tails.
func (c *call) joinRows() {
	for _, o := range c.operands[:c.count] {
		if o.stride != 4*c.cols {
			return
		}
	}
	c.rows, c.cols = 1, c.rows*c.cols
}

func (c *call) run(k kernel) {
	if c.rows == 0 || c.cols == 0 {
		return
	}
	if c.rows|c.cols < callElements && c.rows*(c.cols+rowCost) <= callElements {
		c.dispatch(k)
		return
	}
	part := *c
	rowsPerCall := max(1, callElements/(c.cols+rowCost))
	for i := 0; i < c.rows; i += rowsPerCall {
		for j := 0; j < c.cols; j += callElements {
			part.rows, part.cols = min(rowsPerCall, c.rows-i), min(callElements, c.cols-j)
			part.firstColumn = uint32(j)
			for n, o := range c.operands[:c.count] {
				part.operands[n] = o.from(i, j*int(^c.perRow>>n&1))
			}
			part.dispatch(k)
		}
	}
}
