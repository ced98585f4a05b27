package mtc

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// moons returns two interlocked arcs, of which row i lies on number i%2.
func moons(seed uint64, rows int) (x mat.Matrix, labels []int) {
	rng, x := rand.New(rand.NewPCG(seed, 0)), mat.New(rows, 2)
	for i := range rows {
		sin, cos := math.Sincos(math.Pi * rng.Float64())
		if i%2 == 1 {
			sin, cos = 0.4-sin, 1-cos
		}
		x.Set(i, 0, float32(cos+0.04*rng.NormFloat64()))
		x.Set(i, 1, float32(sin+0.04*rng.NormFloat64()))
		labels = append(labels, i%2)
	}
	return x, labels
}

// noise returns Gaussian rows around a centre. Their labels go round the classes, and every fourth has none.
func noise(rows, cols, classes int, centre float32) (x mat.Matrix, labels []int) {
	rng, x := rand.New(rand.NewPCG(1, 0)), mat.New(rows, cols)
	for i := range x.Data {
		x.Data[i] = centre + float32(rng.NormFloat64())
	}
	for i := range rows {
		if labels = append(labels, i%classes); i%4 == 3 {
			labels[i] = Unlabeled
		}
	}
	return x, labels
}

func errorsOf(t *testing.T, m *Model, x mat.Matrix, labels []int) (count int) {
	t.Helper()
	classes := make([]int, x.Rows)
	if err := m.ClassifyBatch(t.Context(), classes, mat.Matrix{}, x); err != nil {
		t.Fatal(err)
	}
	for i, class := range classes {
		if class != labels[i] {
			count++
		}
	}
	return count
}

func sameFile(t *testing.T, a, b *Model) bool {
	return bytes.Equal(must(a.MarshalBinary())(t), must(b.MarshalBinary())(t))
}

func tangentsOf(t *testing.T, f *fitting) *bundle {
	source := must(f.findSource(t.Context()))(t)
	if source == nil {
		return nil
	}
	return must(findTangents(t.Context(), source, f.data.x, f.config.Dim, f.nextStage()))(t)
}
