package brute

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestNearestMatchesASort(t *testing.T) {
	rng, x := rand.New(rand.NewPCG(1, 2)), mat.New(70, 1)
	for i := range x.Data {
		x.Data[i] = float32(rng.IntN(20)) // so that many tie
	}
	for _, k := range []int{1, 5, x.Rows} {
		lists, err := Nearest(t.Context(), x, x.Slice(0, 35), k, 2)
		if err != nil {
			t.Fatal(err)
		}
		for query, list := range lists {
			var want []Neighbor
			for row, v := range x.Data {
				want = append(want, Neighbor{row, float64((v - x.Data[query]) * (v - x.Data[query]))})
			}
			slices.SortStableFunc(want, func(a, b Neighbor) int { return int(a.Square - b.Square) })
			if !slices.Equal(list, want[:k]) {
				t.Errorf("query %d has the neighbours %v, want %v", query, list, want[:k])
			}
		}
	}
}
