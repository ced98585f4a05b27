package mtc

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains for thousands of steps")
	}
}

// Two labels an arc, on the arcs' outer halves, say nothing of the ends that interlock.
func TestUnlabelledRowsCarryLabelsAlongTheSurface(t *testing.T) {
	skipIfShort(t)
	x, _ := moons(1, 1500)
	labels := slices.Repeat([]int{Unlabeled}, x.Rows)
	for i, point := range [][]float32{{-1, 0.1}, {2, 0.3}, {0, 1}, {1, -0.6}} {
		copy(x.Row(i), point)
		labels[i] = i % 2
	}
	test, truth := moons(2, 500)
	with := errorsOf(t, must(Fit(t.Context(), x, labels, Config{TangentStep: 0.3, AdversarialStep: 0.1}))(t), test, truth)
	without := errorsOf(t, must(Fit(t.Context(), x, labels, Config{Agreement: Off, TangentStep: 0.3, AdversarialStep: 0.1}))(t), test, truth)
	if with > 5 || without < 50 {
		t.Errorf("%d errors with the unlabelled rows, and %d without", with, without)
	}
}

func TestDefaultsHoldAtAnyScaleAndOffset(t *testing.T) {
	skipIfShort(t)
	for _, change := range [][2]float32{{1, 0}, {1e-3, 0}, {1e3, 0}, {1, 500}} {
		x, labels := moons(1, 400)
		test, truth := moons(2, 400)
		for _, m := range []mat.Matrix{x, test} {
			for i, v := range m.Data {
				m.Data[i] = v*change[0] + change[1]
			}
		}
		if count := errorsOf(t, must(Fit(t.Context(), x, labels, Config{}))(t), test, truth); count > 2 {
			t.Errorf("times %v plus %v: %d errors", change[0], change[1], count)
		}
	}
}

func TestTrialsSpareAFineDistinction(t *testing.T) {
	skipIfShort(t)
	draw := func(seed uint64) (x mat.Matrix, labels []int) {
		rng, x := rand.New(rand.NewPCG(seed, 0)), mat.New(1000, 6)
		for i := range x.Rows {
			for j := range x.Cols {
				x.Set(i, j, float32(rng.NormFloat64()))
			}
			x.Set(i, 0, 0.15*float32(i%2)+0.02*x.At(i, 0))
			labels = append(labels, i%2)
		}
		return x, labels
	}
	x, labels := draw(1)
	test, truth := draw(2)
	m := must(Fit(t.Context(), x, labels, Config{}))(t)
	margin := must(must(newData(t.Context(), x, labels))(t).margin(t.Context(), 0))(t)
	untried := must(Fit(t.Context(), x, labels, Config{TangentStep: tangentShare * margin, AdversarialStep: adversarialShare * margin}))(t)
	if tried, full := errorsOf(t, m, test, truth), errorsOf(t, untried, test, truth); tried > 10 || full < 200 {
		t.Errorf("%d errors after trials, and %d with the full steps", tried, full)
	}
}

func TestTheMarginIsThatOfTheClosestClasses(t *testing.T) {
	x := mat.Of(7, 1, []float32{0, 1, 4, 5, 50, 60, 4.1})
	d := must(newData(t.Context(), x, []int{0, 0, 1, 1, 3, 3, Unlabeled}))(t)
	if got := must(d.margin(t.Context(), 0))(t); got != 4 {
		t.Errorf("the margin is %v, want 4", got)
	}
}

func TestAGivenEncoderIsLeftAsItWas(t *testing.T) {
	x, labels := noise(20, 4, 2, 0)
	encoder := must(ae.Fit(t.Context(), x, ae.Config{Kind: ae.Contractive, Hidden: []int{5}, Epochs: 1}))(t)
	before := must(encoder.MarshalBinary())(t)
	c := Config{Encoder: encoder, Source: encoder, Dim: 2, Reconstruction: 1, Epochs: 2}
	m := must(Fit(t.Context(), x, labels, c))(t)
	if !slices.Equal(before, must(encoder.MarshalBinary())(t)) {
		t.Error("the encoder has changed")
	}
	if c.Encoder = must(ae.Load(before))(t); !sameFile(t, m, must(Fit(t.Context(), x, labels, c))(t)) {
		t.Error("the encoder's file gives another classifier than the encoder")
	}
}

func TestBadInputIsRefused(t *testing.T) {
	x, labels := noise(8, 3, 2, 0)
	narrow := must(ae.Fit(t.Context(), x.View(0, 0, 8, 2), ae.Config{Epochs: 1}))(t)
	for name, c := range map[string]struct {
		labels []int
		config Config
		want   error
	}{
		"too few labels":        {labels[:7], Config{}, ErrShape},
		"no label":              {slices.Repeat([]int{Unlabeled}, 8), Config{}, ErrValue},
		"one class":             {slices.Repeat([]int{2}, 8), Config{}, ErrValue},
		"negative label":        {append([]int{-2}, labels[1:]...), Config{}, ErrValue},
		"too many classes":      {append([]int{1 << 23}, labels[1:]...), Config{Hidden: []int{64}}, ErrConfig},
		"NaN step":              {labels, Config{TangentStep: math.NaN()}, ErrConfig},
		"negative batch":        {labels, Config{Batch: -1}, ErrConfig},
		"empty layer":           {labels, Config{Hidden: []int{0}}, ErrConfig},
		"unused source":         {labels, Config{Source: axes{}, TangentStep: Off}, ErrConfig},
		"too many tangents":     {labels, Config{Dim: 4, Pretraining: Off}, ErrConfig},
		"encoder and widths":    {labels, Config{Encoder: narrow, Hidden: []int{3}}, ErrConfig},
		"encoder of other rows": {labels, Config{Encoder: narrow}, ErrShape},
		"wild rate":             {labels, Config{Rate: 1e30, Pretraining: Off, Epochs: 20}, ErrDiverged},
	} {
		if _, err := Fit(t.Context(), x, c.labels, c.config); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestOneRowForEachClassIsLearned(t *testing.T) {
	skipIfShort(t)
	for rows := 2; rows <= 3; rows++ {
		x, labels := noise(rows, 5, rows, 0)
		if count := errorsOf(t, must(Fit(t.Context(), x, labels, Config{}))(t), x, labels); count > 0 {
			t.Errorf("%d of %d rows are wrong", count, rows)
		}
	}
}

func TestBadTangentsAreRefusedBeforeAnyTraining(t *testing.T) {
	x, labels := noise(8, 3, 2, 0)
	c := Config{Dim: 4, Pretraining: 1, Progress: func(Progress) { t.Error("training has begun") }}
	if _, err := Fit(t.Context(), x, labels, c); !errors.Is(err, ErrConfig) {
		t.Errorf("got %v", err)
	}
}

func TestClassesWithoutAMarginHaveNoStepsToTry(t *testing.T) {
	x, labels := noise(80, 2, 2, 0)
	x.Zero()
	var last Progress
	c := must(Fit(t.Context(), x, labels, Config{Pretraining: Off, Epochs: 1, Progress: func(p Progress) { last = p }}))(t).Config()
	if c.moves() || last.Stages != 1 {
		t.Errorf("the steps are %v and %v, after %d stages", c.TangentStep, c.AdversarialStep, last.Stages)
	}
}
