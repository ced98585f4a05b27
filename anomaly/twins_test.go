package anomaly

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/pick"
)

func TestCopiedRowsLeaveTheThresholdAlone(t *testing.T) {
	x := plant(1, 200, 4)
	want := fit(t, x, Config{}).Threshold()
	for name, source := range map[string]func(i int) int{
		"the file thrice": func(i int) int { return i % 200 },
		"each row thrice": func(i int) int { return i / 3 },
		"some rows again": func(i int) int { return []int{i, i % 80, i % 80}[i/200] },
	} {
		copied := table(600, 4, func(i, j int) float64 { return float64(x.At(source(i), j)) })
		if got := fit(t, copied, Config{}).Threshold(); got != want {
			t.Errorf("%s: the threshold is %v, want %v", name, got, want)
		}
	}
}

func TestAStateThatRecursStaysNormal(t *testing.T) {
	x := plant(1, 400, 4)
	for i := 0; i < x.Rows; i += 4 {
		copy(x.Row(i), []float32{-500, -500, -500, -500})
	}
	if r := score(t, fit(t, x, Config{}), -500, -500, -500, -500); r.Anomaly {
		t.Errorf("got %+v", r)
	}
	// Coarse columns repeat by chance, and new rows will do so too.
	rng := newRand(1)
	d := fit(t, table(1000, 3, func(_, _ int) float64 { return float64(rng.IntN(4)) }), Config{})
	if score(t, d, 1, 2, 3).Anomaly || !score(t, d, 1, 2, 2.5).Anomaly {
		t.Errorf("the threshold is %v", d.Threshold())
	}
}

func TestASlowSeriesIsNoticed(t *testing.T) {
	x := table(500, 4, func(i, j int) float64 { return math.Sin(float64(i) / float64(7+5*j)) })
	if got, want := fit(t, x, Config{}).Threshold(), fit(t, x, Config{Window: 1}).Threshold(); got != want {
		t.Errorf("the threshold is %v, and with a window %v", got, want)
	}
}

func TestASortedTableIsNoSeries(t *testing.T) {
	rng, order := newRand(1), ints.Range(0, 500)
	x := table(len(order), 1, func(_, _ int) float64 { return rng.NormFloat64() })
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(x.At(a, 0), x.At(b, 0)) })
	if got, want := fit(t, pick.Rows(x, order), Config{}).Threshold(), fit(t, x, Config{}).Threshold(); math.Abs(got/want-1) > 1e-3 {
		t.Errorf("the threshold is %v, and unsorted %v", got, want)
	}
}
