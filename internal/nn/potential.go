package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Potential is a network φ with one linear output, traced together with its
// gradient in the input, ∇φ = Jᵀ·1. The gradient of vᵀ∇φ is that of the pair 1·Jv,
// so a graph can learn from any function of ∇φ.
type Potential struct {
	trace      *Trace
	pull, push *Sweep
	pair       Pair
}

// NewPotential returns a potential for queries alone. [Graph.Potential] makes one for training.
func NewPotential(net Network, input mat.Matrix) *Potential { return potentialOf(NewTrace(net, input)) }

func potentialOf(t *Trace) *Potential {
	p := &Potential{trace: t, pull: t.Sweep(Pull, filled(t.input.Rows, 1, 1))}
	p.pull.Output()
	return p
}

// Potential returns a potential that the graph learns from.
func (g *Graph) Potential(net Network, input mat.Matrix) *Potential {
	p := potentialOf(g.Trace(net, input))
	p.push = p.trace.Sweep(Push, like(input))
	p.pair = g.Pair(p.push, p.pull)
	return p
}

// Input returns the matrix that the potential was made on.
func (p *Potential) Input() mat.Matrix { return p.trace.input }

// Values returns the column that Forward fills with φ.
func (p *Potential) Values() mat.Matrix { return p.trace.Output() }

// Field returns the buffer that Forward fills with ∇φ.
func (p *Potential) Field() mat.Matrix { return p.pull.out }

// FieldGradient returns the buffer to which losses add their gradient with respect to ∇φ.
func (p *Potential) FieldGradient() mat.Matrix { return p.push.in }

// InputGradient returns the buffer that Backward fills with the gradient with
// respect to the input. It is filled only if this was called before Forward.
func (p *Potential) InputGradient() mat.Matrix {
	if p.trace.inputGradient.Rows == 0 {
		p.trace.inputGradient = like(p.trace.input)
	}
	return p.trace.inputGradient
}

// ForwardValues is Forward for φ alone.
func (p *Potential) ForwardValues(r Rows) { p.trace.Forward(r) }

// Forward finds φ and ∇φ at some rows, and clears their gradients.
func (p *Potential) Forward(r Rows) {
	p.trace.Forward(r)
	p.pull.Run(r)
	if p.push != nil {
		clear(r.values(&p.push.in))
		clear(r.values(&p.trace.inputGradient))
	}
}

// Backward carries the gradients down, once all losses have added theirs.
func (p *Potential) Backward(r Rows) {
	p.push.Run(r)
	p.pair.Run(r)
	p.trace.Backward(r)
}

// Laplacian returns the penalty Δφ, for a potential with one hidden layer of softplus
// units. With s their slopes and a their weights in the output, it is exactly
//
//	Δφ = Σⱼ aⱼ·sⱼ(1 − sⱼ)·‖Wⱼ‖²
func (g *Graph) Laplacian(p *Potential) Penalty {
	net := p.trace.net
	if len(net) != 2 || net[0].Activation != asm.Softplus || net[0].Tied {
		panic("nn: the exact Laplacian needs one hidden layer of softplus units")
	}
	units := net[0].Units()
	l := &laplacian{
		losses: g.Losses, slopes: p.trace.layers[0].slope, dSlopes: p.trace.slopeGradient(0), a: p.pull.unscaled[0],
		norms: net[0].Weights.unitNorms(), ones: filled(1, units, 1).Data,
		dA: g.Matrix(units), decays: g.Matrix(units), weighted: g.Matrix(units), bends: g.Matrix(units),
	}
	g.addProduct(&net[1], l.dA, p.pull.in)
	g.addDecay(net[0].Weights, decay{values: l.decays})
	return l
}

type laplacian struct {
	losses, norms, ones []float32
	slopes, dSlopes, a  mat.Matrix
	// dA and decays are each row's share of the gradients for a and for W.
	dA, decays, weighted, bends mat.Matrix
}

func (l *laplacian) Add(r Rows, weight float32) {
	s, a, bends, weighted := r.Block(l.slopes), r.Block(l.a), r.Block(l.bends), r.Block(l.weighted)
	asm.Mul(bends, s, s)
	asm.Combine(bends, weight, s, -weight, bends)
	asm.ScaleColumns(r.Block(l.dA), bends, l.norms)
	asm.AddRowDots(l.losses[r.Lo:r.Hi], r.Block(l.dA), a)

	asm.Mul(r.Block(l.decays), bends, a)
	scale(r.Of(l.decays), 2, r.Of(l.decays))

	asm.ScaleColumns(weighted, a, l.norms)
	asm.Combine(bends, weight, asm.Repeat(l.ones, s.Rows), -2*weight, s)
	asm.AddMul(r.Block(l.dSlopes), weighted, bends)
}

func filled(rows, cols int, value float32) mat.Matrix {
	m := mat.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = value
	}
	return m
}
