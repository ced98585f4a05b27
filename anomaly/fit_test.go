package anomaly

import (
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/ints"
)

func TestFalseAlarmsOnAwkwardTables(t *testing.T) {
	skipIfShort(t)
	rng := newRand(1)
	chance := func(p float64) float64 { return math.Floor(rng.Float64() + p) }
	for _, c := range []struct {
		name        string
		cols        int
		value       func(i, j int) float64
		least, most float64
	}{
		{"one column", 1, func(int, int) float64 { return rng.NormFloat64() }, 0.003, 0.02},
		{"wide", 100, func(int, int) float64 { return rng.NormFloat64() }, 0.003, 0.02},
		{"log-normal", 5, func(int, int) float64 { return math.Exp(rng.NormFloat64()) }, 0.003, 0.02},
		{"Cauchy", 5, func(int, int) float64 { return rng.NormFloat64() / rng.NormFloat64() }, 0.003, 0.02},
		{"constant columns", 6, func(_, j int) float64 { return 0.1 + float64(j%2)*rng.Float64() }, 0.003, 0.02},
		{"a few values", 3, func(int, int) float64 { return float64(rng.IntN(4)) }, 0, 0},
		{"many values", 8, func(int, int) float64 { return float64(rng.IntN(4)) }, 0.002, 0.02},
		{"mostly zero", 10, func(int, int) float64 { return chance(0.02) * rng.NormFloat64() }, 0.003, 0.02},
		{"rare flags", 8, func(_, j int) float64 { return []float64{chance(0.02), rng.NormFloat64()}[j%2] }, 0.003, 0.02},
	} {
		d := fit(t, table(2000, c.cols, c.value), Config{})
		rate := flagRate(t, d, table(3000, c.cols, c.value))
		if t.Logf("%s: %.2f%%, with %d set aside", c.name, 100*rate, len(d.SetAside())); rate < c.least || rate > c.most {
			t.Errorf("%s: the false-alarm rate is %v", c.name, rate)
		}
	}
}

// Overlapping windows are near copies. If they vouched for each other, the threshold would be far too low.
func TestFalseAlarmsOnASeries(t *testing.T) {
	skipIfShort(t)
	for _, window := range []int{1, 8, 24} {
		rate := 0.0
		for seed := range uint64(4) {
			rate += flagRate(t, fit(t, sensors(seed, 3000), Config{Window: window}), sensors(seed+9, 2000)) / 4
		}
		if t.Logf("window %d: %.2f%%", window, 100*rate); rate < 0.003 || rate > 0.025 {
			t.Errorf("with a window of %d the false-alarm rate is %v", window, rate)
		}
	}
}

func TestAFewAnomaliesInTrainingDoLittleHarm(t *testing.T) {
	skipIfShort(t)
	x, faulty := plant(1, 1000, 8), plant(2, 200, 8)
	step := float32(20 * deviation(x, 3))
	for i := range faulty.Rows {
		faulty.Row(i)[3] += step
	}
	for i := range 25 { // one fault 24 times over, and a wild value that hides it
		x.Row(i)[3] += step
	}
	x.Set(0, 3, 1e9)

	d := fit(t, x, Config{})
	if aside := d.SetAside(); len(aside) < 25 || len(aside) > 30 || !slices.Equal(aside[:25], ints.Range(0, 25)) {
		t.Errorf("rows %v were set aside", aside)
	}
	recall, trusting := flagRate(t, d, faulty), flagRate(t, fit(t, x, Config{KeepAll: true}), faulty)
	if alarms := flagRate(t, d, plant(3, 2000, 8)); recall < 1 || trusting > 0.5 || alarms > 0.02 {
		t.Errorf("it finds %v of the faults, or %v with KeepAll, with %v false alarms", recall, trusting, alarms)
	}
}

// Valves that are open now and then are a part of what is normal, and must not drown the other columns.
func TestRareStatesDoNotBlindIt(t *testing.T) {
	skipIfShort(t)
	rng, x := newRand(1), plant(1, 1000, 6)
	for i := range x.Rows {
		for j := range 3 {
			if x.Set(i, j, 0.001*rng.Float32()); rng.Float32() < 0.03 {
				x.Set(i, j, 100+rng.Float32())
			}
		}
	}
	row := []float32{0, 0, 0, x.At(0, 3), x.At(0, 4) + float32(6*deviation(x, 4)), x.At(0, 5)}
	if d := fit(t, x, Config{}); !score(t, d, row...).Anomaly || len(d.SetAside()) > 10 {
		t.Errorf("a fault gives %+v, with %d rows set aside", score(t, d, row...), len(d.SetAside()))
	}
}

func TestAChangeInAConstantColumnIsStrange(t *testing.T) {
	x := plant(1, 300, 4)
	for i := range x.Rows {
		x.Set(i, 2, 0.1)
	}
	d := fit(t, x, Config{})
	for _, v := range []float32{5, 0.1001, 0} {
		r := score(t, d, x.At(0, 0), x.At(0, 1), v, x.At(0, 3))
		if b := r.Blamed[0]; !r.Anomaly || isNotFinite(r.Score) || b.Column != 2 || float32(b.Expected) != 0.1 {
			t.Errorf("%v gives %+v", v, r)
		}
	}
}

func TestSmallestInputs(t *testing.T) {
	for _, c := range []struct{ rows, cols, window int }{{2, 1, 0}, {3, 1000, 0}, {2, 2, 1}, {8, 1, 3}, {149, 1, 50}} {
		x := plant(1, c.rows, c.cols)
		last := scoreAll(t, fit(t, x, Config{Window: c.window}), plant(2, c.rows, c.cols), 2)[c.rows-1]
		if isNotFinite(last.Score + last.Blamed[0].Expected) {
			t.Errorf("%+v gives %+v", c, last)
		}
	}
}

func TestManyRowsAreSampled(t *testing.T) {
	x := table(5000, 1, func(i, _ int) float64 { return float64(i) })
	d := fit(t, x, Config{MaxRows: 100})
	if n := len(d.NormalScores()); n != 100 || score(t, d, 4990).Anomaly || !score(t, d, 5500).Anomaly {
		t.Errorf("%d rows were kept, or not from all through the data", n)
	}
}

func TestHeldOutWindowsShareNoRowWithFittedOnes(t *testing.T) {
	s := training{series: true, gap: 10, ends: ints.Range(9, 100)}
	fitted, held := s.split()
	if last, first := s.ends[fitted[len(fitted)-1]], s.ends[held[0]]; first-last != 10 || len(held) != 22 {
		t.Errorf("fitting ends at row %d, and the first of %d held-out windows at %d", last, len(held), first)
	}
}

func BenchmarkFit(b *testing.B) {
	rng := newRand(1)
	noise, series := table(3000, 30, func(int, int) float64 { return rng.Float64() }), sensors(1, 10000)
	b.Run("table", func(b *testing.B) {
		for b.Loop() {
			fit(b, noise, Config{Workers: 1})
		}
	})
	b.Run("series", func(b *testing.B) {
		for b.Loop() {
			fit(b, series, Config{Window: 16, Workers: 1})
		}
	})
}
