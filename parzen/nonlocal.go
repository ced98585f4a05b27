// Non-local Manifold Parzen (Bengio, Larochelle and Vincent 2006). One tanh layer maps a
// row x to a shift μ, a d×D matrix F and a number s, and so to the Gaussian
//
//	N(x + μ, νI + FᵀF), with ν = σ² + eˢ.
//
// It learns from the likelihood of each row's k neighbours. All rows share its
// weights, so a row with few near neighbours borrows the shape from others.

package parzen

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

var (
	defaultHidden, defaultBatch      = 64, 32
	defaultRate                      = 0.003
	defaultEpochs, leastSteps        = 30, 0
	inputGain, biasLimit, outputGain = 1.0, 1.0, 0.3
	weightDecay                      = 0.0
	inputNoise                       = 0.0
	startS                           = 0.0
)

// withDefaults fills in NonLocal's settings.
func (c Config) withDefaults() Config {
	if c.Estimator == NonLocal {
		c.KMean, c.Hidden = cmp.Or(c.KMean, c.K), cmp.Or(c.Hidden, defaultHidden)
		c.Batch, c.Rate = cmp.Or(c.Batch, defaultBatch), cmp.Or(c.Rate, defaultRate)
	}
	return c
}

// A shaper is the network in training. Its outputs are μ, the rows of F and s, in its own unit.
type shaper struct {
	config    Config
	rows      mat.Matrix
	inputs    mat.Matrix // the rows, standardised
	neighbors [][]knn.Neighbor
	unit      float64 // a typical difference from a neighbour, in one column
	floor     float64 // of ν

	net     nn.Network
	graph   *nn.Graph
	trace   *nn.Trace
	noise   nn.Noise
	batch   mat.Matrix
	members []int // the batch's rows
	steps   int
	losses  scratch.Pool[neighborLoss]
}

// leastNoise keeps ν, in the shaper's unit, where float32 can tell it from rounding.
const leastNoise = 1e-4

func fitNonLocal(ctx context.Context, data table, c Config, report reporter) (gaussians, error) {
	x := data.rows
	if x.Rows == 1 {
		return newGaussians(x, 0, data.weights), nil
	}
	c = c.withDefaults().within(x.Rows, x.Cols)
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	s, err := newShaper(ctx, x, c, rng)
	if err != nil {
		return gaussians{}, err
	}
	loop := training.New(rng, x.Rows, false, func(p training.Progress) { report(float64(p.Rows) / float64(p.TotalRows)) })
	loop.Watched = loop.Watched[:min(len(loop.Watched), s.graph.Capacity())]
	epochs := cmp.Or(c.Epochs, max(defaultEpochs, ceilDiv(leastSteps, ceilDiv(x.Rows, c.Batch))))
	_, err = loop.Run(ctx, s, training.Plan{Batch: s.graph.Capacity(), Epochs: epochs})
	if s.graph.Release(); err != nil {
		return gaussians{}, err
	}
	return s.gaussians(ctx, data.weights)
}

func newShaper(ctx context.Context, x mat.Matrix, c Config, rng *rand.Rand) (*shaper, error) {
	inputs, _, err := standardise(x)
	if err != nil {
		return nil, err
	}
	index, err := knn.Fit(ctx, x, knn.Config{Borrow: true, Workers: c.Workers})
	if err != nil {
		return nil, err
	}
	s := &shaper{config: c, rows: x, inputs: inputs}
	if s.neighbors, err = index.SearchSelf(ctx, nil, nil, c.K); err != nil {
		return nil, err
	}
	squares := 0.0
	for _, list := range s.neighbors {
		for _, n := range list {
			squares += square(n.Distance) / float64(c.K)
		}
	}
	s.unit = max(math.Sqrt(squares/float64(x.Rows)/float64(x.Cols)), c.Sigma)
	s.floor = max(square(c.Sigma/s.unit), leastNoise)
	// The frame's unit is a power of two, and the network should not feel which.
	if size := math.Sqrt(asm.SquaredDistance(inputs.Data, 1, inputs.Data, 0, nil) / float64(len(inputs.Data))); size > MinSigma {
		asm.Combine(inputs.Block(), float32(1/size), inputs.Block(), 0, inputs.Block())
	}

	layer := func(inputs, units int, gain float64, activation asm.Activation) nn.Layer {
		limit := float32(gain * math.Sqrt(3/float64(inputs)))
		return nn.Layer{Weights: nn.RandomWeights(rng, inputs, units, limit), Bias: make([]float32, units), Activation: activation}
	}
	s.net = nn.Network{layer(x.Cols, c.Hidden, inputGain, asm.Tanh), layer(c.Hidden, (1+c.Dim)*x.Cols+1, outputGain, asm.Linear)}
	for j := range s.net[0].Bias {
		s.net[0].Bias[j] = float32(biasLimit) * (2*rng.Float32() - 1)
	}
	s.net[1].Bias[len(s.net[1].Bias)-1] = float32(startS)
	s.graph = nn.NewGraph(min(c.Batch, x.Rows), c.Workers, rng.Uint64())
	s.batch = s.graph.Matrix(x.Cols)
	s.noise = s.graph.Noise(s.batch.Rows)
	s.trace = s.graph.Trace(s.net, s.batch)
	return s, nil
}

