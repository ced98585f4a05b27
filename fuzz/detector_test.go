package fuzz

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/mat"
)

// Units are powers of two, so that they change no rounding.
func TestDetectorsIgnoreUnitsAndFlagMoreAtHigherRates(t *testing.T) {
	names, rows := slices.Sorted(maps.Keys(clouds)), 200
	if testing.Short() {
		names, rows = []string{"smooth"}, 30
	}
	for _, name := range names {
		rng := rand.New(rand.NewPCG(7, 0))
		x := clouds[name].draw(rng, 2*rows, 5)
		d, results := detect(t, x)
		if largest := max(slices.Max(x.Data), -slices.Min(x.Data)); name != "constant" && 1e-20 < largest && largest < 1e30 {
			for j := range x.Cols {
				unit := float32(math.Ldexp(1, rng.IntN(41)-20))
				for i := range x.Rows {
					x.Set(i, j, unit*x.At(i, j))
				}
			}
			if _, scaled := detect(t, x); !slices.EqualFunc(scaled, results, func(a, b anomaly.Result) bool { return a.Score == b.Score && a.Anomaly == b.Anomaly }) {
				t.Errorf("%s: the units change the scores", name)
			}
		}
		if i := slices.IndexFunc(results, func(r anomaly.Result) bool { return r.Anomaly != (r.Score > d.Threshold()) }); i >= 0 {
			t.Errorf("%s: %+v at a threshold of %v", name, results[i], d.Threshold())
		}
		last := math.Inf(1)
		for rate := 1e-4; rate < 1; rate *= 1.5 {
			threshold := must(d.WithFalseAlarmRate(rate))(t).Threshold()
			if !(threshold <= last) {
				t.Errorf("%s: at a rate of %v the threshold rises from %v to %v", name, rate, last, threshold)
			}
			last = threshold
		}
	}
}

// detect trains on the first half of the rows, and scores the second.
func detect(t *testing.T, x mat.Matrix) (*anomaly.Detector, []anomaly.Result) {
	d, results := must(anomaly.Fit(t.Context(), x.Slice(0, x.Rows/2), anomaly.Config{}))(t), make([]anomaly.Result, x.Rows/2)
	return d, must(results, d.ScoreBatch(t.Context(), results, x.Slice(x.Rows/2, x.Rows), nil))(t)
}
