package nn

import "github.com/pangolin-ml/pangolin/asm"

// The gradient xᵀy skips the zeros of x, as the forward product does. Every
// panel's task reads the same lists, so a short phase of its own makes them first.

// A sparseBlock lists the zeros of xᵀ for one block of a gradient's rows.
type sparseBlock struct {
	x     asm.Block
	space []uint16
	asm.Sparse
}

type listingPhase []*sparseBlock

func (l *listingPhase) Do(task, _ int) {
	b := (*l)[task]
	b.Sparse = asm.NewSparseT(b.space, b.x)
}

// newSparseBlocks returns the blocks for a product's left factor, or none if it is too deep to list.
func newSparseBlocks(depth, rows int) (blocks []sparseBlock) {
	for lo := 0; lo < rows && depth <= asm.MaxSparseDepth; lo += blockRows {
		blocks = append(blocks, sparseBlock{space: make([]uint16, asm.SparseSpace(min(blockRows, rows-lo), depth))})
	}
	return blocks
}

// listZeros decides which products skip zeros in this step, and prepares them.
func (g *Graph) listZeros(threads int) {
	g.listing = g.listing[:0]
	for _, s := range g.weights {
		for i := range s.products {
			p := &s.products[i]
			x := p.x.Slice(0, g.rows.rows*p.perRow)
			if p.skips = len(p.blocks) > 0 && s.packed.WorthSkipping(x); !p.skips {
				continue
			}
			for n := range p.blocks {
				lo := n * blockRows
				p.blocks[n].x = x.View(0, lo, x.Rows, min(blockRows, x.Cols-lo)).Block()
				g.listing = append(g.listing, &p.blocks[n])
			}
		}
	}
	g.team.Run(threads, len(g.listing), &g.listing)
}
