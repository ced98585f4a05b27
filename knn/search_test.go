package knn

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestSelfSearches(t *testing.T) {
	rows := lattice(1, 150, 3)
	all, ids := byID(rows), []int{149, 0, 77, 0}
	withEachStrategy(t, func(t *testing.T, config Config) {
		x := must(Fit(t.Context(), rows, config))
		nearest, near := must(x.SearchSelf(t.Context(), nil, ids, 7)), must(x.WithinSelf(t.Context(), nil, ids, 2))
		for i, id := range ids {
			others := slices.DeleteFunc(ranking(all, all[id]), func(n Neighbor) bool { return n.ID == id })
			expect(t, nearest[i], others[:7])
			expect(t, near[i], slices.DeleteFunc(others, func(n Neighbor) bool { return n.Distance > 2 }))
		}
	})
}

func TestCosineIgnoresLength(t *testing.T) {
	withEachStrategy(t, func(t *testing.T, config Config) {
		config.Metric = Cosine
		x := must(Fit(t.Context(), mat.Of(4, 2, []float32{-4, 0, 0, 0x1p-100, 0x1p100, 0, 1, 0}), config))
		expect(t, must(x.Search(nil, []float32{8, 0}, 4)), []Neighbor{{2, 0}, {3, 0}, {1, 1}, {0, 2}})
	})
}

func TestReusedResultsDoNotOverlap(t *testing.T) {
	rows, queries := lattice(1, 100, 2), lattice(2, 30, 2)
	x := must(Fit(t.Context(), rows, Config{}))
	var found [][]Neighbor
	for _, radius := range []float64{1, 0, 3, 2} {
		found = must(x.WithinBatch(t.Context(), found, queries, radius))
		for i, got := range found {
			expect(t, got, must(x.Within(nil, queries.Row(i), radius)))
		}
	}
}

func TestWorkersChangeNothing(t *testing.T) {
	rows, queries := clustered(1, 1100, 24), clustered(2, 90, 24)
	want := must(must(Fit(t.Context(), rows, Config{Strategy: Scan, Workers: 1})).SearchBatch(t.Context(), nil, queries, 4))
	withEachStrategy(t, func(t *testing.T, config Config) {
		for _, config.Workers = range []int{1, 5} {
			x := must(Fit(t.Context(), rows, config))
			expect(t, slices.Concat(must(x.SearchBatch(t.Context(), nil, queries, 4))...), slices.Concat(want...))
		}
	})
}

func TestOneQueryAllocatesNothing(t *testing.T) {
	type trial struct {
		rows   mat.Matrix
		config Config
	}
	trials := map[string]trial{
		"scan":   {gaussian(1, 200, 20), Config{Strategy: Scan}},
		"tree":   {gaussian(1, 200, 3), Config{Strategy: Tree}},
		"filter": {gaussian(1, 200, 20), Config{Strategy: Filter, Metric: Cosine}},
		"cells":  {clustered(1, 1100, 20), Config{Strategy: Filter}},
	}
	if !testing.Short() {
		trials["projected"] = trial{flat(1, 8000, 300), Config{}}
	}
	for name, trial := range trials {
		c := must(FitClassifier(t.Context(), trial.rows, make([]int, trial.rows.Rows), ClassifierConfig{trial.config, Rule{K: 3}}))
		var found []Neighbor
		probabilities := make([]float32, 1)
		ask := func() {
			for i := range 3 {
				found = must(c.Search(found, trial.rows.Row(i), 150))
				found = must(c.Within(found, trial.rows.Row(i), 0.5))
				must(c.Classify(probabilities, trial.rows.Row(i)))
			}
		}
		// The count takes in the runtime's own goroutines, which allocate now and then.
		least := uint64(math.MaxUint64)
		for try := 0; try < 5 && least > 0; try++ {
			runtime.GC()
			runtime.GC() // the second would empty a sync.Pool
			count, _ := allocations(ask)
			least = min(least, count)
		}
		if least > 0 {
			t.Errorf("%s: %d allocations", name, least)
		}
	}
}

// A kernelSum adds exp(−d²/2) over the rows whose terms are not negligible beside the greatest.
type kernelSum struct {
	least, sum float64
	took       func()
}

func (k *kernelSum) Take(_ int, squared float64) float64 {
	if k.took != nil {
		k.took()
	}
	k.least, k.sum = min(k.least, squared), k.sum+math.Exp(-squared/2)
	return k.least + 60
}

func TestReducerSeesEveryRowWithinItsLimitOnce(t *testing.T) {
	rows, queries := clustered(1, 1100, 5), clustered(2, 3, 5)
	withEachStrategy(t, func(t *testing.T, config Config) {
		x := must(Fit(t.Context(), rows, config))
		reducers := []Reducer{&kernelSum{least: unlimited}, &kernelSum{least: unlimited}, &kernelSum{least: unlimited}}
		if err := errors.Join(x.ReduceBatch(t.Context(), reducers[:2], queries.Slice(0, 2)), x.Reduce(reducers[2], queries.Row(2))); err != nil {
			t.Fatal(err)
		}
		for i, r := range reducers {
			want := 0.0
			for _, n := range ranking(byID(rows), queries.Row(i)) {
				want += math.Exp(-n.Distance * n.Distance / 2)
			}
			if got := r.(*kernelSum).sum; math.Abs(got-want) > 1e-9*want {
				t.Errorf("query %d sums to %v, want %v", i, got, want)
			}
		}
	})
}

