package ae_test

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestTrainerLearnsFromAStream(t *testing.T) {
	rng := seeded()
	unseen := curve(rng, 100, 8)
	trainer := newTrainer(t, curve(rng, 50, 8), ae.Config{Hidden: []int{4}})
	early := snapshot(t, trainer)
	file := marshal(t, early)
	for range 600 {
		takeSteps(t, trainer, curve(rng, 1+rng.IntN(16), 8), 1)
	}
	if before, after := reconstructionError(t, early, unseen, unseen), reconstructionError(t, snapshot(t, trainer), unseen, unseen); !(after < before/20) {
		t.Errorf("the error went from %v to %v", before, after)
	}
	if !bytes.Equal(marshal(t, early), file) {
		t.Error("later steps changed a snapshot")
	}
}

func TestLongBatchTakesSeveralSteps(t *testing.T) {
	x, c := table(20, 4), ae.Config{Kind: ae.Denoising, Batch: 8}
	whole, parts, want := newTrainer(t, x, c), newTrainer(t, x, c), 0.0
	for lo := 0; lo < x.Rows; lo += c.Batch {
		part := x.Slice(lo, min(lo+c.Batch, x.Rows))
		want += takeSteps(t, parts, part, 1) * float64(part.Rows) / float64(x.Rows)
	}
	wantNear(t, "the loss", takeSteps(t, whole, x, 1), want, 1e-12)
	if !bytes.Equal(marshal(t, snapshot(t, whole)), marshal(t, snapshot(t, parts))) {
		t.Error("one long batch trains another model than its parts")
	}
}

func TestRefusedBatchChangesNothing(t *testing.T) {
	x, c := images(12, 64), ae.Config{Kind: ae.Denoising, Hidden: []int{5}, Batch: 4}
	troubled, calm := newTrainer(t, x, c), newTrainer(t, x, c)
	refuse := func(batch mat.Matrix, kind error, naming string) {
		t.Helper()
		_, err := troubled.Step(batch)
		wantError(t, err, kind, naming)
	}
	for range 2 {
		refuse(with(x, 11, 5, math.NaN()), ae.ErrValue, "row 11, column 5")
		refuse(with(x, 10, 6, 255), ae.ErrValue, "row 10, column 6")
		refuse(mat.New(4, 63), ae.ErrShape, "63 columns")
		refuse(mat.New(0, 64), ae.ErrShape, "no rows")
		for _, rate := range []float64{0, -1, math.NaN(), math.Inf(1)} {
			wantError(t, troubled.SetRate(rate), ae.ErrConfig, "rate")
		}
		takeSteps(t, troubled, x, 1)
		takeSteps(t, calm, x, 1)
	}
	if !bytes.Equal(marshal(t, snapshot(t, troubled)), marshal(t, snapshot(t, calm))) {
		t.Error("refused batches changed the model")
	}
}

func TestTrainerReportsDivergence(t *testing.T) {
	for _, x := range []mat.Matrix{table(8, 4), images(8, 64)} {
		trainer := newTrainer(t, x, ae.Config{Hidden: []int{3}})
		must(t, trainer.SetRate(1e6))
		var err error
		for step := 0; step < 50 && err == nil; step++ {
			_, err = trainer.Step(x)
		}
		wantError(t, err, ae.ErrDiverged, "rate")
	}
}

func TestTrainerRefusesWhatNeedsTheWholeData(t *testing.T) {
	_, err := ae.NewTrainer(table(8, 4), ae.Config{Hidden: []int{3, 2}, Stacking: ae.Greedy})
	wantError(t, err, ae.ErrConfig, "greedily")
	_, err = ae.NewTrainer(table(8, 4), ae.Config{Hidden: []int{1000}, Batch: 1 << 20})
	wantError(t, err, ae.ErrConfig, "Batch")
}

// A sensor's glitch is finite, so it passes the check for NaN. It may be refused
// or learnt from, but the rows after it must still teach the model.
func TestTrainerOutlivesAGlitch(t *testing.T) {
	x := curve(seeded(), 16, 8)
	for _, optimizer := range []ae.Optimizer{ae.Adam, ae.SGD} {
		for _, glitch := range []float64{1e4, 1e9, 1e18, 3e38} {
			trainer := newTrainer(t, x, ae.Config{Hidden: []int{4}, Optimizer: optimizer})
			before := takeSteps(t, trainer, x, 1)
			if _, err := trainer.Step(with(x, 3, 2, glitch)); err != nil && !errors.Is(err, ae.ErrValue) {
				t.Errorf("%v: a value of %g gives %q, want an invalid value", optimizer, glitch, err)
			}
			var after float64
			var err error
			for step := 0; step < 300 && err == nil; step++ {
				after, err = trainer.Step(x)
			}
			if err != nil || !(after < before/10) {
				t.Errorf("%v: after a value of %g, the loss goes from %.3g to %.3g, with error %v", optimizer, glitch, before, after, err)
			}
		}
	}
}

// Package asm checks the optimisers' own state. Weights that only decay are the other way to a subnormal.
func TestDeadUnitsLeaveNoSubnormalWeights(t *testing.T) {
	skipIfShort(t)
	x := images(8, 64)
	x.View(0, 0, 8, 16).Zero()
	for _, optimizer := range []ae.Optimizer{ae.Adam, ae.SGD} {
		trainer := newTrainer(t, x, ae.Config{Hidden: []int{16}, Activation: ae.ReLU, Weights: ae.Untied, Optimizer: optimizer, Rate: 0.02, WeightDecay: 0.3})
		takeSteps(t, trainer, x, 5000)
		least := math.Inf(1)
		for _, v := range referenceOf(t, snapshot(t, trainer)).values() {
			if v != 0 {
				least = min(least, math.Abs(v))
			}
		}
		// Norms square the weights.
		if least*least < 0x1p-126 {
			t.Errorf("%v: a weight has decayed to %g, whose square is subnormal", optimizer, least)
		}
	}
}
