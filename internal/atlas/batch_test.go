package atlas

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func dot64(x, y []float32) (sum float64) {
	for j, v := range x {
		sum += float64(v) * float64(y[j])
	}
	return sum
}

// A direction v of spread s must be a unit vector with ZᵀZv/k = s²v, orthogonal to the others.
func TestBatchFindsPrincipalDirections(t *testing.T) {
	const rows, centres = 40, 13
	for name, value := range map[string]func(rng *rand.Rand, row, col int) float64{
		"noise":         func(rng *rand.Rand, _, _ int) float64 { return 100 + rng.NormFloat64() },
		"steep":         func(rng *rand.Rand, _, col int) float64 { return rng.NormFloat64() / float64(int(1)<<(col%8)) },
		"equal spreads": func(_ *rand.Rand, row, col int) float64 { return float64(1 - min(1, (row+col)%7)) },
		"tiny":          func(rng *rand.Rand, _, _ int) float64 { return 1e-25 * rng.NormFloat64() },
		"mixed scales":  func(rng *rand.Rand, row, _ int) float64 { return rng.NormFloat64() * math.Pow(1e25, float64(row/39)) },
	} {
		var b Batch
		for _, shape := range [][3]int{{1, 1, 1}, {3, 8, 3}, {6, 6, 2}, {70, 7, 7}, {21, 11, 5}} {
			cols, k, dim := shape[0], shape[1], shape[2]
			rng, x, neighbors := rand.New(rand.NewPCG(1, 2)), mat.New(rows, cols), make([]int32, 0, centres*k)
			for i := range x.Data {
				x.Data[i] = float32(value(rng, i/cols, i%cols))
			}
			for range centres {
				for _, id := range rng.Perm(rows)[:k] {
					neighbors = append(neighbors, int32(id))
				}
			}
			directions, spreads := mat.New(centres*dim, cols), mat.New(centres, dim)
			if err := b.Fit(directions, spreads, x.Slice(0, centres), x, neighbors); err != nil {
				t.Fatal(err)
			}
			for i := range centres {
				ids, want, z := neighbors[i*k:][:k], make([]float32, dim), mat.New(k, cols)
				if err := new(PCA).Fit(mat.New(dim, cols), want, x.Row(i), x, ids); err != nil {
					t.Fatal(err)
				}
				setDifferences(z, x.Row(i), x, ids)
				for j, spread := range spreads.Row(i) {
					v, s, top := directions.Row(i*dim+j), float64(spread), float64(want[0])
					worst := math.Abs(s-float64(want[j])) / top
					for col := 0; col < cols && s > 0; col++ {
						miss := -s * s * float64(v[col])
						for m := range k {
							miss += dot64(z.Row(m), v) * float64(z.At(m, col)) / float64(k)
						}
						worst = max(worst, math.Abs(miss)/top/top)
					}
					for other := 0; other <= j && s > 0; other++ {
						worst = max(worst, 4*math.Abs(dot64(v, directions.Row(i*dim+other))-float64(1-min(1, j-other))))
					}
					if top > 0 && !(worst <= 4e-6) {
						t.Fatalf("%s, %d×%d: direction %d of centre %d is wrong by %v", name, k, cols, j, i, worst)
					}
				}
			}
		}
	}
}
