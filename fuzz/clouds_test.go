package fuzz

import (
	"math"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin/mat"
)

// A cloud draws the value in row i and column j.
type cloud func(rng *rand.Rand, i, j int) float64

// hashed is a standard normal number that depends on its arguments alone.
func hashed(a, b int) float64 { return rand.New(rand.NewPCG(uint64(a), uint64(b))).NormFloat64() }

// smooth rows lie near three directions, so a wide index projects them.
func smooth(rng *rand.Rand, i, j int) float64 {
	t := float64(j)
	return math.Sin(float64(i))*math.Cos(t) + math.Sin(2.7*float64(i))*math.Sin(0.3*t) + math.Cos(0.13*float64(i)) + 0.01*rng.NormFloat64()
}

var clouds = map[string]cloud{
	"gaussian":     func(rng *rand.Rand, _, _ int) float64 { return rng.NormFloat64() },
	"smooth":       smooth,
	"offset":       func(rng *rand.Rand, i, j int) float64 { return 1e6 + smooth(rng, i, j) },
	"clustered":    func(rng *rand.Rand, i, j int) float64 { return 1e3*hashed(i%5, j) + 1e-2*rng.NormFloat64() },
	"duplicated":   func(_ *rand.Rand, i, j int) float64 { return hashed(i%17, j) },
	"constant":     func(*rand.Rand, int, int) float64 { return 3 },
	"lattice":      func(rng *rand.Rand, _, _ int) float64 { return float64(1 + rng.IntN(3)) },
	"sorted":       func(_ *rand.Rand, i, j int) float64 { return float64(i + j + 1) },
	"heavy-tailed": func(rng *rand.Rand, _, _ int) float64 { return rng.NormFloat64() / rng.NormFloat64() },
	"outliers":     func(rng *rand.Rand, i, j int) float64 { return smooth(rng, i, j) * math.Pow(1e30, float64(i%50/49)) },
	"tiny":         func(rng *rand.Rand, i, j int) float64 { return 1e-25 * smooth(rng, i, j) },
	"subnormal":    func(rng *rand.Rand, _, _ int) float64 { return 1e-42 * (1 + rng.Float64()) },
	"huge":         func(rng *rand.Rand, i, j int) float64 { return 1e25 * smooth(rng, i, j) },
	"extreme":      func(rng *rand.Rand, _, _ int) float64 { return 3.4e38 * (2*rng.Float64() - 1) },
	"mixed units":  func(rng *rand.Rand, _, j int) float64 { return rng.NormFloat64() * math.Pow(1e3, float64(j%5-2)) },
}

func (c cloud) draw(rng *rand.Rand, rows, cols int) mat.Matrix {
	x := mat.New(rows, cols)
	for n := range x.Data {
		x.Data[n] = float32(c(rng, n/cols, n%cols))
	}
	return x
}

// openingWith returns a matrix that starts with the values, and whose rest is drawn from them.
func openingWith(rng *rand.Rand, values []float32, rows, cols int) mat.Matrix {
	x := mat.New(rows, cols)
	for n := copy(x.Data, values); n < len(x.Data); n++ {
		x.Data[n] = nearOneOf(rng, values)
	}
	return x
}
