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
	p := &isometry{probes: g.newProbes(t.net, probes), losses: g.Losses}
	there, back := p.direction, !p.direction
	p.ofProbe = t.Sweep(there, p.vectors)
	a := p.ofProbe.Output()
	p.ofA = t.Sweep(back, a)
	p.ofB = t.Sweep(there, p.ofA.Output())
	p.ofB.Output()
	p.ofU = t.Sweep(back, mat.New(a.Rows, a.Cols))
	p.ofF = t.Sweep(there, p.ofU.Output())
	p.ofF.Output()
	p.ofRest = t.Sweep(back, mat.New(a.Rows, a.Cols))
	p.pairs = [3]Pair{g.Pair(p.ofU, p.ofB), g.Pair(p.ofA, p.ofF), g.Pair(p.ofRest, p.ofProbe)}
	p.squares = make([]float32, g.Capacity()*p.draws)
	return p
}

type isometry struct {
	probes
	losses, squares                     []float32
	ofProbe, ofA, ofB, ofU, ofF, ofRest *Sweep
	pairs                               [3]Pair
}

func (p *isometry) Add(r Rows, weight float32) {
	v, draws := p.draw(r), r.times(p.draws)
	weight /= float32(p.draws)
	p.ofProbe.Run(r)
	p.ofA.Run(r)
	p.ofB.Run(r)

	u, squares := v.Of(p.ofU.in), p.squares[draws.Lo:draws.Hi]
	asm.Combine(u.Block(), 1, v.Block(p.ofB.Output()), -1, v.Block(p.ofProbe.Output()))
	clear(squares)
	p.addSquares(squares, u)
	for i, square := range squares {
		p.losses[r.Lo+i/p.draws] += weight * square
	}

	asm.Combine(u.Block(), 2*weight, u.Block(), 0, u.Block())
	p.ofU.Run(r)
	p.ofF.Run(r)
	asm.Combine(v.Block(p.ofRest.in), 1, v.Block(p.ofF.Output()), -1, u.Block())
	p.ofRest.Run(r)
	for _, pair := range p.pairs {
		pair.Run(r)
	}
}
