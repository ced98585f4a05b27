package tangentdist

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

func newLocalPCA(t *testing.T, x mat.Matrix, neighbors int) *localPCA {
	t.Helper()
	index, err := knn.Fit(t.Context(), x, knn.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return &localPCA{rows: x, index: index, neighbors: neighbors, workers: 3}
}

func TestLocalPCAOfACross(t *testing.T) {
	x := mat.Of(5, 3, []float32{7, 7, 7, 7, 10, 7, 7, 3, 7, 8, 7, 7, 7, 7, 100})
	directions, spreads := mat.New(4, 3), make([]float32, 4)
	if err := newLocalPCA(t, x, 3).Tangents(directions, spreads, x.Row(0)); err != nil {
		t.Fatal(err)
	}
	want := []float64{0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 5 / math.Sqrt(3), 1 / math.Sqrt(3), 0, 0}
	for i, got := range slices.Concat(directions.Data, spreads) {
		if !(math.Abs(float64(got)-want[i]) < 1e-6) {
			t.Fatalf("directions %v, spreads %v", directions.Data, spreads)
		}
	}
}

func TestLocalPCAFindsEigenvectorsInEveryForm(t *testing.T) {
	const n, width, neighbors, k = 40, 9, 6, 3
	rng, x := rand.New(rand.NewPCG(1, 2)), mat.New(n, width)
	for i := range x.Data {
		x.Data[i] = 100 + rng.Float32()
	}
	l, allDirections, allSpreads := newLocalPCA(t, x, neighbors), mat.New(n*k, width), mat.New(n, k)
	if err := l.TangentsBatch(t.Context(), allDirections, allSpreads, x); err != nil {
		t.Fatal(err)
	}
	lists, err := l.index.SearchSelf(t.Context(), nil, nil, neighbors)
	if err != nil {
		t.Fatal(err)
	}
	directions, spreads := mat.New(k, width), make([]float32, k)
	for i, list := range lists {
		centre := x.Row(i)
		allocations := testing.AllocsPerRun(1, func() { err = l.Tangents(directions, spreads, centre) })
		if err != nil || allocations != 0 || !slices.Equal(directions.Data, atlas.Part(allDirections, k, i).Data) || !slices.Equal(spreads, allSpreads.Row(i)) {
			t.Fatalf("row %d alone differs, or makes %v allocations (%v)", i, allocations, err)
		}
		for j, spread := range spreads {
			// The mean of z(z·v) must be spread²·v.
			v, image := directions.Row(j), make([]float64, width)
			for _, neighbor := range list {
				z, along := x.Row(neighbor.ID), 0.0
				for e := range v {
					along += float64(z[e]-centre[e]) * float64(v[e])
				}
				for e := range v {
					image[e] += float64(z[e]-centre[e]) * along / neighbors
				}
			}
			for e := range v {
				if !(math.Abs(image[e]-float64(spread*spread*v[e])) < 1e-5) || spread == 0 {
					t.Fatalf("row %d: direction %d is no eigenvector", i, j)
				}
			}
		}
	}
}
