package ae_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// with returns a copy of x with one value changed.
func with(x mat.Matrix, i, j int, v float64) mat.Matrix {
	x = x.Clone()
	x.Set(i, j, float32(v))
	return x
}

// bothRefuse checks that neither way of training accepts the data and settings.
func bothRefuse(t *testing.T, x mat.Matrix, c ae.Config, kind error, naming string) {
	t.Helper()
	m, err := ae.Fit(t.Context(), x, c)
	wantError(t, err, kind, naming)
	trainer, err := ae.NewTrainer(x, c)
	wantError(t, err, kind, naming)
	if m != nil || trainer != nil {
		t.Errorf("a result came with the error about %s", naming)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	x := table(10, 4)
	for _, test := range []struct {
		naming string
		c      ae.Config
	}{
		{"kind", ae.Config{Kind: 99}},
		{"activation", ae.Config{Code: -1}},
		{"Hidden", ae.Config{Hidden: []int{3, 0}}},
		{"Hidden", ae.Config{Hidden: slices.Repeat([]int{2}, 33)}},
		{"Hidden", ae.Config{Hidden: []int{math.MaxInt, math.MaxInt}}},
		{"Rate", ae.Config{Rate: -0.1}},
		{"Rate", ae.Config{Rate: math.NaN()}},
		{"Momentum", ae.Config{Momentum: 1}},
		{"Contraction", ae.Config{Contraction: math.Inf(1)}},
		{"WeightDecay", ae.Config{WeightDecay: -0.5}},
		{"NoiseLevel", ae.Config{Noise: ae.Masking, NoiseLevel: 1}},
		{"SmoothnessNoise", ae.Config{Kind: ae.HigherOrder, SmoothnessNoise: ae.Off}},
		{"Batch", ae.Config{Batch: -1}},
		{"Epochs", ae.Config{Epochs: -1}},
		{"Workers", ae.Config{Workers: -1}},
		{"Dim", ae.Config{Kind: ae.Manifold, Dim: 5}},
		{"Schedule", ae.Config{Schedule: ae.Cosine}},
		{"Output", ae.Config{Loss: ae.CrossEntropy, Output: ae.Tanh}},
	} {
		bothRefuse(t, x, test.c, ae.ErrConfig, test.naming)
	}
}

func TestBadDataIsNamed(t *testing.T) {
	x := images(10, 4)
	bothRefuse(t, with(x, 7, 2, math.NaN()), ae.Config{}, ae.ErrValue, "row 7, column 2")
	bothRefuse(t, with(mat.New(700, 100), 690, 99, math.Inf(-1)), ae.Config{}, ae.ErrValue, "row 690, column 99")
	bothRefuse(t, with(x, 3, 1, 255), ae.Config{Loss: ae.CrossEntropy}, ae.ErrValue, "row 3, column 1 is 255")
	bothRefuse(t, mat.New(0, 4), ae.Config{}, ae.ErrShape, "0 rows")
	bothRefuse(t, mat.Matrix{Rows: 11, Cols: 4, Stride: 4, Data: x.Data}, ae.Config{}, ae.ErrShape, "11×4")

	_, err := ae.Fit(t.Context(), with(x, 0, 0, 1e30), ae.Config{})
	wantError(t, err, ae.ErrValue, "scale")
}

func TestAWildRateGivesNoModel(t *testing.T) {
	for _, kind := range kinds {
		for _, optimizer := range []ae.Optimizer{ae.Adam, ae.SGD} {
			for name, x := range map[string]mat.Matrix{"table": table(32, 4), "images": images(32, 64)} {
				t.Run(fmt.Sprint(kind, "/", optimizer, "/", name), func(t *testing.T) {
					m, err := ae.Fit(t.Context(), x, ae.Config{Kind: kind, Hidden: []int{4}, Dim: 2, Optimizer: optimizer, Rate: 1e6, Epochs: 2})
					if wantError(t, err, ae.ErrDiverged, "rate"); m != nil {
						t.Error("a model came with the error")
					}
				})
			}
		}
	}
}

func TestQueriesRefuseBadInput(t *testing.T) {
	x := table(400, 4)
	m := fit(t, x.Slice(0, 8), ae.Config{Hidden: []int{4}, Activation: ae.Linear, Epochs: 1})
	for _, q := range queries(m) {
		t.Run(q.name, func(t *testing.T) {
			row, rows := make([]float32, 4), mat.New(400, 4)
			wantError(t, q.row(row, make([]float32, 5)), ae.ErrShape, "input has 5")
			wantError(t, q.row(row[:3], x.Row(0)), ae.ErrShape, "destination has 3")
			wantError(t, q.row(row, with(x, 0, 3, math.NaN()).Row(0)), ae.ErrValue, "column 3")
			wantError(t, q.batch(t.Context(), rows, mat.New(400, 5)), ae.ErrShape, "input has 5")
			wantError(t, q.batch(t.Context(), rows.Slice(0, 399), x), ae.ErrShape, "destination has 399")
			wantError(t, q.batch(t.Context(), rows, with(x, 398, 1, math.Inf(1))), ae.ErrValue, "row 398, column 1")
			must(t, q.batch(t.Context(), mat.New(0, 4), mat.New(0, 4)))
		})
	}
}

func TestOverflowIsAnError(t *testing.T) {
	m := fit(t, table(8, 40), ae.Config{Hidden: []int{1}, Activation: ae.Linear, Epochs: 1})
	x := mat.New(3, 40)
	for j, w := range m.Filters().Row(0) {
		x.Set(2, j, float32(math.Copysign(math.MaxFloat32, float64(w))))
	}
	wantError(t, m.Encode(make([]float32, 1), x.Row(2)), ae.ErrValue, "overflows")
	wantError(t, m.EncodeBatch(t.Context(), mat.New(3, 1), x), ae.ErrValue, "row 2")
}
