package knn

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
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

func errorOf[T any](_ T, err error) error { return err }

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

func draw(seed uint64, rows, cols int, value func(rng *rand.Rand, i, j int) float64) mat.Matrix {
	rng, x := rand.New(rand.NewPCG(seed, 0)), mat.New(rows, cols)
	for n := range x.Data {
		x.Data[n] = float32(value(rng, n/cols, n%cols))
	}
	return x
}

func gaussian(seed uint64, rows, cols int) mat.Matrix {
	return draw(seed, rows, cols, func(rng *rand.Rand, _, _ int) float64 { return rng.NormFloat64() })
}

// lattice has small whole numbers, so distances are exact in any order of sums, and often tie.
func lattice(seed uint64, rows, cols int) mat.Matrix {
	return draw(seed, rows, cols, func(rng *rand.Rand, _, _ int) float64 { return float64(1 + rng.IntN(6)) })
}

// clustered has two tight clusters, far apart, which one filter cannot resolve.
func clustered(seed uint64, rows, cols int) mat.Matrix {
	return draw(seed, rows, cols, func(rng *rand.Rand, i, j int) float64 {
		return 1e4*math.Sin(float64(i%2+3*j)) + rng.NormFloat64()
	})
}

// flat lies near a plane, so a large filter of it projects.
func flat(seed uint64, rows, cols int) mat.Matrix {
	x := mat.New(rows, cols)
	new(mat.Multiplier).Mul(x, gaussian(seed, rows, 4), gaussian(0, 4, cols))
	return x
}

// ranking orders rows by their Euclidean distance from the query, in the plainest way.
func ranking(rows map[int][]float32, query []float32) (all []Neighbor) {
	for id, row := range rows {
		sum := 0.0
		for j, v := range row {
			gap := float64(v) - float64(query[j])
			sum += gap * gap
		}
		all = append(all, Neighbor{id, math.Sqrt(sum)})
	}
	slices.SortFunc(all, func(a, b Neighbor) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
	})
	return all
}

func byID(x mat.Matrix) map[int][]float32 {
	rows := map[int][]float32{}
	for i := range x.Rows {
		rows[i] = x.Row(i)
	}
	return rows
}

func allocations(f func()) (count, bytes uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs, after.TotalAlloc - before.TotalAlloc
}

// finderOf returns the finder of the oldest rows.
func finderOf(x *Index) finder { return x.current.Load().parts[0].finder }
