package mtc

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

// A table's classes may turn on a small change in one column, which steps that are sized
// by all columns would drown. So short trials on held-out labels choose how long they are.

var trialShares = []float64{1, 0.3, 0.1}

const (
	// A fifth of the labels are held out, if that makes leastHeldOut, up to mostHeldOut.
	leastHeldOut, mostHeldOut = 10, 4000
	mostTrialSteps            = 2000
)

// needsTrials reports whether the steps' lengths are open to trial, given the settings as asked.
func (f *fitting) needsTrials(asked *Config) bool {
	none := f.config
	none.shorten(asked, 0)
	open := none.TangentStep != f.config.TangentStep || none.AdversarialStep != f.config.AdversarialStep
	return open && !f.data.Intensities && len(f.data.labelled)/5 >= leastHeldOut
}

// shorten scales the steps that were not asked for.
func (c *Config) shorten(asked *Config, share float64) {
	if asked.TangentStep == 0 && c.TangentStep > 0 {
		c.TangentStep *= share
	}
	if asked.AdversarialStep == 0 && c.AdversarialStep > 0 {
		c.AdversarialStep *= share
	}
}

// runTrials shortens the steps by the share that predicts the held-out labels best.
func (f *fitting) runTrials(ctx context.Context, asked *Config) error {
	d, heldOut := f.data.holdOut(min(len(f.data.labelled)/5, mostHeldOut))
	x, p := pick.Rows(d.x, heldOut), mat.New(len(heldOut), d.classes)
	best, least := 1.0, math.Inf(1)
	for _, share := range trialShares {
		c := f.config
		c.shorten(asked, share)
		if c.Epochs = min(c.Epochs, c.passes(d, c.Epochs, 1, mostTrialSteps)); !f.config.agrees(f.data) {
			c.Agreement = Off
		}
		m, err := f.fineTune(ctx, &c, d, new(checkpoint))
		if err != nil {
			return err
		}
		if err := m.ClassifyBatch(ctx, make([]int, x.Rows), p, x); err != nil {
			return err
		}
		// Brier's score is finer than a count of errors, and one sure mistake cannot rule it.
		score := 0.0
		for i, row := range heldOut {
			score += float64(dot(p.Row(i), p.Row(i)) - 2*p.At(i, f.data.labels[row]))
		}
		if score < least {
			best, least = share, score
		}
	}
	f.config.shorten(asked, best)
	return nil
}

// holdOut returns the data without some labels, taken evenly from the classes, and the rows that lost them.
func (d data) holdOut(count int) (*data, []int) {
	var rows []int
	d.labels = slices.Clone(d.labels)
	for _, i := range pick.Spread(len(d.labelled), count) {
		rows, d.labels[d.labelled[i]] = append(rows, d.labelled[i]), Unlabeled
	}
	d.labelled = slices.DeleteFunc(slices.Clone(d.labelled), func(row int) bool { return d.labels[row] == Unlabeled })
	return &d, rows
}
