package knn

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestLargeValuesDoNotCancel(t *testing.T) {
	withEachStrategy(t, func(t *testing.T, config Config) {
		x := must(Fit(t.Context(), column(20003, 20001, 20000, -20003, -20001, -20000), config))
		want := []Neighbor{{2, 0}, {1, 1}, {0, 3}}
		expect(t, must(x.Search(nil, []float32{20000}, 3)), want)
		for _, got := range must(x.SearchBatch(t.Context(), nil, column(slices.Repeat([]float32{20000}, 64)...), 3)) {
			expect(t, got, want)
		}
	})
}

func TestFewerRowsThanK(t *testing.T) {
	withEachStrategy(t, func(t *testing.T, config Config) {
		x := must(Fit(t.Context(), column(1, 2), config))
		expect(t, must(x.Search(nil, []float32{0}, 5)), []Neighbor{{0, 1}, {1, 2}})
	})
}

func TestRowIsNotItsOwnNeighbor(t *testing.T) {
	withEachStrategy(t, func(t *testing.T, config Config) {
		x := must(Fit(t.Context(), column(7, 7, 7, 9), config))
		expect(t, slices.Concat(must(x.SearchSelf(t.Context(), nil, nil, 1))...), []Neighbor{{1, 0}, {0, 0}, {0, 0}, {0, 2}})
	})
}

func TestTiesGoToTheLowestID(t *testing.T) {
	withEachStrategy(t, func(t *testing.T, config Config) {
		for config.Workers = 1; config.Workers <= 3; config.Workers++ {
			x := must(Fit(t.Context(), column(slices.Repeat([]float32{-1, 1}, 500)...), config))
			expect(t, must(x.Search(nil, []float32{0}, 3)), []Neighbor{{0, 1}, {1, 1}, {2, 1}})
		}
	})
}

func TestBatchSizeChangesNothing(t *testing.T) {
	rows, queries := gaussian(1, 200, 20), gaussian(2, 1000, 20)
	withEachStrategy(t, func(t *testing.T, config Config) {
		x := must(Fit(t.Context(), rows, config))
		for _, size := range []int{2, 19, 20, 1000} {
			found := must(x.SearchBatch(t.Context(), nil, queries.Slice(0, size), 3))
			for _, i := range []int{0, size / 2, size - 1} {
				expect(t, found[i], must(x.Search(nil, queries.Row(i), 3)))
			}
		}
	})
}

func TestTiedVoteGoesToTheNearerClass(t *testing.T) {
	for _, labels := range [][]int{{1, 0}, {0, 1}} {
		c := must(FitClassifier(t.Context(), column(0, 3), labels, ClassifierConfig{Rule: Rule{K: 2}}))
		if got := must(c.Classify(nil, []float32{1})); got != labels[0] {
			t.Errorf("with the labels %v, the class is %d", labels, got)
		}
	}
}

func TestExactMatchTakesAllOfADistanceVote(t *testing.T) {
	c := must(FitClassifier(t.Context(), column(0, 0.1, 0.2), []int{0, 1, 1}, ClassifierConfig{Rule: Rule{K: 3, Vote: Distance}}))
	probabilities := make([]float32, 2)
	if class := must(c.Classify(probabilities, []float32{0})); class != 0 || !slices.Equal(probabilities, []float32{1, 0}) {
		t.Errorf("the class is %d, with probabilities %v", class, probabilities)
	}
}

func TestBadValueIsNamed(t *testing.T) {
	ctx := t.Context()
	for _, v := range []float64{math.NaN(), math.Inf(-1)} {
		bad := mat.New(3, 2)
		bad.Row(2)[1] = float32(v)
		x := must(Fit(ctx, mat.New(3, 2), Config{}))
		for where, errs := range map[string][]error{
			"row 2, column 1": {errorOf(Fit(ctx, bad, Config{})), errorOf(x.Add(ctx, bad)), errorOf(x.SearchBatch(ctx, nil, bad, 1))},
			"row 0, column 1": {errorOf(x.Search(nil, bad.Row(2), 1)), errorOf(x.Within(nil, bad.Row(2), 1))},
		} {
			for i, err := range errs {
				if !errors.Is(err, ErrValue) || !strings.Contains(err.Error(), where) {
					t.Errorf("call %d with %v at %s: %v", i, v, where, err)
				}
			}
		}
	}
}

func TestLargeBatchNeedsLittleBeyondItsResults(t *testing.T) {
	if testing.Short() {
		t.Skip("compares 20,000 rows with 20,000")
	}
	const n, k = 20_000, 5
	rows, queries := gaussian(1, n, 12), gaussian(2, n, 12)
	for _, strategy := range []Strategy{Tree, Filter} {
		x := must(Fit(t.Context(), rows, Config{Strategy: strategy, Workers: 2}))
		_, bytes := allocations(func() { must(x.SearchBatch(t.Context(), nil, queries, k)) })
		results := n * (k*unsafe.Sizeof(Neighbor{}) + unsafe.Sizeof([]Neighbor{}))
		if extra := int(bytes) - int(results); extra > 4<<20 {
			t.Errorf("%v allocates %d bytes beyond the results", strategy, extra)
		}
	}
}

func TestOnesAgainstZeros(t *testing.T) {
	amidNaN := func(v float32, d int) []float32 {
		x := slices.Repeat([]float32{v}, d+2)
		x[0], x[d+1] = float32(math.NaN()), float32(math.NaN())
		return x[1 : d+1]
	}
	withEachStrategy(t, func(t *testing.T, config Config) {
		config.Borrow = true
		for d := 1; d <= 130; d++ {
			x := must(Fit(t.Context(), mat.RowVector(amidNaN(1, d)), config))
			expect(t, must(x.Search(nil, amidNaN(0, d), 1)), []Neighbor{{0, math.Sqrt(float64(d))}})
		}
	})
}
