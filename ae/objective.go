package ae

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// An objective is one row's loss, L(x, g(f(x̃) + ε)) plus the penalties, where x̃
// is x with the input's noise and ε is the code's. Penalties are taken at x̃.
type objective struct {
	graph   *nn.Graph
	config  *Config
	profile *profile

	// batch holds the rows. In a greedy stack, fixed layers below turn them into x.
	batch, x, corrupted, noisyCode mat.Matrix
	// If the data lies far from 0, the encoder learns on centred rows; see nn.Network.CentreOn.
	centre                  []float32
	below, encoder, decoder *nn.Trace
	inputNoise, codeNoise   nn.Noise
	penalties               []term
}

type term struct {
	penalty nn.Penalty
	weight  float32
}

func newObjective(c *Config, p *profile, below nn.Network, net network, seed uint64) *objective {
	g := nn.NewGraph(c.Batch, c.Workers, seed)
	g.Precision = c.Precision
	o := &objective{graph: g, config: c, profile: p}
	if len(below) > 0 {
		o.batch = g.Matrix(below.Inputs())
		o.below = g.Observe(below, o.batch)
		o.x = o.below.Output()
	} else {
		o.batch = g.Matrix(p.Cols)
		o.x = o.batch
	}
	if o.corrupted = o.x; c.NoiseLevel > 0 {
		o.corrupted, o.inputNoise = g.Matrix(p.Cols), g.Noise(c.Batch)
	}
	if o.centre = p.FarMean(); o.centre != nil {
		nn.Network(net).CentreOn(o.centre, 1)
		if c.NoiseLevel <= 0 {
			o.corrupted = g.Matrix(p.Cols)
		}
	}
	o.encoder = g.Trace(net.encoder(), o.corrupted)
	if o.noisyCode = o.encoder.Output(); c.CodeNoise > 0 {
		o.noisyCode, o.codeNoise = g.Matrix(o.noisyCode.Cols), g.Noise(c.Batch)
	}
	decoder := net.decoder()
	if c.Loss == CrossEntropy {
		decoder = decoder.Logits()
	}
	o.decoder = g.Chain(decoder, o.noisyCode, o.encoder)
	o.addPenalties(net)
	return o
}

// export returns a copy of the network in training, which takes rows as they come.
func (o *objective) export(net network) network {
	net = net.clone()
	if o.centre != nil {
		nn.Network(net).CentreOn(o.centre, -1)
	}
	return net
}

func (o *objective) addPenalties(net network) {
	g, c, probes := o.graph, o.config, 1
	if c.Estimator == Exact {
		probes = nn.Exact
	}
	add := func(p nn.Penalty, weight float64) {
		o.penalties = append(o.penalties, term{p, float32(weight)})
	}
	if c.Contraction > 0 {
		add(g.Contraction(o.encoder, probes), c.Contraction)
	}
	if c.Smoothness > 0 {
		add(g.Smoothness(o.encoder, float32(c.SmoothnessNoise), probes), c.Smoothness)
	}
	if c.Orientation > 0 {
		add(g.Orientation(o.encoder, net.decoder(), probes), c.Orientation)
	}
	if c.Rank > 0 {
		add(g.Rank(o.encoder, float32(c.Dim), probes), c.Rank)
	}
	if c.Isometry > 0 {
		add(g.Isometry(o.encoder, probes), c.Isometry)
	}
}

func (o *objective) Run(r nn.Rows) {
	c := o.config
	if o.below != nil {
		o.below.Forward(r)
	}
	if c.NoiseLevel > 0 {
		o.corrupt(r)
	}
	if o.centre != nil {
		rows := o.x
		if c.NoiseLevel > 0 {
			rows = o.corrupted
		}
		asm.Combine(r.Block(o.corrupted), 1, r.Block(rows), -1, asm.Repeat(o.centre, r.Hi-r.Lo))
	}
	o.encoder.Forward(r)
	if c.CodeNoise > 0 {
		asm.AddGaussian(r.Block(o.noisyCode), r.Block(o.encoder.Output()), o.codeNoise.Keys(r), float32(c.CodeNoise))
	}
	o.decoder.Forward(r)
	if c.Loss == CrossEntropy {
		o.graph.CrossEntropy(r, o.decoder, o.x)
	} else {
		o.graph.SquaredError(r, o.decoder, o.x)
	}
	o.decoder.Backward(r)
	for _, t := range o.penalties {
		t.penalty.Add(r, t.weight)
	}
	o.encoder.Backward(r)
}

func (o *objective) corrupt(r nn.Rows) {
	dst, x, keys, level := r.Block(o.corrupted), r.Block(o.x), o.inputNoise.Keys(r), float32(o.config.NoiseLevel)
	switch o.config.Noise {
	case Masking:
		asm.Mask(dst, x, keys, level)
	case SaltAndPepper:
		asm.SaltAndPepper(dst, x, o.profile.Low, o.profile.High, keys, level)
	default:
		asm.AddGaussian(dst, x, keys, level)
	}
}
