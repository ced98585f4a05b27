package asm

// Pairs is a Block whose every element holds two bfloat16 values, the first in its
// low half. They have float32's range, and 8 of its 24 bits of precision. A product
// takes both in one step, and still sums in float32.
//
// All functions on Pairs panic unless [HasBF16].
type Pairs Block

// HasBF16 reports whether the active tier can multiply Pairs.
func HasBF16() bool { return active == AVX512 && hasBF16() }

// Halved returns the number of pairs that n values make.
func Halved(n int) int { return (n + 1) / 2 }

// A pairing holds the arguments of a kernel that rounds two vectors into one. For
// each row it does so a number of times, and then once more under the masks.
type pairing struct {
	dst, src                       operand
	second                         int // bytes from the first vector to the second
	rows, vectors                  int
	kept                           uint32 // the halves that are not zeroed
	firstTail, secondTail, dstTail uint16
}

const pairLanes = 16

func lowBits(n int) uint16 { return uint16(1<<min(max(n, 0), pairLanes) - 1) }

// PairColumns rounds x to the nearest bfloat16, and pairs each even column with the next, or with 0.
func PairColumns(dst Pairs, x Block) {
	tail := x.Cols % (2 * pairLanes)
	p := pairing{
		dst: (*Block)(&dst).operand(x.Rows, Halved(x.Cols), writes), src: x.operand(x.Rows, x.Cols, reads),
		second: 4 * pairLanes, rows: x.Rows, vectors: x.Cols / (2 * pairLanes),
		firstTail: lowBits(tail), secondTail: lowBits(tail - pairLanes), dstTail: lowBits(Halved(tail)),
	}
	p.run(x.Cols, false)
}

// PairRows is PairColumns for each even row and the next.
func PairRows(dst Pairs, x Block) {
	to, from, tail := (*Block)(&dst).operand(Halved(x.Rows), x.Cols, writes), x.operand(x.Rows, x.Cols, reads), lowBits(x.Cols%pairLanes)
	p := pairing{
		dst: to, src: operand{from.data, 2 * from.stride}, second: from.stride, rows: x.Rows / 2, vectors: x.Cols / pairLanes,
		kept: 0xffffffff, firstTail: tail, secondTail: tail, dstTail: tail,
	}
	p.run(x.Cols, true)
	if x.Rows%2 == 1 && x.Cols > 0 {
		p.dst, p.src, p.second, p.rows, p.kept = to.from(x.Rows/2, 0), from.from(x.Rows-1, 0), 0, 1, 0x55555555
		p.run(x.Cols, true)
	}
}

func (p *pairing) run(cols int, byRows bool) {
	needBF16()
	if cols == 0 {
		return
	}
	part, rowsPerCall := *p, max(1, callElements/cols)
	for i := 0; i < p.rows; i += rowsPerCall {
		part.rows, part.dst, part.src = min(rowsPerCall, p.rows-i), p.dst.from(i, 0), p.src.from(i, 0)
		part.dispatch(byRows)
	}
}

// PairProduct is Product for the paired columns of a and the paired rows of b.
func PairProduct(c, init Block, a, b Pairs) {
	needBF16()
	multiply(&c, &init, (*Block)(&a).operand(c.Rows, b.Rows, reads), 4, (*Block)(&b), paired)
}

// PairProductT is ProductT for the paired rows of a and of b.
func PairProductT(c, init Block, a, b Pairs) {
	needBF16()
	o := (*Block)(&a).operand(b.Rows, c.Rows, reads)
	multiply(&c, &init, operand{o.data, 4}, o.stride, (*Block)(&b), paired)
}

// PairProduct is Product for an s that was made of Pairs.
func (s *Sparse) PairProduct(c, init Block, b Pairs) {
	needBF16()
	s.multiply(c, init, Block(b), paired)
}

func needBF16() {
	if !HasBF16() {
		panic("asm: this CPU has no bfloat16 products")
	}
}
