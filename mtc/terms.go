package mtc

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A propagation is the penalty ‖(∂p/∂x)v‖². With J the logits' Jacobian and
// F = diag(p) − ppᵀ the softmax's, that is ‖a‖² for a = Fz and z = Jv.
type propagation struct {
	trace      *nn.Trace
	push, pull *nn.Sweep
	pair       nn.Pair
	u, a       mat.Matrix
}

func newPropagation(g *nn.Graph, t *nn.Trace, v mat.Matrix) *propagation {
	classes := t.Output().Cols
	p := &propagation{trace: t, push: t.Sweep(nn.Push, v), u: g.Matrix(classes), a: g.Matrix(classes)}
	p.pull = t.Sweep(nn.Pull, p.u)
	p.pair = g.Pair(p.push, p.pull)
	return p
}

// add adds the weighted penalty to the losses and the gradients, given the probabilities.
func (t *propagation) add(r nn.Rows, losses []float32, probabilities mat.Matrix, weight float32) {
	t.push.Run(r)
	for i := r.Lo; i < r.Hi; i++ {
		p, z, a, u := probabilities.Row(i), t.push.Output().Row(i), t.a.Row(i), t.u.Row(i)
		meanZ := dot(p, z)
		for k := range a {
			a[k] = p[k] * (z[k] - meanZ)
		}
		meanA, square := dot(p, a), dot(a, a)
		losses[i] += weight * square
		// The gradient in z is 2Fa. That in p is 2(a⊙(z − p·z) − (p·a)z), and F carries it to the logits.
		gradient := t.trace.OutputGradient().Row(i)
		for k := range u {
			u[k] = 2 * weight * p[k] * (a[k] - meanA)
			gradient[k] += 2 * weight * (a[k]*(a[k]-meanA) - p[k]*square)
		}
	}
	t.pull.Run(r)
	t.pair.Run(r)
}

// A reconstruction is the encoder's own loss, through a decoder that branches off at the code:
// cross-entropy for sigmoid outputs and values in [0, 1], and otherwise squared error.
type reconstruction struct {
	decoder *nn.Trace
	loss    func(losses []float32, gradient, y, target asm.Block)
	losses  []float32
}

func newReconstruction(g *nn.Graph, code *nn.Trace, decoder nn.Network, crossEntropy bool) *reconstruction {
	t := &reconstruction{loss: asm.SquaredError, losses: make([]float32, g.Capacity())}
	if crossEntropy {
		t.loss, decoder = asm.CrossEntropy, decoder.Logits()
	}
	t.decoder = g.Chain(decoder, code.Output(), code)
	return t
}

func (t *reconstruction) add(r nn.Rows, losses []float32, target mat.Matrix, weight float32) {
	t.decoder.Forward(r)
	own, gradient := t.losses[r.Lo:r.Hi], r.Block(t.decoder.OutputGradient())
	clear(own)
	t.loss(own, gradient, r.Block(t.decoder.Output()), r.Block(target))
	asm.Combine(gradient, weight, gradient, 0, gradient)
	for i, loss := range own {
		losses[r.Lo+i] += weight * loss
	}
	t.decoder.Backward(r)
}
