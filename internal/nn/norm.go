package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// A squaredNorm measures ‖J‖² for a trace, or ‖J − J̃‖² for two traces of one
// network, as independent unbiased draws for each row. It lets a penalty be any
// function of them.
type squaredNorm struct {
	draws int
	// measure fills values. The penalty then sets each draw's weight to twice its
	// derivative in that draw, and calls backward.
	values, weights []float32
	method          interface {
		measure(r Rows, values []float32)
		backward(r Rows, weights []float32)
	}
}

// newSquaredNorm takes t alone if other is nil. One layer is always measured exactly.
func (g *Graph) newSquaredNorm(t, other *Trace, probeCount int) squaredNorm {
	if len(t.net) == 1 && !t.net[0].Tied {
		n := squaredNorm{draws: 1, values: make([]float32, g.Capacity()), weights: make([]float32, g.Capacity())}
		n.method = g.newLayerNorm(t, other, n.weights)
		return n
	}
	method := g.newProbedNorm(t, other, probeCount)
	size := g.Capacity() * method.draws
	return squaredNorm{method.draws, make([]float32, size), make([]float32, size), method}
}

func (n *squaredNorm) measure(r Rows) {
	values := n.values[r.Lo*n.draws : r.Hi*n.draws]
	clear(values)
	n.method.measure(r, values)
}

func (n *squaredNorm) backward(r Rows) { n.method.backward(r, n.weights[r.Lo*n.draws:r.Hi*n.draws]) }

// row returns one row's draws and their weights.
func (n *squaredNorm) row(i int) (values, weights []float32) {
	return n.values[i*n.draws:][:n.draws], n.weights[i*n.draws:][:n.draws]
}

// A layerNorm is the closed form for one layer: Σⱼ sⱼ²‖Wⱼ‖², where s is the
// slopes, or the difference of two traces' slopes.
type layerNorm struct {
	trace, other *Trace
	s            mat.Matrix
	unitNorms    []float32
	negated      []float32
}

func (g *Graph) newLayerNorm(t, other *Trace, weights []float32) *layerNorm {
	w := t.net[0].Weights
	n := &layerNorm{trace: t, other: other, s: t.layers[0].slope, unitNorms: w.unitNorms()}
	t.slopeGradient(0)
	if other != nil {
		n.s, n.negated = g.Matrix(n.s.Cols), make([]float32, g.Capacity())
		other.slopeGradient(0)
	}
	g.addDecay(w, decay{n.s, weights})
	return n
}

func (n *layerNorm) measure(r Rows, values []float32) {
	if n.other != nil {
		asm.Combine(r.Block(n.s), 1, r.Block(n.trace.layers[0].slope), -1, r.Block(n.other.layers[0].slope))
	}
	asm.AddJacobianNorms(values, r.Block(n.s), n.unitNorms)
}

func (n *layerNorm) backward(r Rows, weights []float32) {
	asm.AddJacobianGradient(r.Block(n.trace.layers[0].dSlope), r.Block(n.s), n.unitNorms, weights)
	if n.other != nil {
		negated := n.negated[r.Lo:r.Hi]
		for i, w := range weights {
			negated[i] = -w
		}
		asm.AddJacobianGradient(r.Block(n.other.layers[0].dSlope), r.Block(n.s), n.unitNorms, negated)
	}
}

// A probedNorm serves any depth. With a = Jε − J̃ε, the gradient of ‖a‖² is that
// of 2aᵀJε − 2aᵀJ̃ε with a held constant.
type probedNorm struct {
	probes
	a     mat.Matrix
	sides []probedSide
}

type probedSide struct {
	there, back *Sweep
	pair        Pair
}

func (g *Graph) newProbedNorm(t, other *Trace, probeCount int) *probedNorm {
	n := &probedNorm{probes: g.newProbes(t.net, probeCount)}
	for _, trace := range []*Trace{t, other} {
		if trace != nil {
			there := trace.Sweep(n.direction, n.vectors)
			back := trace.Sweep(!n.direction, like(there.Output()))
			n.sides = append(n.sides, probedSide{there, back, g.Pair(there, back)})
		}
	}
	if n.a = n.sides[0].there.Output(); other != nil {
		n.a = like(n.a)
	}
	return n
}

func (n *probedNorm) measure(r Rows, values []float32) {
	v := n.draw(r)
	for _, side := range n.sides {
		side.there.Run(r)
	}
	if len(n.sides) > 1 {
		asm.Combine(v.Block(n.a), 1, v.Block(n.sides[0].there.Output()), -1, v.Block(n.sides[1].there.Output()))
	}
	n.addSquares(values, v.Of(n.a))
}

func (n *probedNorm) backward(r Rows, weights []float32) {
	v := r.times(n.perRow)
	u := v.Of(n.sides[0].back.in)
	asm.ScaleRows(n.byDraw(u), n.byDraw(v.Of(n.a)), weights)
	if len(n.sides) > 1 {
		scale(v.Of(n.sides[1].back.in), -1, u)
	}
	for _, side := range n.sides {
		side.back.Run(r)
		side.pair.Run(r)
	}
}