// Run is the [nn.Objective].
func (s *shaper) Run(r nn.Rows) {
	for i := r.Lo; i < r.Hi; i++ {
		copy(s.batch.Row(i), s.inputs.Row(s.members[i]))
	}
	if inputNoise > 0 {
		asm.AddGaussian(r.Block(s.batch), r.Block(s.batch), s.noise.Keys(r), float32(inputNoise))
	}
	s.trace.Forward(r)
	l := s.losses.Get()
	defer s.losses.Put(l)
	for i := r.Lo; i < r.Hi; i++ {
		x, list := s.rows.Row(s.members[i]), s.neighbors[s.members[i]]
		offsets := l.prepare(s.config.Dim, len(list), len(x))
		for j, n := range list {
			asm.Combine(asm.Row(offsets.Row(j)), 1, asm.Row(s.rows.Row(n.ID)), -1, asm.Row(x))
		}
		s.graph.Losses[i] = float32(l.run(s.trace.OutputGradient().Row(i), s.trace.Output().Row(i), s.unit, s.floor, s.config.KMean))
	}
	s.trace.Backward(r)
}

// Evaluate, Step and Keep make a [training.Learner].
func (s *shaper) Evaluate(rows []int, draw uint64) float64 {
	s.members, s.graph.Draw = rows, draw
	return s.graph.Evaluate(s, len(rows))
}

func (s *shaper) Step(rows []int, rateShare float64) (float64, error) {
	loss := s.Evaluate(rows, uint64(s.steps))
	if !(math.Abs(loss) <= math.MaxFloat32) {
		return 0, fmt.Errorf("%w: the loss is %v after %d steps; try a rate below %.3g", ErrDiverged, loss, s.steps, s.config.Rate)
	}
	s.steps++
	s.graph.Update(nn.Optimiser{Adam: true, Momentum: 0.9, Rate: s.config.Rate * rateShare, WeightDecay: weightDecay})
	return loss, nil
}

// Keep has nothing to do, since the number of passes is set and the last one's weights are used.
func (s *shaper) Keep() {}

// gaussians returns what the network predicts for each row, with F turned into directions and spreads.
func (s *shaper) gaussians(ctx context.Context, weights []float64) (gaussians, error) {
	n, cols, dim := s.rows.Rows, s.rows.Cols, s.config.Dim
	g := newGaussians(mat.New(n, cols), dim, weights)
	type buffers struct {
		between    nn.Buffers
		outputs    mat.Matrix
		factoriser mat.Factoriser
	}
	all := make([]buffers, min(n, par.Workers(s.config.Workers)))
	return g, par.Each(ctx, s.config.Workers, ceilDiv(n, rowsPerTask), func(task, worker int) error {
		b, lo := &all[worker], task*rowsPerTask
		b.factoriser.Workers = 1
		b.outputs.Resize(min(rowsPerTask, n-lo), s.net.Outputs())
		s.net.Apply(b.outputs, s.inputs.Slice(lo, lo+b.outputs.Rows), &b.between)
		for i := lo; i < lo+b.outputs.Rows; i++ {
			output, at := b.outputs.Row(i-lo), g.at(i)
			shift, f, noise := unpack(output, cols)
			g.sigmas[i] = s.unit * math.Sqrt(s.floor+noise)
			asm.Combine(asm.Row(at.Mean), 1, asm.Row(s.rows.Row(i)), float32(s.unit), asm.Row(shift))
			err := b.factoriser.SVD(mat.Matrix{}, at.Spreads, at.Directions, f)
			asm.Combine(asm.Row(at.Spreads), float32(s.unit), asm.Row(at.Spreads), 0, asm.Row(at.Spreads))
			if err != nil || !asm.Finite(at.Mean) || !asm.Finite(at.Spreads) || !(g.sigmas[i] <= math.MaxFloat32) {
				return fmt.Errorf("%w: row %d's Gaussian is not finite; try a rate below %.3g", ErrDiverged, i, s.config.Rate)
			}
		}
		return nil
	})
}
