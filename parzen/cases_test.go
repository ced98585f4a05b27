package parzen

import (
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestKnownAnswers(t *testing.T) {
	line, pair := mat.Of(3, 2, []float32{0, 5, 1, 5, 2, 5}), mat.Of(2, 2, []float32{-1, 0, 1, 0})
	flat := Config{Estimator: Mixture, Components: 1, Dim: Full, Sigma: 0.1}
	for _, c := range []struct {
		name   string
		rows   mat.Matrix
		config Config
		query  []float32
		want   float64
	}{
		{"far away", column(0, 1), Config{Sigma: 1}, []float32{100}, -4902.112086},
		{"wide", mat.New(1, 1000), Config{Sigma: 1}, make([]float32, 1000), -918.938533},
		{"wide and sharp", mat.New(1, 1000), Config{Sigma: 0.1}, make([]float32, 1000), 1383.646560},
		{"constant column", line, Config{Sigma: 1}, []float32{1, 5}, -2.142113},
		{"weights", column(0, 2), Config{Sigma: 1, Weights: []float64{3, 1}}, []float32{0}, -1.162497},
		{"repeats", column(0, 0, 0, 2), Config{Sigma: 1}, []float32{0}, -1.162497},
		{"along a flat Gaussian", pair, flat, []float32{1, 0}, -0.035317},
		{"across a flat Gaussian", pair, flat, []float32{0, 1}, -49.540267},
	} {
		wantNear(t, c.name, must(fit(c.rows, c.config).LogDensity(c.query)), c.want, 2e-5)
	}
}

// quickChoice leaves all that can be chosen to the data, with little training for each trial.
func quickChoice(e Estimator) Config {
	if e == NonLocal {
		return Config{Estimator: e, Hidden: 4, Epochs: 3}
	}
	return Config{Estimator: e}
}

func TestChoiceFollowsScale(t *testing.T) {
	x := column(0, 1, 2, 3, 4)
	for e := range Mixture + 1 {
		unscaled := logDensities(fit(x, quickChoice(e)), x)
		for _, scale := range []float32{20, 1e-20, 1e20} {
			scaled := mapped(x, func(_ int, v float32) float32 { return scale * v })
			for i, got := range logDensities(fit(scaled, quickChoice(e)), scaled) {
				wantNear(t, e.String()+"'s fall", unscaled[i]-got, math.Log(float64(scale)), 1e-3)
			}
		}
	}
}

func TestChoiceSurvivesRepeats(t *testing.T) {
	for spacing, x := range map[float64]mat.Matrix{4: column(0, 0, 0, 0, 0, 0, 0, 0, 0, 4), 1: column(0, 0, 1, 1, 2, 2)} {
		for e := range Mixture + 1 {
			if sigma := fit(x, quickChoice(e)).Config().Sigma; sigma < spacing/3 || sigma > 3*spacing {
				t.Errorf("%v chose σ = %v for rows %v apart", e, sigma, spacing)
			}
		}
	}
}

func TestChoiceSurvivesAwkwardShapes(t *testing.T) {
	for name, x := range map[string]mat.Matrix{
		"constant column": mat.Of(3, 2, []float32{0, 5, 1, 5, 2, 5}),
		"two rows":        sheet(seeded(1), 2, 3, 0),
		"one column":      sheet(seeded(1), 12, 1, 0),
		"D > n":           sheet(seeded(1), 5, 20, 0.1),
	} {
		for e := range Mixture + 1 {
			m := fit(x, quickChoice(e))
			if v := meanLogDensity(m, x); !(math.Abs(v) < 1e3) {
				t.Errorf("%v, %s: the mean log-density is %v with %+v", e, name, v, m.Config())
			}
		}
	}
}
