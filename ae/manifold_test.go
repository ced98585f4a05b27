package ae_test

import (
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/surface"
	"github.com/pangolin-ml/pangolin/mat"
)

// measureTangents returns a model's alignment with a surface, and the means of its top d+1 singular values.
func measureTangents(t *testing.T, m *ae.Model, s surface.Surface) (alignment float64, means []float64) {
	x, planes := s.Draw(seeded(), 200)
	k := s.Dim + 1
	tangents, values, means := mat.New(x.Rows*k, x.Cols), mat.New(x.Rows, k), make([]float64, k)
	must(t, m.TangentsBatch(t.Context(), tangents, values, x))
	for i, plane := range planes {
		alignment += plane.Alignment(tangents.Slice(i*k, i*k+s.Dim)) / float64(x.Rows)
		for j, v := range values.Row(i) {
			means[j] += float64(v) / float64(x.Rows)
		}
	}
	return alignment, means
}

func TestManifoldDefaultsFindTheTangentPlane(t *testing.T) {
	skipIfShort(t)
	if asm.Active() == asm.Go {
		t.Skip("training to the end takes minutes without SIMD")
	}
	all := surface.All(7)
	for _, s := range []surface.Surface{all[0], all[4]} {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			rng := seeded()
			rng.Uint64() // other rows than those measured
			x, _ := s.Draw(rng, 4000)
			m := fit(t, x, ae.Config{Kind: ae.Manifold, Workers: 1})
			if m.Dim() != s.Dim {
				t.Fatalf("the dimension is estimated as %d, want %d", m.Dim(), s.Dim)
			}
			alignment, values := measureTangents(t, m, s)
			if alignment < 0.97 || math.Abs(values[0]-1) > 0.15 || math.Abs(values[s.Dim-1]-1) > 0.15 || values[s.Dim] > 0.25 {
				t.Errorf("alignment %.3f, singular values %.2f", alignment, values)
			}
		})
	}
}

// The talk's own form has the right spectrum, which is all that its penalties ask for.
func TestTheTalksFormReachesTheSpectrum(t *testing.T) {
	skipIfShort(t)
	s := surface.All(7)[0]
	x, _ := s.Draw(seeded(), 2000)
	m := fit(t, x, ae.Config{
		Kind: ae.Manifold, Dim: s.Dim, Hidden: []int{48}, Activation: ae.Sigmoid,
		Orientation: ae.Off, CodeNoise: ae.Off, Rank: 1, Isometry: 1, Epochs: 400,
	})
	if _, values := measureTangents(t, m, s); math.Abs(values[0]-1) > 0.15 || math.Abs(values[1]-1) > 0.15 || values[2] > 0.25 {
		t.Errorf("singular values %.2f, want two near 1 and then one near 0", values)
	}
}
