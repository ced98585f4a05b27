package ae

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// Progress tells how far training has come. All but Stage and Stages count within the current stage.
type Progress struct {
	// A greedy stack has a stage for each layer, and perhaps a joint one. Stage counts from 1.
	Stage, Stages int
	// Epoch counts from 1. If Config.Epochs is 0, Epochs and TotalRows start at
	// their limits, and fall once the held-out loss has levelled off.
	Epoch, Epochs   int
	Rows, TotalRows int64
	// Loss is the mean over this epoch so far. HeldOut is from the last epoch, and NaN in the first.
	Loss, HeldOut float64
}

// An Epoch records one pass over the data. Losses are the whole objective's mean over rows.
type Epoch struct {
	Stage int     `json:"stage"`
	Loss  float64 `json:"loss"`
	// HeldOut is measured after the pass. Where no rows are held out, because
	// Config.Epochs is set or rows are few, a fixed sample of training rows stands in.
	HeldOut float64 `json:"held_out"`
}

// Fit trains an auto-encoder on the rows of x, which it does not change.
func Fit(ctx context.Context, x mat.Matrix, c Config) (*Model, error) {
	if err := check.Shape("the data", x, x.Rows, x.Cols); err != nil {
		return nil, err
	}
	return FitSource(ctx, matrixSource(x), c)
}

// FitSource is Fit for the rows of a Source.
func FitSource(ctx context.Context, src Source, c Config) (*Model, error) {
	if rows, _ := src.Dims(); rows > 0 {
		c.Batch = min(c.Batch, rows)
	}
	f, err := newFitting(ctx, src, c)
	if err != nil {
		return nil, err
	}
	f.config.Batch = min(f.config.Batch, len(f.training))
	net, err := f.runStages(ctx)
	if err != nil {
		return nil, err
	}
	landmarks, err := f.findLandmarks(ctx)
	if err != nil {
		return nil, err
	}
	return newModel(f.config, net, f.history, landmarks), nil
}

// A fitting is the state of one call of Fit.
type fitting struct {
	src     Source
	asked   Config // as given, but for Dim
	config  Config // complete
	profile *profile
	rng     *rand.Rand
	// The row numbers to learn from, and those that measure each epoch.
	training, watched []int
	progress          Progress
	history           []Epoch
}

const (
	// A tenth of the rows are held out, if that makes leastHeldOut, up to mostHeldOut.
	leastHeldOut, mostHeldOut = 10, 2000
	// mostWatched training rows stand in where none are held out.
	mostWatched = 256
	// dimensionValues bounds the sample from which Dim is estimated.
	dimensionRows, dimensionValues = 10000, 1 << 23
)

func newFitting(ctx context.Context, src Source, c Config) (*fitting, error) {
	if err := c.checkRanges(); err != nil {
		return nil, err
	}
	p, err := newProfile(ctx, src)
	if err != nil {
		return nil, err
	}
	f := &fitting{src: src, profile: p, rng: rand.New(rand.NewPCG(c.Seed, 0))}
	f.training = f.rng.Perm(p.rows)
	if c.needsDim() {
		sample := gather(src, f.training, min(dimensionRows, 1+dimensionValues/p.cols))
		if c.Dim, err = EstimateDim(ctx, sample, c.Workers); err != nil {
			return nil, err
		}
		c.Dim = slices.Min(append([]int{c.Dim}, c.Hidden...))
	}
	if heldOut := min(p.rows/10, mostHeldOut); c.Epochs == 0 && heldOut >= leastHeldOut {
		f.watched, f.training = f.training[:heldOut], f.training[heldOut:]
	} else {
		f.watched = slices.Clone(f.training[:min(p.rows, mostWatched)])
	}
	f.asked = c
	if f.config, err = c.complete(p); err != nil {
		return nil, err
	}
	return f, f.config.checkSpread(p)
}

// train runs one stage, on the codes of the layers below if there are any.
func (f *fitting) train(ctx context.Context, c *Config, p *profile, below nn.Network, net network) (network, error) {
	l, s := newLearner(c, p, below, net, f.rng.Uint64()), newSchedule(c, len(f.training))
	defer l.graph.Release()
	f.progress = Progress{Stage: f.progress.Stage + 1, Stages: f.progress.Stages, HeldOut: math.NaN()}
	initialLoss, err := l.evaluate(ctx, f.src, f.watched)
	if err != nil {
		return nil, err
	}
	var best network
	bestLoss := math.Inf(1)
	for epoch := 1; epoch <= s.epochs; epoch++ {
		f.progress.Epoch, f.progress.Epochs, f.progress.TotalRows = epoch, s.epochs, int64(s.epochs)*int64(len(f.training))
		if err := f.runEpoch(ctx, l, s); err != nil {
			return nil, err
		}
		loss, err := l.evaluate(ctx, f.src, f.watched)
		if err != nil {
			return nil, err
		}
		if !(math.Abs(loss) <= math.MaxFloat32) {
			return nil, l.diverged("the loss is not finite")
		}
		f.progress.HeldOut = loss
		f.history = append(f.history, Epoch{f.progress.Stage, f.progress.Loss, loss})
		s.observe(epoch, loss)
		if c.Epochs == 0 && clearlyBelow(loss, bestLoss) {
			best, bestLoss = net.clone(), loss
		}
	}
	// An earlier model wins only if it is clearly better than the cooled-down one.
	if !clearlyBelow(bestLoss, f.progress.HeldOut) {
		best, bestLoss = net.clone(), f.progress.HeldOut
	}
	return best, l.checkOutcome(best, initialLoss, bestLoss)
}

func (f *fitting) runEpoch(ctx context.Context, l *learner, s *schedule) error {
	f.rng.Shuffle(len(f.training), func(i, j int) { f.training[i], f.training[j] = f.training[j], f.training[i] })
	total := 0.0
	// Even batches spare the last step the noise of a few left-over rows.
	for step, steps := 0, int(s.stepsPerEpoch); step < steps; step++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		lo, hi := par.Split(len(f.training), steps, step)
		f.src.Gather(l.batch.Slice(0, hi-lo), f.training[lo:hi])
		loss, err := l.step(hi-lo, s.rateShare(l.steps))
		if err != nil {
			return err
		}
		total += loss * float64(hi-lo)
		f.progress.Rows += int64(hi - lo)
		f.progress.Loss = total / float64(hi)
		if f.config.Progress != nil {
			f.config.Progress(f.progress)
		}
	}
	return nil
}
