package brute

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestNearestMatchesASort(t *testing.T) {
	for name, move := range map[string]func(row int, v float32) float32{
		"plain":        func(_ int, v float32) float32 { return v },
		"far clusters": func(row int, v float32) float32 { return v + 1e6*float32(row%2) },
		"tiny":         func(_ int, v float32) float32 { return v * 0x1p-80 },
		"huge":         func(row int, v float32) float32 { return (v - 2) * float32(math.Ldexp(1, row%3*62)) },
	} {
		rng, x := rand.New(rand.NewPCG(1, 2)), mat.New(110, 3)
		for i := range x.Data {
			x.Data[i] = move(i/x.Cols, float32(rng.IntN(5))) // so that many tie
		}
		for _, k := range []int{1, 5, x.Rows} {
			lists, err := Nearest(t.Context(), x, x.Slice(0, 67), k, 2)
			if err != nil {
				t.Fatal(err)
			}
			for query, list := range lists {
				want := make([]Neighbor, x.Rows)
				for i, v := range x.Data {
					gap := float64(v) - float64(x.At(query, i%x.Cols))
					want[i/x.Cols] = Neighbor{i / x.Cols, want[i/x.Cols].Square + float64(gap*gap)}
				}
				slices.SortStableFunc(want, func(a, b Neighbor) int { return cmp.Compare(a.Square, b.Square) })
				if !slices.Equal(list, want[:k]) {
					t.Fatalf("%s: query %d has the neighbours %v, want %v", name, query, list, want[:k])
				}
			}
		}
	}
}

func TestASecondSearchAllocatesNothingForEachQuery(t *testing.T) {
	var s Searcher
	x := mat.New(1000, 3)
	if count := testing.AllocsPerRun(2, func() { s.Nearest(t.Context(), x.Slice(0, 4), x, 1, 1) }); count > 8 {
		t.Errorf("a search allocates %v times", count)
	}
}
