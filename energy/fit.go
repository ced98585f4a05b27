package energy

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/landmark"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/mat"
)

// Progress tells how far training has come: Epoch of Epochs, Rows of TotalRows,
// the Loss so far in this epoch, and the HeldOut loss after the last.
type Progress = training.Progress

// An Epoch records one pass over the data: its mean Loss, and the HeldOut loss after it.
type Epoch = training.Epoch

// A Source hands out training rows in any order, so that they can be scaled on
// the way, or kept in another form. It is the same type as package ae's.
type Source = training.Source

// Fit trains an energy on the rows of x, which it does not change.
func Fit(ctx context.Context, x mat.Matrix, c Config) (*Model, error) {
	if err := check.Shape("the data", x, x.Rows, x.Cols); err != nil {
		return nil, err
	}
	return FitSource(ctx, training.MatrixSource(x), c)
}

// FitSource is Fit for the rows of a Source.
func FitSource(ctx context.Context, src Source, c Config) (*Model, error) {
	if err := c.checkRanges(); err != nil {
		return nil, err
	}
	p, err := training.NewProfile(ctx, src, nil)
	if err != nil {
		return nil, err
	}
	if !usableSpread(p.Spread) {
		return nil, fmt.Errorf("%w: the columns' deviation is %.3g, too near the limits of float32; scale the data", ErrValue, p.Spread)
	}
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	loop := training.New(rng, p.Rows, c.Epochs == 0, c.Progress)
	sample := training.DimensionSample(src, loop.Training)
	if c, err = c.complete(ctx, p, sample); err != nil {
		return nil, err
	}
	l := &learner{src: src, frame: newFrame(p.Mean, p.Spread), net: newNetwork(&c, p.Cols, rng), rate: c.Rate}
	l.objective = newObjective(&c, l.net, p.Spread, rng.Uint64())
	if err := l.train(ctx, loop, &c); err != nil {
		return nil, err
	}
	landmarks, err := landmark.Find(ctx, src, loop.Training, c.Workers)
	if err != nil {
		return nil, err
	}
	m := newModel(c, l.frame, l.kept, loop.History, landmarks)
	if c.Method == ScoreMatching && !c.biased() {
		if m.curvature, err = m.measureCurvature(ctx, sample); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// A learner takes steps on the rows that the loop names.
type learner struct {
	*objective
	src       Source
	frame     frame
	net, kept nn.Network
	rate      float64
	steps     int
	// Steps reach the full weight of the Projection term after rampSteps.
	fullProjection, rampSteps float64
}

const (
	momentum = 0.9
	// warmUpSteps lets Adam's estimates settle before its steps reach their full size.
	warmUpSteps = 50
	// The loss has a floor, above which the last gains are small and slow.
	patience = 2000
	// The Projection term raises a barrier between the eigenvalues 0 and 1. It comes in
	// slowly, so that the data has first put each direction on the right side of it.
	mostRampSteps = 3000
)

func (l *learner) train(ctx context.Context, loop *training.Loop, c *Config) error {
	defer l.graph.Release()
	l.fullProjection, l.rampSteps = float64(l.projection), mostRampSteps
	if c.Epochs > 0 {
		l.rampSteps = min(mostRampSteps, float64(c.Epochs)*float64(len(loop.Training))/float64(2*c.Batch))
	}
	outcome, err := loop.Run(ctx, l, training.Plan{Batch: c.Batch, Epochs: c.Epochs, Patience: patience})
	if err != nil {
		return err
	}
	// A row's loss varies as χ² does, so on few rows some early epoch wins by luck. It has
	// not cooled down, and its valley is tilted: it stays only if it wins by more than luck.
	luck := 2 * math.Sqrt(2*math.Abs(outcome.Final)/float64(len(loop.Watched)))
	if loop.History[len(loop.History)-1].HeldOut <= outcome.Final+luck {
		l.Keep()
	}
	least := outcome.Initial
	for _, epoch := range loop.History {
		least = min(least, epoch.HeldOut)
	}
	switch {
	case !l.kept.Finite():
		return l.diverged("some weights are not finite")
	case outcome.Final > least+math.Abs(least)+float64(l.u.Cols):
		return l.diverged(fmt.Sprintf("the loss has risen from %.3g to %.3g", least, outcome.Final))
	}
	return nil
}

func (l *learner) Step(rows []int, rateShare float64) (float64, error) {
	ramp := min(1, float64(l.steps+1)/l.rampSteps)
	loss := l.loss(rows, uint64(l.steps), ramp*ramp)
	if !(math.Abs(loss) <= math.MaxFloat32) {
		return 0, l.diverged("the loss is not finite")
	}
	l.steps++
	l.graph.Update(nn.Optimiser{Adam: true, Momentum: momentum, Rate: l.rate * rateShare * min(1, float64(l.steps)/warmUpSteps)})
	return loss, nil
}

// Evaluate tempers outliers, lest it choose an early epoch whose energy slopes away from the data into false wells.
func (l *learner) Evaluate(rows []int, draw uint64) float64 {
	l.loss(rows, draw, 1)
	return l.graph.TemperedLoss(l.u.Cols, 1)
}

func (l *learner) loss(rows []int, draw uint64, projectionShare float64) float64 {
	batch := l.u.Slice(0, len(rows))
	l.src.Gather(batch, rows)
	l.frame.enter(batch, batch)
	l.graph.Draw, l.projection = draw, float32(projectionShare*l.fullProjection)
	return l.graph.Evaluate(l.objective, len(rows))
}

func (l *learner) Keep() { l.kept = l.net.Clone() }

func (l *learner) diverged(symptom string) error {
	return check.Diverged(symptom, l.steps, l.rate)
}
