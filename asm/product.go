package asm

import "math/bits"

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
	// steps, unless nil, lists the only k that matter: for each whole tile and
	// then each row left over, a count and then as many values.
	steps   *uint16
	factors packing
}

// A packing says whether an element of a factor is one float32, or as in Pairs.
type packing bool

const single, paired packing = false, true

// Product sets c = init + a·b, for a c of at most PanelWidth columns. The block b
// must be Padded(c.Cols) wide; what its padding holds does not matter. Init may be
// c itself, or a bias given by Repeat.
//
// Each element is one chain of multiply-adds, from its init through a's columns
// in order. So cutting a product up, in any of its three dimensions, changes no bit.
func Product(c, init, a, b Block) {
	multiply(&c, &init, a.operand(c.Rows, b.Rows, reads), 4, &b, single)
}

// ProductT is Product with a transposed: c = init + aᵀ·b.
func ProductT(c, init, a, b Block) {
	o := a.operand(b.Rows, c.Rows, reads)
	multiply(&c, &init, operand{o.data, 4}, o.stride, &b, single)
}

func multiply(c, init *Block, a operand, aStep int, b *Block, factors packing) {
	switch p, vectors := newProduct(c, init, a, aStep, b, factors); {
	case vectors == 0:
	case p.depth == 0:
		Copy(*c, *init)
	case p.depth <= callDepth && int64(p.rows)*int64(p.depth+rowCost) <= callSteps:
		p.dispatch(vectors)
	default:
		p.dispatchParts(vectors)
	}
}

// newProduct checks the operands, and also returns b's width in vectors, or 0 if c is empty.
func newProduct(c, init *Block, a operand, aStep int, b *Block, factors packing) (p product, vectors int) {
	rows, cols := c.Rows, c.Cols
	if cols > PanelWidth() {
		panic(widerThanPanel)
	}
	p.c, p.init, p.b = c.operand(rows, cols, writes), init.operand(rows, cols, reads), b.operand(b.Rows, Padded(cols), reads)
	p.a, p.aStep, p.rows, p.depth, p.tail, p.factors = a, aStep, rows, b.Rows, cols&(Lanes()-1), factors
	if rows == 0 {
		return p, 0
	}
	return p, vectorsIn(b.Cols)
}

const widerThanPanel = "asm: product is wider than a panel"

func vectorsIn(padded int) int { return padded >> bits.TrailingZeros(uint(Lanes())) }

// RowProduct is Product for one row, and a b without gaps. It spares small
// layers the handling of blocks, which would cost more than their arithmetic.
func RowProduct(c, init, a, b []float32) {
	cols, padded := len(c), Padded(len(c))
	if cols > PanelWidth() {
		panic(widerThanPanel)
	}
	if cols == 0 || len(a) == 0 || len(a) > callDepth {
		Product(Row(c), Row(init), Row(a), Block{len(a), padded, padded, b})
		return
	}
	var p product
	p.c, p.init, p.a = perColumn(c, cols, writes), perColumn(init, cols, reads), perColumn(a, len(a), reads)
	p.b = vector(b, len(a)*padded, 4*padded, reads)
	p.aStep, p.rows, p.depth, p.tail = 4, 1, len(a), cols&(Lanes()-1)
	p.dispatch(vectorsIn(padded))
}

// callRows returns the rows of one call, which are whole tiles.
func callRows(depth int) int { return max(1, callSteps/(depth+rowCost)/TileRows()) * TileRows() }

func (p *product) dispatchParts(vectors int) {
	part := *p
	depthPerCall := min(p.depth, callDepth)
	rowsPerCall := callRows(depthPerCall)
	for i := 0; i < p.rows; i += rowsPerCall {
		part.rows, part.c, part.init = min(rowsPerCall, p.rows-i), p.c.from(i, 0), p.init.from(i, 0)
		for k := 0; k < p.depth; k += depthPerCall {
			part.depth, part.a, part.b = min(depthPerCall, p.depth-k), p.a.from(i, k*p.aStep/4), p.b.from(k, 0)
			part.dispatch(vectors)
			part.init = part.c
		}
	}
}
