package energy

// The objectives, in the network's units. There σ stands for Sigma/s, and with r = ∇φ:
//
//	σ²∇E = u − r(u)        A = I − σ²H = ∇r
//
//	score matching (Hyvärinen 2005)   ‖r(u) − u‖²/σ² + 2(tr A − D)
//	denoising (Vincent 2011)          ‖r(u + σε) − u‖²/σ²
//	manifold bias (Vincent 2013)      γ₁(tr A − d)² + γ₂‖A² − A‖²
//
// With denoising, A too is taken at u + σε. That is the smoothness that the talk asks
// for: held to the rows alone, a network learns to flatten just the tip of each spike.
//
// For a vector ε of random signs, εᵀAε estimates tr A and ‖A²ε − Aε‖² the last term.
// The square of one estimate would be biased, so (tr A − d)² is the product of two.

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// An objective is the graph of the terms that complete settings ask for. Those that it lacks are nil.
type objective struct {
	graph                 *nn.Graph
	u                     mat.Matrix
	sigma                 float32
	dim, rank, projection float32

	// The potential is at u + σε in denoising, and otherwise at u.
	potential *nn.Potential
	denoising bool
	noise     nn.Noise
	errors    []float32

	laplacian     nn.Penalty // tr A, exactly
	probedTrace   bool       // whether probes stand in for it
	probes        []*probe
	twice         *product // A times the first probe's Aε
	twiceGradient mat.Matrix
}

func newObjective(c *Config, net nn.Network, spread float64, seed uint64) *objective {
	g, cols := nn.NewGraph(c.Batch, c.Workers, seed), net.Inputs()
	g.Precision = c.Precision
	o := &objective{
		graph: g, u: g.Matrix(cols), errors: make([]float32, c.Batch), sigma: float32(c.Sigma / spread),
		dim: float32(c.Dim), rank: float32(max(0, c.Rank)), projection: float32(max(0, c.Projection)),
	}
	if o.denoising = c.Method != ScoreMatching; o.denoising {
		o.potential, o.noise = g.Potential(net, g.Matrix(cols)), g.Noise(c.Batch)
	} else if o.potential = g.Potential(net, o.u); len(c.Hidden) == 1 {
		o.laplacian = g.Laplacian(o.potential)
	} else {
		o.probedTrace = true
	}
	// The step is short beside the valley's width, and long enough for float32 to take the difference.
	step := min(0.01, o.sigma/20)
	if c.probed() {
		o.probes = append(o.probes, newProbe(g, net, o.potential, step))
	}
	if o.rank > 0 {
		o.probes = append(o.probes, newProbe(g, net, o.potential, step))
	}
	if o.projection > 0 {
		o.twice = newProduct(g, net, o.potential, o.probes[0].result, step)
		o.twiceGradient = o.twice.moved.InputGradient()
	}
	return o
}

func (o *objective) Run(r nn.Rows) {
	if o.denoising {
		asm.AddGaussian(r.Block(o.potential.Input()), r.Block(o.u), o.noise.Keys(r), o.sigma)
	}
	o.potential.Forward(r)
	o.addError(r)
	if o.laplacian != nil {
		o.laplacian.Add(r, 2)
	}
	if o.probes != nil {
		o.addProbedTerms(r)
	}
	o.potential.Backward(r)
}

// addError adds ‖r − u‖²/σ², and score matching's constant.
func (o *objective) addError(r nn.Rows) {
	errors, gradient, weight := o.errors[r.Lo:r.Hi], r.Block(o.potential.FieldGradient()), 1/(o.sigma*o.sigma)
	clear(errors)
	asm.SquaredError(errors, gradient, r.Block(o.potential.Field()), r.Block(o.u))
	asm.Combine(gradient, weight, gradient, 0, gradient)
	var constant float32
	if !o.denoising {
		constant = -2 * float32(o.u.Cols)
	}
	for i, e := range errors {
		o.graph.Losses[r.Lo+i] += weight*e + constant
	}
}

