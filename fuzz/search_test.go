package fuzz

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestSearchMatchesAFloat64Scan(t *testing.T) {
	// From 1,100 rows a filter may have cells, and the last shape is large enough for it to project.
	shapes := [][2]int{{1, 1}, {33, 2}, {70, 67}, {1100, 3}, {300, 19}, {3000, 9}, {4500, 260}}
	for name, c := range clouds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(1, 2))
			shapes := shapes
			switch {
			case testing.Short() && name == "clustered":
				shapes = shapes[:4]
			case testing.Short():
				shapes = shapes[:3]
			case name == "gaussian" || name == "lattice":
				shapes = append(shapes, [2]int{35_000, 5}) // a tree of four levels
			}
			for _, shape := range shapes {
				rows, queries := c.draw(rng, shape[0], shape[1]), c.draw(rng, 9, shape[1])
				copy(queries.Row(0), rows.Row(rows.Rows/2))
				for i, unlike := range []string{"gaussian", "subnormal", "extreme", "offset"} {
					mat.Copy(queries.Slice(i+1, i+2), clouds[unlike].draw(rng, 1, rows.Cols))
				}
				for _, metric := range []knn.Metric{knn.Euclidean, knn.Cosine} {
					checkSearch(t, rows, queries, metric, 1, 10, 150)
				}
			}
		})
	}
}

func FuzzSearch(f *testing.F) {
	f.Add([]byte("\x00\x46\x9c\x46\x00\x42\x9c\x46\x00\x40\x9c\x46\x00\x40\x9c\xc6"), uint8(0), uint8(3), uint16(0), false)
	f.Add([]byte("\x01\x00\x00\x00\xff\xff\x7f\x7f\xff\xff\x7f\xff\x00\x00\x80\x3f"), uint8(2), uint8(1), uint16(90), true)
	f.Add([]byte("any bytes at all are float32 values, of every size"), uint8(20), uint8(200), uint16(700), false)
	f.Fuzz(func(t *testing.T, data []byte, width, k uint8, extraRows uint16, cosine bool) {
		values := float32s(data)
		if len(values) == 0 {
			return
		}
		const queries = 3
		cols, rng := 1+int(width), rand.New(rand.NewPCG(uint64(extraRows), 0))
		x := openingWith(rng, values, queries+1+len(values)/cols+int(extraRows)%(1+1<<15/(cols+8)), cols)
		metric := map[bool]knn.Metric{false: knn.Euclidean, true: knn.Cosine}[cosine]
		usable := true
		for i := range x.Rows {
			norm := referenceDistance(x.Row(i), make([]float32, cols), knn.Euclidean)
			usable = usable && norm < math.Inf(1) && (norm > 0 || !cosine)
		}
		if _, err := knn.Fit(t.Context(), x, knn.Config{Metric: metric}); usable != (err == nil) || !usable && !errors.Is(err, knn.ErrValue) {
			t.Fatalf("usable is %v, and the error is %v", usable, err)
		}
		if usable {
			checkSearch(t, x.Slice(0, x.Rows-queries), x.Slice(x.Rows-queries, x.Rows), metric, 1+int(k))
		}
	})
}

func referenceDistance(x, q []float32, metric knn.Metric) float64 {
	var gap, dot, xx, qq float64
	for j := range x {
		a, b := float64(x[j]), float64(q[j])
		gap, dot, xx, qq = gap+(a-b)*(a-b), dot+a*b, xx+a*a, qq+b*b
	}
	if metric == knn.Cosine {
		return 1 - dot/math.Sqrt(xx*qq)
	}
	return math.Sqrt(gap)
}

// checkSearch requires that the plain scan ranks all rows as a float64 reference
// does, and that every search by every strategy gives the start of that ranking, bit for bit.
func checkSearch(t *testing.T, rows, queries mat.Matrix, metric knn.Metric, ks ...int) {
	t.Helper()
	var rankings [][]knn.Neighbor
	for _, strategy := range []knn.Strategy{knn.Scan, knn.Tree, knn.Filter, knn.Auto} {
		index, err := knn.Fit(t.Context(), rows, knn.Config{Metric: metric, Strategy: strategy})
		if err != nil {
			t.Fatal(err)
		}
		if strategy == knn.Scan {
			if rankings, err = index.SearchBatch(t.Context(), nil, queries, rows.Rows); err != nil {
				t.Fatal(err)
			}
			for i, ranking := range rankings {
				checkRanking(t, rows, queries.Row(i), metric, ranking)
			}
		}
		expect := func(what string, i int, got []knn.Neighbor, err error, want []knn.Neighbor) {
			t.Helper()
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%d×%d, %v, %v, %s, query %d: error %v\ngot  %v\nwant %v", rows.Rows, rows.Cols, metric, strategy, what, i, err, got, want)
			}
		}
		for _, k := range ks {
			batch, err := index.SearchBatch(t.Context(), nil, queries, k)
			for i, ranking := range rankings {
				n := min(k, rows.Rows)
				expect("batch", i, batch[i], err, ranking[:n])
				got, err := index.Search(nil, queries.Row(i), k)
				expect("alone", i, got, err, ranking[:n])

				radius := ranking[n-1].Distance
				for n < len(ranking) && ranking[n].Distance <= radius {
					n++
				}
				got, err = index.Within(got, queries.Row(i), radius)
				expect("within", i, got, err, ranking[:n])
			}
		}
	}
}

// checkRanking allows only for the order in which float64 sums are taken.
func checkRanking(t *testing.T, rows mat.Matrix, query []float32, metric knn.Metric, ranking []knn.Neighbor) {
	t.Helper()
	seen := make([]bool, rows.Rows)
	for _, n := range ranking {
		want := referenceDistance(rows.Row(n.ID), query, metric)
		tolerance := 0x1p-52 * float64(rows.Cols+4)
		if metric == knn.Euclidean {
			tolerance *= want
		}
		if seen[n.ID] || !(math.Abs(n.Distance-want) <= 2*tolerance) {
			t.Fatalf("%d×%d, %v: row %d is at %v, want %v; seen before: %v", rows.Rows, rows.Cols, metric, n.ID, n.Distance, want, seen[n.ID])
		}
		seen[n.ID] = true
	}
	inOrder := slices.IsSortedFunc(ranking, func(a, b knn.Neighbor) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
	})
	if !inOrder || len(ranking) != rows.Rows {
		t.Fatalf("%d×%d, %v: ranked %d rows; in order: %v", rows.Rows, rows.Cols, metric, len(ranking), inOrder)
	}
}
