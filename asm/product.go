package asm

// PanelWidth returns the most columns that one call of Product can fill.
func PanelWidth() int { return geometries[active].lanes * geometries[active].tileVectors }

// TileRows returns the number of rows that Product works on at once. It is
// fastest on multiples of that.
func TileRows() int { return geometries[active].tileRows }

// Padded rounds cols up to a whole number of vectors.
func Padded(cols int) int { return (cols + Lanes() - 1) &^ (Lanes() - 1) }

// A product holds the arguments of C = Init + A·B. Element (i, k) of A lies
// i·a.stride + k·aStep bytes into it. B is a whole number of vectors wide; of
// the last vector of C and Init only tail lanes exist, or all if tail is 0.
// Assembly needs a depth of at least 1.
type product struct {
	c, init, a, b operand
	aStep         int
	rows, depth   int
	tail          int
}

// productSteps bounds rows × depth in one assembly call.
const productSteps = 1 << 16

// Product sets c = init + a·b, for a c of at most PanelWidth columns. The block b
// must be Padded(c.Cols) wide; what its padding holds does not matter. Init may be
// c itself, or a bias given by Repeat.
//
// Each element is one chain of multiply-adds, from its init through a's columns
// in order. So cutting a product up, in any of its three dimensions, changes no bit.
func Product(c, init, a, b Block) {
	multiply(&c, &init, a.operand(c.Rows, b.Rows, reads), 4, &b)
}

// ProductT is Product with a transposed: c = init + aᵀ·b.
func ProductT(c, init, a, b Block) {
	o := a.operand(b.Rows, c.Rows, reads)
	multiply(&c, &init, operand{o.data, 4}, o.stride, &b)
}

func multiply(c, init *Block, a operand, aStep int, b *Block) {
	rows, cols, depth := c.Rows, c.Cols, b.Rows
	if cols > PanelWidth() {
		panic("asm: product is wider than a panel")
	}
	whole := product{
		c: c.operand(rows, cols, writes), init: init.operand(rows, cols, reads),
		a: a, b: b.operand(depth, Padded(cols), reads),
		aStep: aStep, rows: rows, depth: depth, tail: cols & (Lanes() - 1),
	}
	switch vectors := int(uint32(b.Cols) / uint32(Lanes())); {
	case rows == 0 || cols == 0:
	case depth == 0:
		Copy(*c, *init)
	case int64(rows)*int64(depth) <= productSteps:
		whole.dispatch(vectors)
	default:
		whole.dispatchParts(vectors)
	}
}

func (p *product) dispatchParts(vectors int) {
	part := *p
	depthPerCall := min(p.depth, productSteps/TileRows())
	rowsPerCall := productSteps / depthPerCall / TileRows() * TileRows()
	for i := 0; i < p.rows; i += rowsPerCall {
		part.rows, part.c, part.init = min(rowsPerCall, p.rows-i), p.c.from(i, 0), p.init.from(i, 0)
		for k := 0; k < p.depth; k += depthPerCall {
			part.depth, part.a, part.b = min(depthPerCall, p.depth-k), p.a.from(i, k*p.aStep/4), p.b.from(k, 0)
			part.dispatch(vectors)
			part.init = part.c
		}
	}
}
