package ae

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/landmark"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/mat"
)

// Progress tells how far training has come: Stage of Stages (a greedy stack has
// several), and within it Epoch of Epochs, Rows of TotalRows, the Loss so far in
// this epoch, and the HeldOut loss after the last.
type Progress = training.Progress

// An Epoch records one pass over the data: its Stage, its mean Loss, and the HeldOut loss after it.
type Epoch = training.Epoch

// Fit trains an auto-encoder on the rows of x, which it does not change.
func Fit(ctx context.Context, x mat.Matrix, c Config) (*Model, error) {
	if err := check.Shape("the data", x, x.Rows, x.Cols); err != nil {
		return nil, err
	}
	return FitSource(ctx, training.MatrixSource(x), c)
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
	f.config.Batch = min(f.config.Batch, len(f.Training))
	net, err := f.runStages(ctx)
	if err != nil {
		return nil, err
	}
	landmarks, err := f.findLandmarks(ctx)
	if err != nil {
		return nil, err
	}
	return newModel(f.config, net, f.History, landmarks), nil
}

// A fitting is the state of one call of Fit.
type fitting struct {
	src     Source
	asked   Config // as given, but for Dim
	config  Config // complete
	profile *profile
	rng     *rand.Rand
	*training.Loop
}

// The Rank term drops a spare dimension only after a long plateau.
const rankPatience = 2500

func newFitting(ctx context.Context, src Source, c Config) (*fitting, error) {
	if err := c.checkRanges(); err != nil {
		return nil, err
	}
	p, err := newProfile(ctx, src)
	if err != nil {
		return nil, err
	}
	f := &fitting{src: src, profile: p, rng: rand.New(rand.NewPCG(c.Seed, 0))}
	f.Loop = training.New(f.rng, p.Rows, c.Epochs == 0, c.Progress)
	if c.needsDim() {
		if c.Dim, err = EstimateDim(ctx, training.DimensionSample(src, f.Training), c.Workers); err != nil {
			return nil, err
		}
		c.Dim = slices.Min(append([]int{c.Dim}, c.Hidden...))
	}
	f.asked = c
	if f.config, err = c.complete(p); err != nil {
		return nil, err
	}
	return f, f.config.checkSpread(p)
}

func (f *fitting) findLandmarks(ctx context.Context) (landmark.Set, error) {
	return landmark.Find(ctx, f.src, f.Training, f.config.Workers)
}

// train runs one stage, on the codes of the layers below if there are any.
func (f *fitting) train(ctx context.Context, c *Config, p *profile, below nn.Network, net network) (network, error) {
	s := &stage{learner: newLearner(c, p, below, net, f.rng.Uint64()), src: f.src, net: net}
	defer s.graph.Release()
	plan := training.Plan{Batch: c.Batch, Epochs: c.Epochs, Schedule: c.Schedule}
	if c.Rank > 0 {
		plan.Patience = rankPatience
	}
	outcome, err := f.Run(ctx, s, plan)
	if err != nil {
		return nil, err
	}
	return s.kept, s.checkOutcome(s.kept, outcome.Initial, outcome.Final)
}

// A stage feeds a learner the rows that the loop names.
type stage struct {
	*learner
	src       Source
	net, kept network
}

func (s *stage) Step(rows []int, rateShare float64) (float64, error) {
	s.src.Gather(s.batch.Slice(0, len(rows)), rows)
	return s.step(len(rows), rateShare)
}

func (s *stage) Evaluate(rows []int, draw uint64) float64 {
	s.src.Gather(s.batch.Slice(0, len(rows)), rows)
	s.graph.Draw = draw
	s.graph.Evaluate(s.objective, len(rows))
	return s.graph.TemperedLoss(s.x.Cols, s.lossUnit())
}

func (s *stage) Keep() { s.kept = s.export(s.net) }
