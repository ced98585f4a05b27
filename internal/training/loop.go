// Package training is the one training loop: shuffled batches, a schedule for
// the rate, held-out rows, early stopping and reports of progress.
package training

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
)

// A Learner is a model in training. It is given at most Plan.Batch row numbers at a time.
type Learner interface {
	// Step learns from some rows at a share of the full rate, and returns their mean loss.
	Step(rows []int, rateShare float64) (float64, error)
	// Evaluate returns some rows' mean loss. Equal draws must give equal noise.
	Evaluate(rows []int, draw uint64) float64
	// Keep makes the present parameters the result, until it is next called.
	Keep()
}

// Progress tells how far training has come. All but Stage and Stages count within the current stage.
type Progress struct {
	// A greedy stack has a stage for each layer, and perhaps a joint one. Stage counts from 1.
	Stage, Stages int
	// Epoch counts from 1. If the number of epochs was left open, Epochs and TotalRows
	// start at their limits, and fall once the held-out loss has levelled off.
	Epoch, Epochs   int
	Rows, TotalRows int64
	// Loss is the mean over this epoch so far. HeldOut is from the last epoch, and NaN in the first.
	Loss, HeldOut float64
}

// An Epoch records one pass over the data. Losses are the whole objective's mean over rows.
type Epoch struct {
	Stage int     `json:"stage"`
	Loss  float64 `json:"loss"`
	// HeldOut is measured after the pass. Where no rows are held out, because the number
	// of epochs is set or rows are few, a fixed sample of training rows stands in.
	HeldOut float64 `json:"held_out"`
}

// A Plan holds the settings of one stage.
type Plan struct {
	Batch int
	// Epochs is the exact number of passes. If it is 0, the stage ends when the watched loss stops falling.
	Epochs   int
	Schedule Schedule
	// Patience is the least number of steps to wait for a fall, if the usual is too few.
	Patience int

	// Done records the epochs that an earlier run took, of a stage with Epochs set. They are passed over.
	Done []Epoch
	// AfterEpoch, if set, is called after each epoch but the last.
	AfterEpoch func() error
}

// A Loop trains on numbered rows, in one stage or several.
type Loop struct {
	// Training lists the rows to learn from, in random order, and Watched those that measure each epoch.
	Training, Watched []int
	History           []Epoch

	rng      *rand.Rand
	progress Progress
	report   func(Progress)
}

const (
	// A tenth of the rows are held out, if that makes leastHeldOut, up to mostHeldOut.
	leastHeldOut, mostHeldOut = 3, 2000
	// mostWatched training rows stand in where none are held out.
	mostWatched = 256
)

// New returns a loop over some rows, of which it may hold some out. Report, if not nil, is called after every step.
func New(rng *rand.Rand, rows int, holdOut bool, report func(Progress)) *Loop {
	l := &Loop{Training: rng.Perm(rows), rng: rng, report: report, progress: Progress{Stages: 1}}
	if heldOut := min(rows/10, mostHeldOut); holdOut && heldOut >= leastHeldOut {
		l.Watched, l.Training = l.Training[:heldOut], l.Training[heldOut:]
	} else {
		l.Watched = slices.Clone(l.Training[:min(rows, mostWatched)])
	}
	return l
}

// SetStages tells reports how many times Run will be called.
func (l *Loop) SetStages(n int) { l.progress.Stages = n }

// An Outcome gives the watched loss before a stage, and with the parameters that were kept.
type Outcome struct{ Initial, Final float64 }

// Run trains one stage. Unless it fails, it calls Keep at least once.
func (l *Loop) Run(ctx context.Context, learner Learner, p Plan) (o Outcome, err error) {
	s := newPace(p, len(l.Training))
	l.progress = Progress{Stage: l.progress.Stage + 1, Stages: l.progress.Stages, HeldOut: math.NaN()}
	if o.Initial, err = l.watch(ctx, learner, p.Batch); err != nil {
		return o, err
	}
	o.Final = math.Inf(1)
	for _, done := range p.Done {
		l.shuffle()
		l.History, l.progress.HeldOut, l.progress.Rows = append(l.History, done), done.HeldOut, l.progress.Rows+int64(len(l.Training))
	}
	for epoch := 1 + len(p.Done); epoch <= s.epochs; epoch++ {
		l.progress.Epoch, l.progress.Epochs, l.progress.TotalRows = epoch, s.epochs, int64(s.epochs)*int64(len(l.Training))
		if err := l.runEpoch(ctx, learner, s); err != nil {
			return o, err
		}
		loss, err := l.watch(ctx, learner, p.Batch)
		if err != nil {
			return o, err
		}
		if !(math.Abs(loss) <= math.MaxFloat32) {
			return o, fmt.Errorf("%w: the loss is not finite after epoch %d; try a lower rate", check.ErrDiverged, epoch)
		}
		l.progress.HeldOut = loss
		l.History = append(l.History, Epoch{l.progress.Stage, l.progress.Loss, loss})
		s.observe(epoch, loss)
		// An earlier model wins only if it is clearly better than the last, which has cooled down.
		if last := epoch == s.epochs; last && !clearlyBelow(o.Final, loss) || p.Epochs == 0 && clearlyBelow(loss, o.Final) {
			learner.Keep()
			o.Final = loss
		}
		if p.AfterEpoch != nil && epoch < s.epochs {
			if err := p.AfterEpoch(); err != nil {
				return o, err
			}
		}
	}
	return o, nil
}

func (l *Loop) shuffle() {
	rows := l.Training
	l.rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
}

func (l *Loop) runEpoch(ctx context.Context, learner Learner, s *pace) error {
	rows, steps := l.Training, int(s.stepsPerEpoch)
	l.shuffle()
	total := 0.0
	// Even batches spare the last step the noise of a few left-over rows.
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		lo, hi := par.Split(len(rows), steps, step)
		loss, err := learner.Step(rows[lo:hi], s.rateShare((l.progress.Epoch-1)*steps+step))
		if err != nil {
			return err
		}
		total += loss * float64(hi-lo)
		l.progress.Rows += int64(hi - lo)
		l.progress.Loss = total / float64(hi)
		if l.report != nil {
			l.report(l.progress)
		}
	}
	return nil
}

// watch returns the mean loss of the watched rows. Its noise is the same at
// every call, so that calls can be compared, and is none that a step draws.
func (l *Loop) watch(ctx context.Context, learner Learner, batch int) (mean float64, err error) {
	draw := uint64(math.MaxUint64)
	for part := range slices.Chunk(l.Watched, batch) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		mean += learner.Evaluate(part, draw) * float64(len(part)) / float64(len(l.Watched))
		draw--
	}
	return mean, nil
}
