package nn

import (
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Rows is the part of a batch from row Lo up to, but not including, Hi.
type Rows struct{ Lo, Hi int }

// Of views those rows of m. The view's Data runs on past them, and kernels check
// its bounds, which makes it much cheaper for a small step than Matrix.Slice.
func (r Rows) Of(m mat.Matrix) mat.Matrix {
	return mat.Matrix{Rows: r.Hi - r.Lo, Cols: m.Cols, Stride: m.Stride, Data: m.Data[r.Lo*m.Stride:]}
}

// Block is Of, as kernels take it.
func (r Rows) Block(m mat.Matrix) asm.Block {
	return asm.Block{Rows: r.Hi - r.Lo, Cols: m.Cols, Stride: m.Stride, Data: m.Data[r.Lo*m.Stride:]}
}

// values returns those rows of a buffer without gaps.
func (r Rows) values(m *mat.Matrix) []float32 { return m.Data[r.Lo*m.Stride : r.Hi*m.Stride] }

// times returns the same part of a buffer that has n rows for each of the batch's.
func (r Rows) times(n int) Rows { return Rows{r.Lo * n, r.Hi * n} }

// A Trace is a forward pass that keeps every layer's outputs and slopes. It
// reads the matrix that it was made on, whose rows are its capacity.
type Trace struct {
	net    Network
	input  mat.Matrix
	layers []tracedLayer
	// inputGradient, if it has rows, receives the gradient with respect to the input.
	inputGradient mat.Matrix
	multiplier    multiplier
}

type tracedLayer struct {
	h, slope mat.Matrix
	// In a graph, losses add their gradients here. Backward then turns dH into
	// the gradient before the activation.
	dH, dSlope mat.Matrix
}

// NewTrace returns a trace for Jacobian products alone. [Graph.Trace] makes one for training.
func NewTrace(net Network, input mat.Matrix) *Trace {
	t := &Trace{net: net, input: input, layers: make([]tracedLayer, len(net))}
	for i, l := range net {
		t.layers[i].h = mat.New(input.Rows, l.Units())
		if l.Activation == asm.Linear {
			t.layers[i].slope = repeat(slices.Repeat([]float32{1}, l.Units()), input.Rows)
		} else {
			t.layers[i].slope = mat.New(input.Rows, l.Units())
		}
	}
	return t
}

// Observe is NewTrace in the graph's precision. The graph learns nothing from it.
func (g *Graph) Observe(net Network, input mat.Matrix) *Trace {
	t := NewTrace(net, input)
	t.multiplier = newMultiplier(g.Precision, net, input.Rows)
	return t
}

// Trace returns a trace of net that the graph learns from.
func (g *Graph) Trace(net Network, input mat.Matrix) *Trace {
	t := g.Observe(net, input)
	for i := range net {
		l := &t.layers[i]
		l.dH, l.dSlope = g.Matrix(l.h.Cols), repeat(make([]float32, l.h.Cols), input.Rows)
		g.addProduct(&net[i], t.inputOf(i), l.dH)
		g.addBiasTerm(&net[i], l.dH)
	}
	return t
}

// Chain is Trace for an input that is below's output, or that plus noise.
func (g *Graph) Chain(net Network, input mat.Matrix, below *Trace) *Trace {
	t := g.Trace(net, input)
	t.inputGradient = below.OutputGradient()
	return t
}

// Below views the first layers of t, for a Chain that branches off there.
func (t *Trace) Below(layers int) *Trace { return &Trace{layers: t.layers[:layers]} }

// Output returns the buffer that Forward fills.
func (t *Trace) Output() mat.Matrix { return t.layers[len(t.layers)-1].h }

// OutputGradient returns the buffer for the gradient with respect to the output.
func (t *Trace) OutputGradient() mat.Matrix { return t.layers[len(t.layers)-1].dH }

func (t *Trace) inputOf(layer int) mat.Matrix {
	if layer == 0 {
		return t.input
	}
	return t.layers[layer-1].h
}

// slopeGradient returns the buffer for the gradient with respect to a layer's
// slopes. Until a penalty asks for it, one row of zeros stands in.
func (t *Trace) slopeGradient(layer int) mat.Matrix {
	l := &t.layers[layer]
	if l.dSlope.Stride == 0 {
		l.dSlope = mat.New(l.h.Rows, l.h.Cols)
	}
	return l.dSlope
}

// Forward runs the network on some rows, and clears their gradients.
func (t *Trace) Forward(r Rows) {
	for i := range t.layers {
		l, activation := &t.layers[i], t.net[i].Activation
		t.multiplier.set(r, l.h, t.inputOf(i), t.net[i].Weights, t.net[i].Tied, t.net[i].Bias, activation)
		if activation != asm.Linear {
			activation.Slope(r.Block(l.slope), r.Block(l.h))
		}
		clear(r.values(&l.dH))
		clear(r.values(&l.dSlope))
	}
}

// Backward carries the gradients down, once all losses have added theirs.
func (t *Trace) Backward(r Rows) {
	for i := len(t.layers) - 1; i >= 0; i-- {
		l, below := &t.layers[i], t.inputGradient
		if activation := t.net[i].Activation; activation != asm.Linear {
			activation.Backward(r.Block(l.dH), r.Block(l.dH), r.Block(l.dSlope), r.Block(l.h), r.Block(l.slope))
		}
		if i > 0 {
			below = t.layers[i-1].dH
		}
		if below.Rows > 0 {
			t.multiplier.add(r, below, l.dH, t.net[i].Weights, !t.net[i].Tied)
		}
	}
}

// repeat views x as a matrix whose rows are all x.
func repeat(x []float32, rows int) mat.Matrix { return mat.Matrix(asm.Repeat(x, rows)) }