func TestCancellationStopsASearchUnderWay(t *testing.T) {
	rows, queries := gaussian(1, 3000, 8), gaussian(2, 400, 8)
	withEachStrategy(t, func(t *testing.T, config Config) {
		config.Workers = 1
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var taken atomic.Int64
		reducers := make([]Reducer, queries.Rows)
		for i := range reducers {
			reducers[i] = &kernelSum{least: unlimited, took: func() { taken.Add(1); cancel() }}
		}
		err := must(Fit(ctx, rows, config)).ReduceBatch(ctx, reducers, queries)
		if all := int64(rows.Rows * queries.Rows); !errors.Is(err, context.Canceled) || taken.Load() > all/10 {
			t.Errorf("the error is %v, after %d of %d pairs", err, taken.Load(), all)
		}
	})
}

func TestCancelledCallsChangeNothing(t *testing.T) {
	rows := lattice(1, 100, 4)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	withEachStrategy(t, func(t *testing.T, config Config) {
		x := must(Fit(t.Context(), rows, config))
		for i, err := range []error{
			errorOf(Fit(ctx, rows, config)),
			errorOf(FitClassifier(ctx, rows, make([]int, rows.Rows), ClassifierConfig{Config: config})),
			errorOf(x.SearchBatch(ctx, nil, rows, 1)),
			errorOf(x.WithinSelf(ctx, nil, nil, 1)),
			errorOf(x.Add(ctx, rows)),
			x.Remove(ctx, x.IDs()[:50]...),
		} {
			if !errors.Is(err, context.Canceled) {
				t.Errorf("call %d returns %v", i, err)
			}
		}
		expect(t, must(x.Search(nil, rows.Row(0), 1000)), ranking(byID(rows), rows.Row(0)))
	})
}

func TestProgressRisesToTheTotal(t *testing.T) {
	var reports []int
	x := must(Fit(t.Context(), lattice(1, 20, 2), Config{Workers: 1, Progress: func(done, total int) {
		if reports = append(reports, done); total != 500 {
			t.Errorf("the total is %d", total)
		}
	}}))
	must(x.SearchBatch(t.Context(), nil, lattice(2, 500, 2), 1))
	if len(reports) < 2 || !slices.IsSorted(reports) || reports[len(reports)-1] != 500 {
		t.Errorf("the reports are %v", reports)
	}
}

func TestMisuseIsRefused(t *testing.T) {
	ctx, rows := t.Context(), lattice(1, 3, 2)
	x, cosine := must(Fit(ctx, rows, Config{})), must(Fit(ctx, rows, Config{Metric: Cosine}))
	fit := func(rule Rule, labels ...int) error {
		return errorOf(FitClassifier(ctx, rows, labels, ClassifierConfig{Rule: rule}))
	}
	c := must(FitClassifier(ctx, rows, []int{0, 1, 1}, ClassifierConfig{}))
	for kind, errs := range map[error][]error{
		ErrConfig: {
			errorOf(Fit(ctx, rows, Config{Workers: -1})),
			errorOf(Fit(ctx, rows, Config{Metric: 9})),
			errorOf(Fit(ctx, rows, Config{Strategy: -1})),
			errorOf(x.Search(nil, rows.Row(0), 0)),
			errorOf(x.SearchSelf(ctx, nil, nil, -1)),
			errorOf(x.Within(nil, rows.Row(0), -1)),
			errorOf(x.WithinBatch(ctx, nil, rows, math.NaN())),
			fit(Rule{K: -1}, 0, 0, 0),
			fit(Rule{Vote: 3}, 0, 0, 0),
			fit(Rule{Sigma: 1}, 0, 0, 0),
			fit(Rule{Vote: Gaussian, Sigma: unlimited}, 0, 0, 0),
		},
		ErrShape: {
			errorOf(Fit(ctx, mat.Matrix{}, Config{})),
			errorOf(Fit(ctx, mat.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: make([]float32, 3)}, Config{})),
			errorOf(x.Search(nil, nil, 1)),
			errorOf(x.SearchBatch(ctx, nil, column(1), 1)),
			errorOf(x.Add(ctx, column(1))),
			x.ReduceBatch(ctx, nil, rows),
			fit(Rule{}, 0, 0),
			errorOf(c.Classify(make([]float32, 3), rows.Row(0))),
			c.ClassifyBatch(ctx, make([]int, 2), mat.Matrix{}, rows),
			c.ClassifyBatch(ctx, make([]int, 3), mat.New(3, 1), rows),
		},
		ErrValue: {
			errorOf(cosine.Search(nil, []float32{0, 0}, 1)),
			errorOf(cosine.Add(ctx, mat.New(1, 2))),
			errorOf(x.SearchSelf(ctx, nil, []int{3}, 1)),
			x.Remove(ctx, 0, -1),
			fit(Rule{}, 0, -1, 0),
			fit(Rule{}, 0, MaxClasses, 0),
		},
	} {
		for i, err := range errs {
			if !errors.Is(err, kind) {
				t.Errorf("case %d of %q returns %v", i, kind, err)
			}
		}
	}
	if x.Len() != rows.Rows {
		t.Errorf("%d rows are left", x.Len())
	}
}
