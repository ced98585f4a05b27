package parzen

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// everyPath calls do with rows and settings for each estimator, and for each way of summing.
func everyPath(do func(name string, x mat.Matrix, c Config)) {
	for name, c := range everyKind(0.1) {
		do(name, sheet(seeded(1), 70, 4, 0.05), c)
	}
	do("search", sheet(seeded(1), leastSearched, 8, 0.05), Config{Sigma: 0.003})
	do("differences", sheet(seeded(1), 70, 4, 0.05), Config{Sigma: 0.003})
	do("float64", plane(70, 4, 2), Config{Estimator: Manifold, K: 5, Dim: 2, Sigma: 1e-6})
	do("products", sheet(seeded(1), 70, 4, 0.05), everyKind(2)["manifold"])
	do("spans", sheet(seeded(1), 20, 100, 0.1), Config{Estimator: Manifold, K: 6, Dim: 6, Sigma: 0.3})
}

// leastAllocated returns the least that call allocates in a few tries, since the runtime may allocate meanwhile.
func leastAllocated(call func()) uint64 {
	least := uint64(math.MaxUint64)
	for try := 0; try < 5 && least > 0; try++ {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		call()
		runtime.ReadMemStats(&after)
		least = min(least, after.TotalAlloc-before.TotalAlloc)
	}
	return least
}

func alternating(rows int) []int { return slices.Repeat([]int{0, 1}, rows/2) }

func TestOneRowAllocatesNothing(t *testing.T) {
	everyPath(func(name string, x mat.Matrix, c Config) {
		m, classifier := fit(x, c), must(FitClassifier(background, x, alternating(x.Rows), ClassifierConfig{Config: c}))
		probabilities := make([]float32, 2)
		ask := func() {
			must(m.LogDensity(x.Row(3)))
			must(classifier.Classify(probabilities, x.Row(3)))
		}
		ask()
		if size := leastAllocated(ask); size > 0 {
			t.Errorf("%s allocates %d bytes", name, size)
		}
	})
}

func TestMemoryDoesNotGrowWithRowsTimesQueries(t *testing.T) {
	if testing.Short() {
		t.Skip("needs many rows")
	}
	x, values := sheet(seeded(1), 10_000, 3, 0.05), make([]float64, 10_000)
	for _, sigma := range []float64{0.002, 0.5} {
		fitting := func() *Model { return fit(x, Config{Sigma: sigma, Workers: 2}) }
		alone := leastAllocated(func() { fitting() })
		if both := leastAllocated(func() { must(0, fitting().LogDensityBatch(background, values, x)) }); both > alone+4<<20 {
			t.Errorf("with σ = %v a first batch allocates %d bytes", sigma, both-alone)
		}
	}
}

func TestSameBitsAloneInBatchesAndOnAnyWorkers(t *testing.T) {
	everyPath(func(name string, x mat.Matrix, c Config) {
		queries, untouched := sheet(seeded(2), 67, x.Cols, 0.1), x.Clone()
		c.Workers = 1
		m := fit(x, c)
		want := logDensities(m, queries)
		c.Workers = 3
		if !slices.Equal(logDensities(fit(x, c), queries), want) {
			t.Errorf("%s depends on its workers", name)
		}
		var group sync.WaitGroup
		for i := 0; i < queries.Rows; i += 6 {
			group.Add(1)
			go func() {
				defer group.Done()
				if got := must(m.LogDensity(queries.Row(i))); got != want[i] {
					t.Errorf("%s: query %d has %v alone, and %v in a batch", name, i, got, want[i])
				}
			}()
		}
		if group.Wait(); !slices.Equal(x.Data, untouched.Data) {
			t.Errorf("%s changed its rows", name)
		}
	})
}

func TestSaveAndLoad(t *testing.T) {
	everyPath(func(name string, x mat.Matrix, c Config) {
		m, queries := fit(x, c), sheet(seeded(2), 5, x.Cols, 0.1)
		clear(x.Data) // which the model must not rely on
		file := must(m.MarshalBinary())
		loaded := must(Load(file))
		if !slices.Equal(logDensities(loaded, queries), logDensities(m, queries)) || !bytes.Equal(must(loaded.MarshalBinary()), file) {
			t.Errorf("%s changed on its way through a file", name)
		}
		_, err := Load(file[:len(file)-1])
		wantError(t, err, ErrDamaged, "")
		_, err = LoadClassifier(file)
		wantError(t, err, ErrKind, "")
	})
}

func TestLoadRefusesPartsThatDisagree(t *testing.T) {
	m := fit(sheet(seeded(1), 6, 3, 0.1), everyKind(0.1)["manifold"])
	long := mapped(m.terms.directions, func(_ int, v float32) float32 { return 2 * v })
	for name, value := range map[string]any{
		"means": mat.New(5, 3), "spreads": mat.New(6, 1), "directions": long, "sigmas": make([]float64, 6),
		"weights": []float64{1, 1, 1, 1, 1, math.NaN()}, "neighbors": slices.Repeat([]float64{6}, 30), "config": Config{},
	} {
		f := m.File()
		switch value := value.(type) {
		case mat.Matrix:
			f.SetMatrix(name, value)
		case []float64:
			f.SetFloat64s(name, value)
		default:
			f.SetJSON(name, value)
		}
		if _, err := Load(must(f.Encode())); !errors.Is(err, ErrDamaged) {
			t.Errorf("with bad %s the error is %v", name, err)
		}
	}
}

func TestProgressAndCancellation(t *testing.T) {
	x, kinds := sheet(seeded(1), 24, 3, 0.05), everyKind(0)
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		var reports []Progress
		c := kinds[name]
		c.Progress = func(p Progress) { reports = append(reports, p) }
		m := fit(x, c)
		if first, last := reports[0], reports[len(reports)-1]; first != (Progress{true, 1, 0}) || last != (Progress{false, 24, 24}) {
			t.Errorf("%s reports from %v to %v", name, first, last)
		}
		ctx, cancel := context.WithCancel(background)
		c.Progress = func(Progress) { cancel() }
		_, err := Fit(ctx, x, c)
		for _, err := range []error{err, m.LogDensityBatch(ctx, make([]float64, 24), x), m.Sample(ctx, x.Clone(), 0)} {
			wantError(t, err, context.Canceled, "")
		}
	}
}

// One term can take milliseconds, and a group of queries can have thousands waiting.
func TestNoTermIsMeasuredAfterCancellation(t *testing.T) {
	x, done := plane(8, 4, 2), make(chan struct{})
	close(done)
	w := &sweep{productSum: must(newProductSum(background, fit(x, everyKind(1e-6)["manifold"]).terms, 1)), done: done}
	w.load(x.Slice(0, 1), nil)
	f := &w.folds[0]
	f.waiting = append(f.waiting, candidate{0, math.Inf(1)})
	if w.settle(f); !math.IsInf(f.least, -1) {
		t.Errorf("a term of %v was measured", f.least)
	}
}
