package mtc

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// An objective is one row's loss. The row x moves to
//
//	x̃ = x + TangentStep·v + AdversarialStep·g/‖g‖
//
// where v is a random sum of its tangents with E‖v‖² = 1, and g is the gradient at x of its
// class's cross-entropy. The loss is the cross-entropy at x̃ of its label, or of the
// network's own sharpened answer at x, plus the penalty and the reconstruction at x̃.
// Only the pass at x̃ is learned from, which spares a third of the products.
type objective struct {
	graph    *nn.Graph
	config   *Config
	tangents *bundle

	// The batch: each row's values, number and label, and the weights of rows with labels and without.
	x                            mat.Matrix
	rows, labels                 []int
	labelWeight, agreementWeight float32

	// If the data lies far from 0, the network learns on centred rows; see nn.Network.CentreOn.
	centre         []float32
	centred, moved mat.Matrix
	before, after  *nn.Trace // at x, if needed, and at x̃
	p, target      mat.Matrix

	noise           nn.Noise
	coefficients, v mat.Matrix
	adversary       *nn.Sweep
	threat          mat.Matrix // what the adversary pulls back
	squares         []float32
	propagation     *propagation
	reconstruction  *reconstruction
}

func newObjective(g *nn.Graph, c *Config, d *data, net nn.Network, tangents *bundle) *objective {
	o := &objective{
		graph: g, config: c, tangents: tangents, centre: d.FarMean(),
		x: g.Matrix(d.Cols), p: g.Matrix(d.classes), target: g.Matrix(d.classes),
	}
	if o.centred = o.x; o.centre != nil {
		o.centred = g.Matrix(d.Cols)
		net.CentreOn(o.centre, 1)
	}
	if o.moved = o.centred; c.moves() {
		o.moved = g.Matrix(d.Cols)
	}
	o.after = g.Trace(net, o.moved)
	if c.AdversarialStep > 0 || c.agrees(d) {
		o.before = g.Observe(net, o.centred)
	}
	if c.AdversarialStep > 0 {
		o.threat, o.squares = g.Matrix(d.classes), make([]float32, g.Capacity())
		o.adversary = o.before.Sweep(nn.Pull, o.threat)
		o.adversary.Output()
	}
	if tangents != nil {
		o.noise, o.coefficients, o.v = g.Noise(g.Capacity()), g.Matrix(tangents.dim), g.Matrix(d.Cols)
	}
	if c.TangentPenalty > 0 {
		o.propagation = newPropagation(g, o.after, o.v)
	}
	return o
}

func (c *Config) moves() bool { return c.TangentStep > 0 || c.AdversarialStep > 0 }

// agrees reports whether any row learns from the network's own answer.
func (c *Config) agrees(d *data) bool {
	return c.moves() && c.Agreement > 0 && len(d.labelled) < d.Rows
}

func (o *objective) Run(r nn.Rows) {
	c := o.config
	if o.centre != nil {
		asm.Combine(r.Block(o.centred), 1, r.Block(o.x), -1, asm.Repeat(o.centre, r.Hi-r.Lo))
	}
	o.setTargets(r)
	if o.tangents != nil {
		o.drawTangents(r)
	}
	if c.moves() {
		o.move(r)
	}
	o.after.Forward(r)
	logits, gradient := o.after.Output(), o.after.OutputGradient()
	softmax(r.Of(o.p), r.Of(logits))
	for i := r.Lo; i < r.Hi; i++ {
		weight := o.labelWeight
		if o.labels[i] == Unlabeled {
			weight = o.agreementWeight
		}
		o.graph.Losses[i] += crossEntropy(gradient.Row(i), o.p.Row(i), logits.Row(i), o.target.Row(i), weight)
	}
	if o.propagation != nil {
		// The random sum's slope has, on average, 1/Dim of the sum of the tangents' squared slopes.
		o.propagation.add(r, o.graph.Losses, o.p, float32(c.TangentPenalty)*float32(c.Dim))
	}
	if o.reconstruction != nil {
		o.reconstruction.add(r, o.graph.Losses, o.x, float32(c.Reconstruction))
	}
	o.after.Backward(r)
}

// sharpness multiplies the logits of the answer that an unlabelled row must keep. Above
// 1, it pushes the classes' borders out of the places where rows are dense.
const sharpness = 1.4

func (o *objective) setTargets(r nn.Rows) {
	if o.before != nil {
		o.before.Forward(r)
		logits := r.Block(o.before.Output())
		asm.Combine(r.Block(o.target), sharpness, logits, 0, logits)
		softmax(r.Of(o.target), r.Of(o.target))
	}
	for i := r.Lo; i < r.Hi; i++ {
		if label := o.labels[i]; label != Unlabeled {
			clear(o.target.Row(i))
			o.target.Set(i, label, 1)
		}
	}
}

func (o *objective) drawTangents(r nn.Rows) {
	r.Of(o.coefficients).Zero()
	asm.AddGaussian(r.Block(o.coefficients), r.Block(o.coefficients), o.noise.Keys(r), float32(1/math.Sqrt(float64(o.config.Dim))))
	for i := r.Lo; i < r.Hi; i++ {
		o.tangents.combine(o.v.Row(i), o.rows[i], o.coefficients.Row(i))
	}
}

func (o *objective) move(r nn.Rows) {
	c, moved, from := o.config, r.Block(o.moved), r.Block(o.centred)
	if c.TangentStep > 0 {
		asm.Combine(moved, 1, from, float32(c.TangentStep), r.Block(o.v))
		from = moved
	}
	if c.AdversarialStep > 0 {
		asm.Combine(moved, 1, from, float32(c.AdversarialStep), o.worstDirections(r))
	}
}

// worstDirections returns the unit gradients of the cross-entropy of each row's class y. In the logits that is
// p − eᵧ, which vanishes when the network is sure. Divided by 1 − pᵧ, it points the same way and does not.
func (o *objective) worstDirections(r nn.Rows) asm.Block {
	softmax(r.Of(o.threat), r.Of(o.before.Output()))
	for i := r.Lo; i < r.Hi; i++ {
		u, class := o.threat.Row(i), likeliest(o.target.Row(i))
		u[class] = 0
		normalise(u)
		u[class] = -1
	}
	o.adversary.Run(r)
	g, squares := r.Block(o.adversary.Output()), o.squares[r.Lo:r.Hi]
	clear(squares)
	asm.AddRowDots(squares, g, g)
	for i, square := range squares {
		if square > 0 {
			squares[i] = float32(1 / math.Sqrt(float64(square)))
		}
	}
	asm.ScaleRows(g, g, squares)
	return g
}
