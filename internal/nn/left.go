package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Every panel's task reads the same left factor of a gradient xᵀy. So a short phase
// of its own first rounds x to bfloat16 and lists its zeros, where either applies.

// A leftBlock is the columns of x that give one block of a gradient's rows.
type leftBlock struct {
	x     asm.Block
	pairs mat.Matrix // x's paired rows, in bfloat16
	// space holds the lists of sparse, which this step uses if it skips zeros.
	space  []uint16
	sparse asm.Sparse
	skips  bool
}

func newLeftBlocks(x mat.Matrix, rounded bool) (blocks []leftBlock) {
	for lo := 0; lo < x.Cols; lo += blockRows {
		var b leftBlock
		cols := min(blockRows, x.Cols-lo)
		if rounded {
			b.pairs = mat.New(asm.Halved(x.Rows), cols)
		}
		if x.Rows <= asm.MaxSparseDepth {
			b.space = make([]uint16, asm.SparseSpace(cols, x.Rows))
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (b *leftBlock) rounded() bool { return b.pairs.Rows > 0 }

// multiply sets c = init + xᵀy, for a y in the block's precision.
func (b *leftBlock) multiply(c, init, y asm.Block) {
	switch {
	case b.skips && b.rounded():
		b.sparse.PairProduct(c, init, asm.Pairs(y))
	case b.skips:
		b.sparse.Product(c, init, y)
	case b.rounded():
		asm.PairProductT(c, init, asm.Pairs(b.x), asm.Pairs(y))
	default:
		asm.ProductT(c, init, b.x, y)
	}
}

type leftPhase []*leftBlock

func (l *leftPhase) Do(task, _ int) {
	b := (*l)[task]
	if b.rounded() {
		pairs := Rows{0, asm.Halved(b.x.Rows)}.Block(b.pairs)
		asm.PairRows(asm.Pairs(pairs), b.x)
		// A pair is zero less often than a value.
		b.x, b.skips = pairs, b.skips && asm.MostlyZero(pairs)
	}
	if b.skips {
		b.sparse = asm.NewSparseT(b.space, b.x)
	}
}

// prepareLeft points the blocks at this step's rows, and decides which skip zeros.
func (g *Graph) prepareLeft(threads int) {
	work := g.left[:0]
	for _, s := range g.weights {
		for i := range s.products {
			p := &s.products[i]
			x := Rows{0, g.rows.rows * p.perRow}.Of(p.x)
			skips := p.blocks[0].space != nil && s.packed.WorthSkipping(x)
			for n := range p.blocks {
				b, lo := &p.blocks[n], n*blockRows
				if b.x, b.skips = columns(x.Block(), lo, min(blockRows, x.Cols-lo)), skips; skips || b.rounded() {
					work = append(work, b)
				}
			}
		}
	}
	g.left = work
	g.team.Run(threads, len(work), &g.left)
}
