package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Exact, as a number of probes, asks for no estimate but the true value.
const Exact = 0

// For any matrix A, ‖A‖² is the sum of ‖Aε‖² over a basis, and its mean over
// vectors ε of random signs. Probes are either. A basis is taken on J's narrower
// side, since the penalties are the same for Jᵀ as for J.
type probes struct {
	vectors   mat.Matrix
	direction Direction
	perRow    int
	// draws is the number of independent estimates that a row's vectors give: 1 for a basis.
	draws int
	noise *Noise
}

func (g *Graph) newProbes(net Network, count int) probes {
	if count != Exact {
		noise := g.Noise(g.Capacity() * count)
		return probes{mat.New(g.Capacity()*count, net.Inputs()), Push, count, count, &noise}
	}
	width := min(net.Inputs(), net.Outputs())
	basis := mat.New(g.Capacity()*width, width)
	for i := range basis.Rows {
		basis.Set(i, i%width, 1)
	}
	return probes{basis, Direction(width == net.Inputs()), width, 1, nil}
}

// draw renews the vectors of some rows, and returns where they are.
func (p *probes) draw(r Rows) Rows {
	vectors := r.times(p.perRow)
	if p.noise != nil {
		asm.Signs(vectors.Block(p.vectors), p.noise.Keys(vectors))
	}
	return vectors
}

// addSquares adds the squared norms of v's rows to the draws that they belong to.
func (p *probes) addSquares(dst []float32, v mat.Matrix) {
	byDraw := p.byDraw(v)
	asm.AddRowDots(dst, byDraw, byDraw)
}

// byDraw views a buffer of vectors with one row for each draw.
func (p *probes) byDraw(v mat.Matrix) asm.Block {
	perDraw := p.perRow / p.draws
	return mat.Of(v.Rows/perDraw, v.Cols*perDraw, v.Data).Block()
}
