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
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	// By default training takes usualEpochs, but from leastSteps to about mostSteps.
	// More would fit each row's own neighbours too well.
	usualEpochs, leastSteps, mostSteps = 20, 800, 5000
	// The weights decay, and the inputs gain noise of jitterShare of the gap between neighbours.
	weightDecay, jitterShare = 0.03, 0.5
	// F starts at initialSpread of that gap: not at 0, where it would have no gradient.
	initialSpread = 0.3
)

// withNetwork fills in NonLocal's settings for so many rows, but for KMean, which follows K.
func (c Config) withNetwork(rows int) Config {
	if c.Estimator != NonLocal {
		return c
	}
	c.Precision = c.Precision.Available()
	c.Hidden = cmp.Or(c.Hidden, 32*min(max(rows/512, 1), 8))
	c.Batch = cmp.Or(c.Batch, 32*min(max(rows/1024, 1), 4))
	c.Rate = cmp.Or(c.Rate, 0.032/math.Sqrt(float64(c.Hidden)))
	steps := ints.CeilDiv(rows, min(c.Batch, rows))
	c.Epochs = cmp.Or(c.Epochs, min(max(usualEpochs, ints.CeilDiv(leastSteps, steps)), ints.CeilDiv(mostSteps, steps)))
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
	jitter    float32 // the deviation of the noise on the inputs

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

// fitNonLocal trains one network for all the classes, each row on the neighbours in its own.
// Classes tend to vary in the same ways, so each gains from the rows of the others.
func fitNonLocal(ctx context.Context, shapes []gaussians, parts []table, c Config, report reporter) error {
	x, neighbors, err := joinClasses(ctx, parts, c)
	if err != nil {
		return err
	}
	var all gaussians
	if x.Rows > 0 {
		if all, err = train(ctx, x, neighbors, c, report); err != nil {
			return err
		}
	}
	lo := 0
	for i, part := range parts {
		if shapes[i] = newGaussians(part.rows, 0, part.weights); part.rows.Rows > 1 {
			hi := lo + part.rows.Rows
			shapes[i], lo = all.slice(lo, hi, part.weights), hi
		}
	}
	return nil
}

// joinClasses stacks the rows that have neighbours in their class, and lists those.
func joinClasses(ctx context.Context, parts []table, c Config) (x mat.Matrix, neighbors [][]knn.Neighbor, err error) {
	values := make([]float32, 0, countRows(parts)*parts[0].rows.Cols)
	for _, part := range parts {
		if part.rows.Rows < 2 {
			continue
		}
		index, err := knn.Fit(ctx, part.rows, knn.Config{Borrow: true, Workers: c.Workers})
		if err != nil {
			return x, nil, err
		}
		lists, err := index.SearchSelf(ctx, nil, nil, c.K)
		if err != nil {
			return x, nil, err
		}
		for _, list := range lists {
			for j := range list {
				list[j].ID += len(neighbors)
			}
		}
		values, neighbors = append(values, part.rows.Data...), append(neighbors, lists...)
	}
	return mat.Of(len(neighbors), parts[0].rows.Cols, values), neighbors, nil
}

func train(ctx context.Context, x mat.Matrix, neighbors [][]knn.Neighbor, c Config, report reporter) (gaussians, error) {
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	s, err := newShaper(x, neighbors, c, rng)
	if err != nil {
		return gaussians{}, err
	}
	batch := s.graph.Capacity()
	loop := training.New(rng, x.Rows, false, func(p training.Progress) { report(float64(p.Rows) / float64(p.TotalRows)) })
	loop.Watched = loop.Watched[:min(len(loop.Watched), batch)] // only to catch divergence
	_, err = loop.Run(ctx, s, training.Plan{Batch: batch, Epochs: c.Epochs})
	if s.graph.Release(); err != nil {
		return gaussians{}, err
	}
	return s.gaussians(ctx)
}

func newShaper(x mat.Matrix, neighbors [][]knn.Neighbor, c Config, rng *rand.Rand) (*shaper, error) {
	inputs, f, err := standardise(x)
	if err != nil {
		return nil, err
	}
	s := &shaper{config: c, rows: x, inputs: inputs, neighbors: neighbors}
	squares := 0.0
	for _, list := range s.neighbors {
		for _, n := range list {
			squares += square(n.Distance) / float64(len(list))
		}
	}
	s.unit = max(math.Sqrt(squares/float64(x.Rows)/float64(x.Cols)), c.Sigma)
	s.floor = max(square(c.Sigma/s.unit), leastNoise)
	// The frame's unit is a power of two, and the network should not feel which.
	if size := math.Sqrt(asm.SquaredDistance(inputs.Data, 1, inputs.Data, 0, nil) / float64(len(inputs.Data))); size > MinSigma {
		asm.Combine(inputs.Block(), float32(1/size), inputs.Block(), 0, inputs.Block())
		s.jitter = float32(jitterShare * min(1, s.unit/(size*f.unit)))
	}

	layer := func(inputs, units int, gain float64, activation asm.Activation) nn.Layer {
		limit := float32(gain * math.Sqrt(3/float64(inputs)))
		return nn.Layer{Weights: nn.RandomWeights(rng, inputs, units, limit), Bias: make([]float32, units), Activation: activation}
	}
	s.net = nn.Network{layer(x.Cols, c.Hidden, 1, asm.Tanh), layer(c.Hidden, (1+c.Dim)*x.Cols+1, initialSpread, asm.Linear)}
	for j := range s.net[0].Bias {
		s.net[0].Bias[j] = 2*rng.Float32() - 1 // so that the units do not all turn at the mean
	}
	s.graph = nn.NewGraph(min(c.Batch, x.Rows), c.Workers, rng.Uint64())
	s.graph.Precision = c.Precision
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
	asm.AddGaussian(r.Block(s.batch), r.Block(s.batch), s.noise.Keys(r), s.jitter)
	s.trace.Forward(r)
	l := s.losses.Get()
	defer s.losses.Put(l)
	for i := r.Lo; i < r.Hi; i++ {
		x, list := s.rows.Row(s.members[i]), s.neighbors[s.members[i]]
		offsets := l.prepare(s.config.Dim, len(list), len(x))
		for j, n := range list {
			asm.Combine(asm.Row(offsets.Row(j)), 1, asm.Row(s.rows.Row(n.ID)), -1, asm.Row(x))
		}
		s.graph.Losses[i] = float32(l.run(s.trace.OutputGradient().Row(i), s.trace.Output().Row(i), s.unit, s.floor, min(cmp.Or(s.config.KMean, len(list)), len(list))))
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
func (s *shaper) gaussians(ctx context.Context) (gaussians, error) {
	n, cols, dim := s.rows.Rows, s.rows.Cols, s.config.Dim
	g := newGaussians(mat.New(n, cols), dim, make([]float64, n))
	type buffers struct {
		between    nn.Buffers
		outputs    mat.Matrix
		factoriser mat.Factoriser
	}
	all := make([]buffers, min(n, par.Workers(s.config.Workers)))
	return g, par.Each(ctx, s.config.Workers, ints.CeilDiv(n, rowsPerTask), func(task, worker int) error {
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
			mendLengths(at.Directions)
			asm.Combine(asm.Row(at.Spreads), float32(s.unit), asm.Row(at.Spreads), 0, asm.Row(at.Spreads))
			if err != nil || !asm.Finite(at.Mean) || !asm.Finite(at.Spreads) || !(g.sigmas[i] <= math.MaxFloat32) {
				return fmt.Errorf("%w: row %d's Gaussian is not finite; try a rate below %.3g", ErrDiverged, i, s.config.Rate)
			}
		}
		return nil
	})
}
