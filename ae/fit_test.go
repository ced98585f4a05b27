package ae_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// The rows have known orthonormal axes, with known deviations along them, about a mean of 5.
func TestLinearModelRecoversThePrincipalSubspace(t *testing.T) {
	const rows, cols, dim = 32, 6, 2
	cosine := func(k, i, n int) float64 { return math.Cos(math.Pi * float64(k) * (float64(i) + 0.5) / float64(n)) }
	axis := func(k, j int) float64 {
		if k == cols-1 {
			return math.Sqrt(1.0 / cols)
		}
		return cosine(k+1, j, cols) * math.Sqrt(2.0/cols)
	}
	deviations := []float64{3, 2, 1, 0.8, 0.6, 0.5}
	x := matrixOf(rows, cols, func(i, j int) float64 {
		v := 5.0
		for k, deviation := range deviations {
			v += deviation * math.Sqrt2 * cosine(k+1, i, rows) * axis(k, j)
		}
		return v
	})
	for _, weights := range []ae.Weights{ae.Tied, ae.Untied} {
		m := fit(t, x, ae.Config{Hidden: []int{dim}, Activation: ae.Linear, Weights: weights, Batch: rows, Epochs: 3000})
		r := referenceOf(t, m)
		worst := 0.0
		for i, column := range slices.Concat(r.encoder, r.decoder).jacobian(make([]float64, cols)) {
			for j, v := range column {
				worst = max(worst, math.Abs(v-axis(0, i)*axis(0, j)-axis(1, i)*axis(1, j)))
			}
		}
		if !(worst < 0.02) {
			t.Errorf("%v: the map is %.2g off the projection on the top two axes", weights, worst)
		}
		wantNear(t, "the error", reconstructionError(t, m, x, x), squaredNorm(deviations[dim:]), 1e-3)
	}
}

func TestDefaultsLearnALineAtAnyScale(t *testing.T) {
	skipIfShort(t)
	for _, kind := range kinds[:4] {
		for _, scale := range []float64{1, 1e-4, 1e4} {
			x := matrixOf(200, 2, func(i, j int) float64 { return scale * (6*float64(i)/199 - 3) * float64(1-2*j) })
			m, err := ae.Fit(t.Context(), x, ae.Config{Kind: kind})
			if scale > 1 && kind >= ae.Contractive {
				// Tied weights cannot both shrink the rows and enlarge the codes.
				wantError(t, err, ae.ErrValue, "scale the data")
				continue
			}
			must(t, err)
			distance := func(a, b float64) float64 {
				row := mat.RowVector([]float32{float32(scale * a), float32(scale * b)})
				return math.Sqrt(reconstructionError(t, m, row, row)) / scale
			}
			if on, off := distance(-2, 2), distance(2, 2); !(on < 0.5 && off > 2.5) {
				t.Errorf("%v at scale %g: (−2, 2) moves by %.3g, and (2, 2) by %.3g", kind, scale, on, off)
			}
		}
	}
}

func TestDenoisingAndContractionPullRowsToTheCurve(t *testing.T) {
	skipIfShort(t)
	const cols, deviation = 10, 0.3
	rng := seeded()
	x, clean := curve(rng, 1000, cols), curve(rng, 200, cols)
	noisy := matrixOf(clean.Rows, cols, func(i, j int) float64 { return float64(clean.At(i, j)) + deviation*rng.NormFloat64() })
	for _, kind := range []ae.Kind{ae.Denoising, ae.Contractive} {
		// A perfect projection leaves a tenth of the noise, and the identity all of it.
		if left := reconstructionError(t, fit(t, x, ae.Config{Kind: kind}), noisy, clean) / (cols * deviation * deviation); !(left < 0.4) {
			t.Errorf("%v leaves %.2g of the noise", kind, left)
		}
	}
}

func TestDefaultsSuitTheData(t *testing.T) {
	for name, test := range map[string]struct {
		x      mat.Matrix
		output ae.Activation
		loss   ae.Loss
		noise  ae.Noise
	}{
		"a z-scored table":         {table(8, 64), ae.Linear, ae.SquaredError, ae.Gaussian},
		"a narrow table of shares": {images(8, 5), ae.Linear, ae.SquaredError, ae.Gaussian},
		"images":                   {images(8, 64), ae.Sigmoid, ae.CrossEntropy, ae.Masking},
	} {
		c := fit(t, test.x, ae.Config{Kind: ae.Denoising, Epochs: 1}).Config()
		if c.Output != test.output || c.Loss != test.loss || c.Noise != test.noise {
			t.Errorf("%s gets a %v output, %v loss and %v noise", name, c.Output, c.Loss, c.Noise)
		}
	}
}

func TestChosenSettingsTrainTheSameModel(t *testing.T) {
	x := table(20, 4)
	for _, kind := range kinds {
		m := fit(t, x, ae.Config{Kind: kind, Epochs: 1, Seed: 3})
		if again := fit(t, x, m.Config()); !bytes.Equal(marshal(t, m), marshal(t, again)) {
			t.Errorf("%v: the settings %+v give another model", kind, m.Config())
		}
	}
}

