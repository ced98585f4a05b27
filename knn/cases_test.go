package knn

import (
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func column(values ...float32) mat.Matrix { return mat.Of(len(values), 1, values) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func withEachStrategy(t *testing.T, test func(t *testing.T, config Config)) {
	for _, s := range []Strategy{Auto, Scan, Tree, Filter} {
		t.Run(s.String(), func(t *testing.T) { test(t, Config{Strategy: s}) })
	}
}

func expect(t *testing.T, got, want []Neighbor) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("found %v, want %v", got, want)
	}
}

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
