package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Penalty is a function of a trace's Jacobian. Any number combine. Those that
// take a number of probes accept [Exact], whose cost and memory grow with the
// narrower of the network's input and output.
type Penalty interface {
	// Add adds weight times the penalty to the rows' losses and gradients. It
	// runs between the trace's Forward and Backward, at every step.
	Add(r Rows, weight float32)
}

// Contraction returns the penalty ‖J‖² (Rifai et al. 2011).
func (g *Graph) Contraction(t *Trace, probes int) Penalty {
	return &contraction{g.Losses, g.newSquaredNorm(t, nil, probes)}
}

type contraction struct {
	losses []float32
	norm   squaredNorm
}

func (c *contraction) Add(r Rows, weight float32) {
	c.norm.measure(r)
	weight /= float32(c.norm.draws)
	for i := r.Lo; i < r.Hi; i++ {
		values, weights := c.norm.row(i)
		for draw, value := range values {
			c.losses[i] += weight * value
			weights[draw] = 2 * weight
		}
	}
	c.norm.backward(r)
}

// Smoothness returns the penalty ‖J(x) − J(x+ε)‖² of CAE+H (Rifai et al. 2011),
// for one Gaussian ε a row with deviation sigma.
func (g *Graph) Smoothness(t *Trace, sigma float32, probes int) Penalty {
	nearby := g.Trace(t.net, g.Matrix(t.input.Cols))
	return &smoothness{contraction{g.Losses, g.newSquaredNorm(t, nearby, probes)}, t, nearby, g.Noise(g.Capacity()), sigma}
}

type smoothness struct {
	difference    contraction
	trace, nearby *Trace
	noise         Noise
	sigma         float32
}

func (s *smoothness) Add(r Rows, weight float32) {
	asm.AddGaussian(r.Block(s.nearby.input), r.Block(s.trace.input), s.noise.Keys(r), s.sigma)
	s.nearby.Forward(r)
	s.difference.Add(r, weight)
	s.nearby.Backward(r)
}

// Rank returns the penalty (‖J‖² − d)² (Vincent 2013). The square of one
// estimate would be biased, so it multiplies distinct ones, and takes at least two.
func (g *Graph) Rank(t *Trace, d float32, probes int) Penalty {
	if probes != Exact {
		probes = max(probes, 2)
	}
	return &rank{g.Losses, g.newSquaredNorm(t, nil, probes), d}
}

type rank struct {
	losses []float32
	norm   squaredNorm
	d      float32
}

func (p *rank) Add(r Rows, weight float32) {
	p.norm.measure(r)
	draws := float32(p.norm.draws)
	for i := r.Lo; i < r.Hi; i++ {
		values, weights := p.norm.row(i)
		var total float32
		for _, value := range values {
			total += value - p.d
		}
		for draw, value := range values {
			excess, others := value-p.d, total
			if draws > 1 {
				others = (total - excess) / (draws - 1)
			}
			p.losses[i] += weight * excess * others / draws
			weights[draw] = 4 * weight * others / draws
		}
	}
	p.norm.backward(r)
}

// Isometry returns the penalty ‖JJᵀJ − J‖² (Vincent 2013), which is zero when
// each singular value is 0 or 1.
//
// For a probe ε let a = Jε, b = Jᵀa and u = 2(Jb − a). With f = Jᵀu, the gradient of
// ‖Jb − a‖² is that of uᵀJb + aᵀJf + (Jf − u)ᵀJε with the vectors held constant.
func (g *Graph) Isometry(t *Trace, probes int) Penalty {
	p := &isometry{mismatch: g.newMismatch(t.net, probes)}
	there, back := p.direction, !p.direction
	p.ofProbe = t.Sweep(there, p.vectors)
	p.a = p.ofProbe.Output()
	p.ofA = t.Sweep(back, p.a)
	p.ofB = t.Sweep(there, p.ofA.Output())
	p.jb, p.u = p.ofB.Output(), like(p.a)
	p.ofU = t.Sweep(back, p.u)
	p.ofF = t.Sweep(there, p.ofU.Output())
	p.jf = p.ofF.Output()
	p.ofRest = t.Sweep(back, like(p.a))
	p.pairs = [3]Pair{g.Pair(p.ofU, p.ofB), g.Pair(p.ofA, p.ofF), g.Pair(p.ofRest, p.ofProbe)}
	return p
}

type isometry struct {
	mismatch
	a, jb, u, jf                        mat.Matrix
	ofProbe, ofA, ofB, ofU, ofF, ofRest *Sweep
	pairs                               [3]Pair
}

func (p *isometry) Add(r Rows, weight float32) {
	v := p.draw(r)
	p.ofProbe.Run(r)
	p.ofA.Run(r)
	p.ofB.Run(r)
	p.add(r, weight, p.u, p.jb, p.a)
	p.ofU.Run(r)
	p.ofF.Run(r)
	asm.Combine(v.Block(p.ofRest.in), 1, v.Block(p.jf), -1, v.Block(p.u))
	p.ofRest.Run(r)
	for _, pair := range p.pairs {
		pair.Run(r)
	}
}

// Orientation returns the penalty ‖D − Jᵀ‖², where D is the Jacobian of a
// decoder at the trace's output. A decoder that reconstructs the data can only
// move along the data's surface, so this turns J towards the tangent plane.
//
// With u = 2(Dε − Jᵀε), the gradient for one probe is that of uᵀDε − uᵀJᵀε.
func (g *Graph) Orientation(t *Trace, decoder Network, probes int) Penalty {
	p := &orientation{mismatch: g.newMismatch(decoder, probes), decoder: g.Chain(decoder, t.Output(), t)}
	d := p.direction
	p.there = [2]*Sweep{p.decoder.Sweep(d, p.vectors), t.Sweep(!d, p.vectors)}
	p.back = [2]*Sweep{p.decoder.Sweep(!d, like(p.there[0].Output())), t.Sweep(d, like(p.there[1].Output()))}
	p.pairs = [2]Pair{g.Pair(p.there[0], p.back[0]), g.Pair(p.there[1], p.back[1])}
	return p
}

type orientation struct {
	mismatch
	decoder *Trace
	// The first of each is the decoder's, and the second the encoder's.
	there, back [2]*Sweep
	pairs       [2]Pair
}

func (p *orientation) Add(r Rows, weight float32) {
	v, u := p.draw(r), p.back[0].in
	p.decoder.Forward(r)
	p.there[0].Run(r)
	p.there[1].Run(r)
	p.add(r, weight, u, p.there[0].Output(), p.there[1].Output())
	scale(v.Of(p.back[1].in), -1, v.Of(u))
	for i := range p.back {
		p.back[i].Run(r)
		p.pairs[i].Run(r)
	}
	p.decoder.Backward(r)
}