func TestAwkwardDataGivesAModelThatLoads(t *testing.T) {
	for name, x := range map[string]mat.Matrix{
		"1×1": mat.Of(1, 1, []float32{7}), "2×3": table(2, 3), "50×1": table(50, 1), "33×4": table(33, 4),
		"constant": matrixOf(20, 3, func(_, _ int) float64 { return 0.1 }), "zero": mat.New(20, 3),
	} {
		for _, kind := range kinds {
			c := ae.Config{Kind: kind, Batch: 32, Epochs: 1}
			if !testing.Short() && kind <= ae.Denoising {
				c.Epochs = 0
			}
			t.Run(fmt.Sprint(name, "/", kind), func(t *testing.T) {
				m, err := ae.Load(marshal(t, fit(t, x, c)))
				must(t, err)
				if e := reconstructionError(t, m, x, x); !(e < 100) {
					t.Errorf("the error is %v", e)
				}
			})
		}
	}
}

func TestOneSeedGivesOneFileOnAnyWorkers(t *testing.T) {
	// Threads start only on work of about this size.
	rows, cols, hidden, workers := 250, 203, [][]int{{197}, {197, 33}}, []int{2, 8}
	if testing.Short() {
		rows, cols, hidden, workers = 125, 67, [][]int{{131}}, []int{8}
	}
	for _, kind := range kinds {
		for _, x := range []mat.Matrix{images(rows, cols), table(rows, cols)}[:len(workers)] {
			for _, widths := range hidden {
				c := ae.Config{Kind: kind, Hidden: widths, Dim: 3, Batch: 125, Epochs: 1, Seed: 1, Workers: 1}
				want := marshal(t, fit(t, x, c))
				for _, c.Workers = range workers {
					if !bytes.Equal(marshal(t, fit(t, x, c)), want) {
						t.Errorf("%v %v: %d workers give another file than 1", kind, widths, c.Workers)
					}
				}
			}
		}
	}
	x := table(8, 4)
	if a, b := fit(t, x, ae.Config{Epochs: 1}), fit(t, x, ae.Config{Epochs: 1, Seed: 1}); slices.Equal(a.Filters().Data, b.Filters().Data) {
		t.Error("two seeds give the same weights")
	}
}

func TestBatchShrinksToTheData(t *testing.T) {
	if got := fit(t, table(20, 3), ae.Config{Batch: math.MaxInt, Epochs: 1}).Config().Batch; got != 20 {
		t.Errorf("the batch has %d rows, want all 20", got)
	}
}

func TestFitTakesAViewAndLeavesItAlone(t *testing.T) {
	whole := table(30, 9)
	before, view, c := whole.Clone(), whole.View(2, 3, 20, 4), ae.Config{Kind: ae.Denoising, Hidden: []int{3}, Epochs: 2}
	m := fit(t, view, c)
	file := marshal(t, m)
	if !bytes.Equal(file, marshal(t, fit(t, view.Clone(), c))) || !slices.Equal(whole.Data, before.Data) {
		t.Error("a view trains another model than its copy, or was changed")
	}
	c.Hidden[0], m.Config().Hidden[0], m.History()[0].Loss, m.Filters().Data[0] = 99, 99, 99, 99
	if !bytes.Equal(file, marshal(t, m)) {
		t.Error("the model shares memory with its caller")
	}
}

func TestGreedyStackTrainsOneLayerAtATime(t *testing.T) {
	x := curve(seeded(), 64, 6)
	train := func(stacking ae.Stacking, hidden ...int) (*reference, []int, *ae.Model) {
		m := fit(t, x, ae.Config{Kind: ae.Contractive, Contraction: 0.01, Hidden: hidden, Stacking: stacking, Epochs: 40})
		var stages []int
		for _, epoch := range m.History() {
			stages = append(stages, epoch.Stage)
		}
		return referenceOf(t, m), slices.Compact(stages), m
	}
	alone, _, _ := train(ae.Joint, 8)
	greedy, greedyStages, m := train(ae.Greedy, 8, 3)
	tuned, tunedStages, _ := train(ae.GreedyThenJoint, 8, 3)
	_, jointStages, _ := train(ae.Joint, 8, 3)
	if got := fmt.Sprint(jointStages, greedyStages, tunedStages); got != "[1] [1 2] [1 2 3]" {
		t.Errorf("the stages are %s", got)
	}
	if !reflect.DeepEqual(greedy.encoder[0], alone.encoder[0]) || !reflect.DeepEqual(greedy.decoder[1], alone.decoder[0]) {
		t.Error("the outer layers of a greedy stack are not those of one layer trained alone")
	}

	// The inner layers are a contractive auto-encoder of the first layer's codes.
	inner := reference{config: greedy.config, encoder: greedy.encoder[1:], decoder: greedy.decoder[:1]}
	codes := matrixOf(x.Rows, 8, func(i, j int) float64 { return alone.encoder.at(widen(x.Row(i)))[j] })
	wantNear(t, "the second stage's loss", m.History()[len(m.History())-1].HeldOut, inner.loss(codes), 1e-4)

	if before, after := greedy.loss(x), tuned.loss(x); !(after < 0.8*before) {
		t.Errorf("joint tuning takes the loss from %v to %v", before, after)
	}
}

func TestEveryKindStacks(t *testing.T) {
	for _, kind := range kinds {
		for _, x := range []mat.Matrix{table(8, 5), images(8, 64)} {
			m := fit(t, x, ae.Config{Kind: kind, Hidden: []int{6, 4, 3}, Dim: 2, Stacking: ae.GreedyThenJoint, Epochs: 1})
			if len(m.History()) != 4 || m.Width() != x.Cols || m.CodeWidth() != 3 {
				t.Errorf("%v: %d stages make a model from %d to %d", kind, len(m.History()), m.Width(), m.CodeWidth())
			}
		}
	}
}
