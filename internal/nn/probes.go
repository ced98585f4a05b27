package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Exact, as a number of probes, asks for no estimate but the true value.
const Exact = 0

// For any matrix A, ‖A‖² is the sum of ‖Aε‖² over a basis, and its mean over
// vectors ε of random signs. Probes are either. The penalties are the same for
// Jᵀ as for J, so probes enter on the narrower side, where a basis is smaller and
// random signs put less noise in the gradient.
type probes struct {
	vectors   mat.Matrix
	direction Direction
	perRow    int
	// draws is the number of independent estimates that a row's vectors give: 1 for a basis.
	draws int
	noise *Noise
}

func (g *Graph) newProbes(net Network, count int) probes {
	width := min(net.Inputs(), net.Outputs())
	direction := Direction(width == net.Inputs())
	if count != Exact {
		noise := g.Noise(g.Capacity() * count)
		return probes{mat.New(g.Capacity()*count, width), direction, count, count, &noise}
	}
	basis := mat.New(g.Capacity()*width, width)
	for i := range basis.Rows {
		basis.Set(i, i%width, 1)
	}
	return probes{basis, direction, width, 1, nil}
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
	return mat.Of(v.Rows/perDraw, v.Cols*perDraw, v.Data[:v.Rows*v.Cols]).Block()
}

// A mismatch is the penalty ‖A − B‖², for matrices known by what they make of probes.
type mismatch struct {
	probes
	losses, squares []float32
}

func (g *Graph) newMismatch(net Network, probeCount int) mismatch {
	p := g.newProbes(net, probeCount)
	return mismatch{p, g.Losses, make([]float32, g.Capacity()*p.draws)}
}

// add adds the weighted penalty to the rows' losses, given a = Aε and b = Bε,
// and sets u to its gradient with respect to a.
func (m *mismatch) add(r Rows, weight float32, u, a, b mat.Matrix) {
	v, squares := r.times(m.perRow), m.squares[r.Lo*m.draws:r.Hi*m.draws]
	weight /= float32(m.draws)
	asm.Combine(v.Block(u), 1, v.Block(a), -1, v.Block(b))
	clear(squares)
	m.addSquares(squares, v.Of(u))
	for i, square := range squares {
		m.losses[r.Lo+i/m.draws] += weight * square
	}
	scale(v.Of(u), 2*weight, v.Of(u))
}

func scale(dst mat.Matrix, factor float32, x mat.Matrix) {
	asm.Combine(dst.Block(), factor, x.Block(), 0, x.Block())
}

// like returns a new buffer of m's shape.
func like(m mat.Matrix) mat.Matrix { return mat.New(m.Rows, m.Cols) }
