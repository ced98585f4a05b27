package fuzz

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

var densityConfigs = []parzen.Config{
	{Sigma: 0.5},
	{Estimator: parzen.Manifold, Sigma: 0.5, K: 2, Dim: 1},
	{Estimator: parzen.NonLocal, Sigma: 0.5, K: 2, Dim: 1, Hidden: 2, Epochs: 1},
	{Estimator: parzen.Mixture, Sigma: 0.5, Components: 2, Dim: 1, Epochs: 2},
	{Estimator: parzen.Mixture, Sigma: 0.5, Components: 2, Dim: parzen.Full, Epochs: 2},
}

// FuzzDensityFit fits rows of any scale, offset and shape, with repeats. The model
// must be finite, survive a file and, if it is Parzen's, agree with plain float64.
func FuzzDensityFit(f *testing.F) {
	for i := range uint8(2 * len(densityConfigs)) {
		f.Add(uint64(i), i, 3+7*i, 1+i, int8(9*i)-40, int8(i), i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, kind, rows, cols uint8, scale, sharpness int8, automatic bool) {
		rng, unit := rand.New(rand.NewPCG(seed, 0)), math.Ldexp(1, int(scale)/2)
		x, offset, levels := mat.New(2+int(rows)%64, 1+int(cols)%12), math.Ldexp(1, rng.IntN(20)), 2+rng.IntN(50)
		for i := range x.Data {
			x.Data[i] = float32(unit * (offset*float64(i/x.Cols%2) + float64(rng.IntN(levels))))
		}
		x.Data[x.Cols] = 2*x.Data[0] + float32(unit) // so that two rows differ
		c := densityConfigs[int(kind)%len(densityConfigs)]
		if c.Sigma = math.Ldexp(unit, int(sharpness)/8); automatic {
			c.Sigma = 0
		}
		rest, query := x.Slice(0, max(2, x.Rows-1)), x.Row(x.Rows-1)
		m, err := parzen.Fit(t.Context(), rest, c)
		if err != nil {
			t.Fatal(err)
		}
		file, err := m.MarshalBinary()
		if err == nil {
			m, err = parzen.Load(file)
		}
		if err != nil {
			t.Fatal(err)
		}
		got, err := m.LogDensity(query)
		if err != nil || !finite(got) {
			t.Fatalf("the log-density is %v, with error %v", got, err)
		}
		if c.Estimator == parzen.Parzen {
			if want := plainParzen(rest, query, m.Config().Sigma); !(math.Abs(got-want) <= 1e-3+1e-5*math.Abs(want)) {
				t.Fatalf("the log-density is %v, want %v", got, want)
			}
		}
	})
}

func plainParzen(x mat.Matrix, query []float32, sigma float64) float64 {
	terms, top, total := make([]float64, x.Rows), math.Inf(-1), 0.0
	for i := range terms {
		for j, v := range x.Row(i) {
			terms[i] -= math.Pow((float64(v)-float64(query[j]))/sigma, 2)/2 + math.Log(sigma*math.Sqrt(2*math.Pi))
		}
		top = max(top, terms[i])
	}
	for _, term := range terms {
		total += math.Exp(term - top)
	}
	return top + math.Log(total/float64(x.Rows))
}
