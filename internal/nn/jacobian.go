package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// This file multiplies by a traced network's Jacobian J without forming it.
// With Wₗ and sₗ the weights and slopes of layer l:
//
//	Push, Jv:   t₀ = v,  zₗ = tₗ₋₁Wₗ,  tₗ = sₗ⊙zₗ,     Jv = t_L
//	Pull, Jᵀu:  g_L = u, yₗ = sₗ⊙gₗ,   gₗ₋₁ = yₗWₗᵀ,   Jᵀu = g₀
//
// The gradient of uᵀJv is tₗ₋₁ᵀyₗ for Wₗ and zₗ⊙gₗ for sₗ. The gradient of any
// function of such products is a sum of these, so that is all the
// backpropagation they need: see Pair.

// A Direction says whether a sweep multiplies by J or by Jᵀ.
type Direction bool

// The directions.
const (
	Push Direction = true
	Pull Direction = false
)

// A Sweep multiplies vectors by the Jacobians of a trace's rows.
type Sweep struct {
	trace     *Trace
	direction Direction
	perRow    int
	in, out   mat.Matrix
	// For each layer, z and t of a push, or g and y of a pull.
	unscaled, scaled []mat.Matrix
	multiplier       multiplier
}

// Sweep returns a sweep that reads the vectors in. They are the same number for
// each row of the trace's capacity, with each row's together.
func (t *Trace) Sweep(d Direction, in mat.Matrix) *Sweep {
	s := &Sweep{trace: t, direction: d, perRow: in.Rows / t.input.Rows, in: in}
	s.multiplier = newMultiplier(t.multiplier.precision, t.net, in.Rows)
	for i, l := range t.net {
		unscaled := in
		if d == Push || i < len(t.net)-1 {
			unscaled = mat.New(in.Rows, l.Units())
		}
		scaled := unscaled
		if l.Activation != asm.Linear {
			scaled = mat.New(in.Rows, l.Units())
		}
		s.unscaled, s.scaled = append(s.unscaled, unscaled), append(s.scaled, scaled)
	}
	return s
}

// Output returns the buffer that Run fills. A pull takes its last product only
// if this has been called, since a pair does not need it.
func (s *Sweep) Output() mat.Matrix {
	if s.direction == Push {
		return s.scaled[len(s.scaled)-1]
	}
	if s.out.Rows == 0 {
		s.out = mat.New(s.in.Rows, s.trace.net.Inputs())
	}
	return s.out
}

// Run multiplies the vectors of some rows, after the trace's Forward.
func (s *Sweep) Run(r Rows) {
	net, vectors := s.trace.net, r.times(s.perRow)
	if s.direction == Push {
		for i := range net {
			s.multiplier.set(vectors, s.unscaled[i], s.pushedInto(i), net[i].Weights, net[i].Tied, nil, asm.Linear)
			s.scale(r, i)
		}
		return
	}
	for i := len(net) - 1; i >= 0; i-- {
		s.scale(r, i)
		below := s.out
		if i > 0 {
			below = s.unscaled[i-1]
		}
		if below.Rows > 0 {
			s.multiplier.set(vectors, below, s.scaled[i], net[i].Weights, !net[i].Tied, nil, asm.Linear)
		}
	}
}

func (s *Sweep) pushedInto(layer int) mat.Matrix {
	if layer == 0 {
		return s.in
	}
	return s.scaled[layer-1]
}

func (s *Sweep) scale(r Rows, layer int) {
	if s.trace.net[layer].Activation == asm.Linear {
		return
	}
	s.inGroups(r, s.trace.layers[layer].slope, func(vectors Rows, slopes asm.Block) {
		asm.Mul(vectors.Block(s.scaled[layer]), vectors.Block(s.unscaled[layer]), slopes)
	})
}

// inGroups calls f with runs of vectors, and with the rows of m that they belong to.
func (s *Sweep) inGroups(r Rows, m mat.Matrix, f func(vectors Rows, rows asm.Block)) {
	if s.perRow == 1 {
		f(r, r.Block(m))
		return
	}
	for i := r.Lo; i < r.Hi; i++ {
		f(Rows{i, i + 1}.times(s.perRow), asm.Repeat(m.Row(i), s.perRow))
	}
}

// A Pair adds the gradient of uᵀJv to a graph, for the v of a push and the u of
// a pull through one trace, both held constant.
type Pair struct{ push, pull *Sweep }

// Pair joins two sweeps of opposite directions, in either order.
func (g *Graph) Pair(a, b *Sweep) Pair {
	if a.direction == Pull {
		a, b = b, a
	}
	for i := range a.trace.net {
		g.addProduct(&a.trace.net[i], a.pushedInto(i), b.scaled[i])
		if curved(a.trace.net[i].Activation) {
			a.trace.slopeGradient(i)
		}
	}
	return Pair{push: a, pull: b}
}

// Run adds the slopes' gradients, after both sweeps and before the trace's Backward.
func (p Pair) Run(r Rows) {
	for i, l := range p.push.trace.net {
		if curved(l.Activation) {
			p.push.inGroups(r, p.push.trace.layers[i].dSlope, func(vectors Rows, dSlope asm.Block) {
				asm.AddMul(dSlope, vectors.Block(p.push.unscaled[i]), vectors.Block(p.pull.unscaled[i]))
			})
		}
	}
}

// curved reports whether an activation's slope changes with its input.
func curved(a asm.Activation) bool { return a != asm.Linear && a != asm.ReLU }
