package knn

import (
	"runtime"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func describe(f finder) string {
	switch f := f.(type) {
	case cells:
		return "cells"
	case *filter:
		if f.narrow != nil {
			return "projected"
		}
	}
	return f.strategy().String()
}

func TestPlanSuitsTheRows(t *testing.T) {
	if testing.Short() {
		t.Skip("needs large indexes")
	}
	for want, rows := range map[string]mat.Matrix{
		"scan":      gaussian(1, 8, 100),
		"tree":      gaussian(1, 50_000, 3),
		"filter":    gaussian(1, 5000, 128),
		"projected": flat(1, 8000, 300),
		"cells":     clustered(1, 5000, 64),
	} {
		x := must(Fit(t.Context(), rows, Config{}))
		if got := describe(finderOf(x)); got != want {
			t.Errorf("rows that suit %q get %q", want, got)
		}
		// Queries unlike the rows leave a narrow sieve part way, and reach into many cells.
		scan := must(Fit(t.Context(), rows, Config{Strategy: Scan}))
		for _, queries := range []mat.Matrix{rows.Slice(0, 8), gaussian(2, 8, rows.Cols), clustered(3, 8, rows.Cols)} {
			for i, got := range must(x.SearchBatch(t.Context(), nil, queries, 10)) {
				expect(t, got, must(scan.Search(nil, queries.Row(i), 10)))
			}
		}
	}
}

func TestHomesLoseNoRow(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a large index")
	}
	rows := flat(1, 9001, 300)
	for i := range rows.Rows / 2 {
		rows.Row(2 * i)[0] += 1e4 // which calls for cells, each with its own order
	}
	for want, rows := range map[string]mat.Matrix{"projected": flat(1, 9001, 300), "cells": rows} {
		x, scan := must(Fit(t.Context(), rows, Config{})), must(Fit(t.Context(), rows, Config{Strategy: Scan}))
		if got := describe(finderOf(x)); got != want {
			t.Errorf("rows that suit %q get %q", want, got)
		}
		queries := mat.Of(14, rows.Cols, slices.Concat(rows.Slice(0, 11).Data, gaussian(2, 3, rows.Cols).Data))
		for _, index := range []*Index{x, scan} {
			for _, n := range must(index.Search(nil, rows.Row(0), 40))[5:] {
				must(0, index.Remove(t.Context(), n.ID))
			}
		}
		for _, k := range []int{1, 10, 100, 700} {
			for i, got := range must(x.SearchBatch(t.Context(), nil, queries, k)) {
				expect(t, got, must(scan.Search(nil, queries.Row(i), k)))
				expect(t, must(x.Within(nil, queries.Row(i), got[k-1].Distance))[:k], got)
			}
		}
	}
}

func TestQueriesOrderedByRegionKeepTheirPlaces(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a large index")
	}
	for metric, rows := range map[Metric]mat.Matrix{Euclidean: gaussian(1, 70_000, 3), Cosine: flat(1, 8000, 300)} {
		x := must(Fit(t.Context(), rows, Config{Metric: metric}))
		queries, ids := rows.Slice(0, 1500), x.IDs()[:1500]
		r := request{snap: x.current.Load(), count: len(ids), ids: ids}
		if order := must(x.orderByRegion(t.Context(), r, 2)); slices.IsSorted(order) {
			t.Fatalf("%v: the queries keep their order", metric)
		}
		found, others := must(x.SearchBatch(t.Context(), nil, queries, 4)), must(x.SearchSelf(t.Context(), nil, ids, 3))
		for i := range ids {
			expect(t, found[i], must(x.Search(nil, queries.Row(i), 4)))
			expect(t, others[i], found[i][1:])
		}
	}
}

func TestIndexAddsLittleToTheRows(t *testing.T) {
	if testing.Short() {
		t.Skip("needs large indexes")
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only ages what a sync.Pool holds
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, rows := range []mat.Matrix{gaussian(1, 20_000, 64), gaussian(1, 20_000, 65), clustered(1, 20_000, 80), flat(1, 8000, 300)} {
		for _, metric := range []Metric{Euclidean, Cosine} {
			before := heap()
			x := must(Fit(t.Context(), rows, Config{Metric: metric}))
			if ratio := (heap() - before) / float64(4*len(rows.Data)); ratio > 1.35 {
				t.Errorf("%d×%d, %v, %s: the index takes %.3f of the rows' memory", rows.Rows, rows.Cols, metric, describe(finderOf(x)), ratio)
			}
			runtime.KeepAlive(x)
		}
	}
}
