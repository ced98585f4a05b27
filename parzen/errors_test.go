package parzen

import (
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestFitRefusesBadInput(t *testing.T) {
	x, nan := column(0, 1, 3), float32(math.NaN())
	for _, c := range []struct {
		rows    mat.Matrix
		config  Config
		kind    error
		mention string
	}{
		{x, Config{Sigma: -1}, ErrConfig, "Sigma"},
		{x, Config{Sigma: math.NaN()}, ErrConfig, "Sigma"},
		{x, Config{Estimator: 9}, ErrConfig, "estimator"},
		{x, Config{K: 2}, ErrConfig, "K does not apply"},
		{x, Config{Workers: -1}, ErrConfig, "Workers"},
		{x, Config{Estimator: Manifold, Dim: Full}, ErrConfig, "Dim"},
		{x, Config{Estimator: Manifold, K: 1, Dim: 2}, ErrConfig, "cannot span"},
		{x, Config{Estimator: NonLocal, K: 1, KMean: 2}, ErrConfig, "KMean"},
		{x, Config{Estimator: NonLocal, Hidden: 1 << 28}, ErrConfig, "limit"},
		{x, Config{Weights: []float64{1}}, ErrShape, "1 weights"},
		{x, Config{Weights: []float64{1, 0, 1}}, ErrValue, "row 1"},
		{column(0, nan), Config{}, ErrValue, "row 1, column 0"},
		{column(), Config{}, ErrShape, "0×1"},
		{column(2, 2), Config{}, ErrValue, "two different rows"},
		{column(-3e38, 3e38), Config{Estimator: Mixture, Sigma: 1, Components: 1}, ErrValue, "scale"},
		{mat.New(2, MaxMixtureCols+1), Config{Estimator: Mixture}, ErrShape, "columns"},
		{mat.Matrix{Rows: 2, Cols: 2, Stride: 2}, Config{}, ErrShape, "holds 0"},
	} {
		_, err := Fit(background, c.rows, c.config)
		wantError(t, err, c.kind, c.mention)
	}
}

func TestQueriesRefuseBadInput(t *testing.T) {
	x := column(0, 1, 3)
	m := fit(x, Config{Sigma: 1})
	_, err := m.LogDensity([]float32{1, 2})
	wantError(t, err, ErrShape, "2 columns")
	wantError(t, m.LogDensityBatch(background, make([]float64, 2), column(0, float32(math.Inf(1)))), ErrValue, "row 1, column 0")
	wantError(t, m.LogDensityBatch(background, nil, x), ErrShape, "room")
	wantError(t, m.Sample(background, mat.New(1, 2), 0), ErrShape, "destination")
	wantError(t, m.LeaveOneOut(background, nil), ErrShape, "room")
	wantError(t, fit(column(1), Config{Sigma: 1}).LeaveOneOut(background, []float64{0}), ErrShape, "two")
	wantError(t, fit(x, Config{Estimator: Mixture}).LeaveOneOut(background, nil), ErrKind, "mixture")
	if err := m.LogDensityBatch(background, nil, column()); err != nil {
		t.Errorf("an empty batch gives %v", err)
	}
}

func TestEqualRowsWithSettingsGiveOneGaussian(t *testing.T) {
	for name, c := range everyKind(1) {
		for _, rows := range []int{1, 4} {
			got := must(fit(mat.New(rows, 3), c).LogDensity(make([]float32, 3)))
			if want := -1.5 * math.Log(2*math.Pi); c.Estimator != NonLocal || rows == 1 {
				wantNear(t, name, got, want, 1e-3)
			} else if !(got < want && got > 3*want) {
				t.Errorf("%s gives %v", name, got)
			}
		}
	}
}
