package parzen

import (
	"math"
	"testing"
)

func TestManifoldParzenOnUSPS(t *testing.T) {
	x, labels := usps(t, "train")
	queries, answers := usps(t, "test")
	published := Config{Estimator: Manifold, K: 11, Dim: 11, Sigma: math.Sqrt(0.1)}
	if wrong := countErrors(must(FitClassifier(background, x, labels, ClassifierConfig{Config: published})), queries, answers); wrong != 82 {
		t.Errorf("there are %d errors, and the paper has 82", wrong)
	}
}

func TestSpansOnUSPSMatchDifferences(t *testing.T) {
	x, _ := usps(t, "train")
	queries, _ := usps(t, "test")
	for _, sigma := range []float64{0.1, 0.3} {
		m := fit(x.Slice(0, 1500), Config{Estimator: Manifold, K: 11, Dim: 11, Sigma: sigma})
		if s := m.summer.(*productSum); s.spans == nil || !(worstShareOfBound(s, queries.Slice(0, 8)) <= 1) {
			t.Errorf("with σ = %v the spans are unused, or break their bound", sigma)
		}
		var gauge gauge
		for row, got := range logDensities(m, queries.Slice(0, 60)) {
			want := math.Inf(-1)
			for i := range m.Len() {
				want = logAdd(want, m.terms.exact(&gauge, i, queries.Row(row)))
			}
			wantNear(t, "the log-density", got, want, 5e-4)
		}
	}
}

func TestSpiralRanksTheEstimators(t *testing.T) {
	if testing.Short() {
		t.Skip("trains many networks")
	}
	rng := seeded(1)
	x, unseen := spiral(rng, 113), spiral(rng, 2000)
	last := math.Inf(-1)
	for _, e := range []Estimator{Parzen, Manifold, NonLocal} {
		now := meanLogDensity(fit(x, Config{Estimator: e}), unseen)
		if !(now > last) {
			t.Errorf("%v has the mean log-density %v, after %v", e, now, last)
		}
		last = now
	}
}