func (o *objective) addProbedTerms(r nn.Rows) {
	for _, p := range o.probes {
		p.measure(r)
	}
	first, last, losses := o.probes[0], o.probes[len(o.probes)-1], o.graph.Losses
	for i := r.Lo; i < r.Hi; i++ {
		// With one probe, first is last and there is no Rank term.
		a, b := first.traces[i]-o.dim, last.traces[i]-o.dim
		losses[i] += o.rank * a * b
		first.weights[i], last.weights[i] = o.rank*b, o.rank*a
		if o.probedTrace {
			losses[i] += 2 * first.traces[i]
			first.weights[i] += 2
		}
	}
	for _, p := range o.probes {
		asm.ScaleRows(r.Block(p.gradient), r.Block(p.vectors), p.weights[r.Lo:r.Hi])
	}
	if o.twice != nil {
		o.addProjection(r)
	}
	for _, p := range o.probes {
		p.backward(r)
	}
}

// addProjection adds γ₂‖Aa − a‖² for the first probe's a = Aε, and its gradient with respect to a.
func (o *objective) addProjection(r nn.Rows) {
	errors, gradient, dA := o.errors[r.Lo:r.Hi], r.Block(o.twice.gradient), r.Block(o.probes[0].gradient)
	o.twice.forward(r)
	clear(errors)
	asm.SquaredError(errors, gradient, r.Block(o.twice.result), r.Block(o.twice.vectors))
	for i, e := range errors {
		o.graph.Losses[r.Lo+i] += o.projection * e
	}
	asm.Combine(gradient, o.projection, gradient, 0, gradient)
	o.twice.backward(r)
	asm.Combine(dA, 1, dA, -1, gradient)
	asm.Combine(dA, 1, dA, o.twice.step, r.Block(o.twiceGradient))
}

// A product is Av for a vector v at each row, as the finite difference (r(u + hv) − r(u))/h.
type product struct {
	base, moved *nn.Potential
	step        float32
	// The loss sets gradient to its gradient with respect to result.
	vectors, result, gradient mat.Matrix
}

func newProduct(g *nn.Graph, net nn.Network, base *nn.Potential, vectors mat.Matrix, step float32) *product {
	cols := vectors.Cols
	return &product{base, g.Potential(net, g.Matrix(cols)), step, vectors, g.Matrix(cols), g.Matrix(cols)}
}

func (p *product) forward(r nn.Rows) {
	asm.Combine(r.Block(p.moved.Input()), 1, r.Block(p.base.Input()), p.step, r.Block(p.vectors))
	p.moved.Forward(r)
	asm.Combine(r.Block(p.result), 1/p.step, r.Block(p.moved.Field()), -1/p.step, r.Block(p.base.Field()))
}

func (p *product) backward(r nn.Rows) {
	moved, base := r.Block(p.moved.FieldGradient()), r.Block(p.base.FieldGradient())
	asm.Combine(moved, 0, moved, 1/p.step, r.Block(p.gradient))
	asm.Combine(base, 1, base, -1, moved)
	p.moved.Backward(r)
}

// A probe is a product with random signs ε.
type probe struct {
	*product
	noise nn.Noise
	// traces has εᵀAε for each row, and weights the loss's derivative in that.
	traces, weights []float32
}

func newProbe(g *nn.Graph, net nn.Network, base *nn.Potential, step float32) *probe {
	rows := g.Capacity()
	return &probe{newProduct(g, net, base, g.Matrix(net.Inputs()), step), g.Noise(rows), make([]float32, rows), make([]float32, rows)}
}

func (p *probe) measure(r nn.Rows) {
	asm.Signs(r.Block(p.vectors), p.noise.Keys(r))
	p.forward(r)
	clear(p.traces[r.Lo:r.Hi])
	asm.AddRowDots(p.traces[r.Lo:r.Hi], r.Block(p.vectors), r.Block(p.result))
}
