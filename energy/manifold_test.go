package energy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/surface"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

func TestManifoldBiasShapesTheSpectrum(t *testing.T) {
	skipIfShort(t)
	for _, s := range surface.All(7) {
		if s.Name != "sine sheet" && s.Name != "torus" {
			continue
		}
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(7, 7))
			x, _ := s.Draw(rng, 4000)
			unseen, planes := s.Draw(rng, 100)
			m := fit(t, x, Config{Epochs: 50, Workers: 1})
			if m.Dim() != s.Dim {
				t.Fatalf("Dim is %d, want %d", m.Dim(), s.Dim)
			}
			vectors, values := mat.New(unseen.Rows*s.Width, s.Width), mat.New(unseen.Rows, s.Width)
			must(t, m.SpectrumBatch(t.Context(), vectors, values, unseen))
			means, _ := moments(values, nil)
			for j, mean := range means {
				if j < s.Dim {
					wantNear(t, "a flat eigenvalue, over C,", mean/m.Curvature(), 0, 0.1)
				} else {
					wantNear(t, "a steep eigenvalue, over C,", mean/m.Curvature(), 1, 0.25)
				}
			}
			alignment := 0.0
			for i, plane := range planes {
				alignment += plane.Alignment(vectors.Slice(i*s.Width, i*s.Width+s.Dim)) / float64(len(planes))
			}
			wantNear(t, "the alignment", alignment, 1, 0.05)

			checkDenoising(t, m, unseen, rng)
			checkTangentDistance(t, m, unseen, planes)
		})
	}
}

// checkDenoising wants most of the noise gone, and rows with noise ranked above those without.
func checkDenoising(t *testing.T, m *Model, x mat.Matrix, rng *rand.Rand) {
	noisy := matrixOf(x.Rows, x.Cols, func(i, j int) float64 { return float64(x.At(i, j)) + m.Config().Sigma*rng.NormFloat64() })
	before, clean := distance(widen(noisy.Data), widen(x.Data)), energiesOf(t, m, x)
	for i, e := range energiesOf(t, m, noisy) {
		if e <= clean[i] {
			t.Errorf("noise lowers the energy of row %d from %g to %g", i, clean[i], e)
		}
	}
	must(t, m.DenoiseBatch(t.Context(), noisy, noisy))
	wantNear(t, "the share of the noise that is left", distance(widen(noisy.Data), widen(x.Data))/before, 0, 0.5)
}

// checkTangentDistance wants a step along the surface to count for little.
func checkTangentDistance(t *testing.T, m *Model, x mat.Matrix, planes []surface.Plane) {
	const step = 0.05
	index, err := tangentdist.Fit(t.Context(), x, nil, tangentdist.Config{Source: m, Penalty: tangentdist.Off, Sides: tangentdist.Query})
	must(t, err)
	moved := matrixOf(x.Rows, x.Cols, func(i, j int) float64 { return float64(x.At(i, j)) + step*planes[i][0][j] })
	nearest, err := index.SearchBatch(t.Context(), nil, moved, 1)
	must(t, err)
	mean := 0.0
	for _, list := range nearest {
		mean += list[0].Distance / float64(len(nearest))
	}
	wantNear(t, "the tangent distance of a step along the surface", mean, 0, step/5)
}

func TestManifoldBiasCuresThePorcupine(t *testing.T) {
	skipIfShort(t)
	const rows = 6
	barrier := func(method Method) float64 {
		m := fit(t, ring(rows, 0), Config{Method: method, Hidden: []int{48, 48, 48}, Sigma: 0.2, Dim: 1, Epochs: 8000})
		return dot(combine(1, energiesOf(t, m, ring(rows, 0.5)), -1, energiesOf(t, m, ring(rows, 0))), slices.Repeat([]float64{1.0 / rows}, rows))
	}
	if plain, biased := barrier(Denoising), barrier(Manifold); plain < 1.5 || math.Abs(biased) > 0.5 {
		t.Errorf("the energy between rows stands %.2f above that at rows, and with the bias %.2f", plain, biased)
	}
}

func TestDefaultsLearnALine(t *testing.T) {
	skipIfShort(t)
	m := fit(t, matrixOf(200, 2, func(i, j int) float64 { return (6*float64(i)/199 - 3) * float64(1-2*j) }), Config{})
	energies := energiesOf(t, m, mat.Of(3, 2, []float32{-2, 2, 1, -1, 2, 2}))
	if math.Abs(energies[0]-energies[1]) > 1 || energies[2] < energies[0]+10 {
		t.Errorf("two points on the line and one off it have the energies %.2f", energies)
	}
	row := []float32{-1.8, 2.2}
	must(t, m.Denoise(row, row))
	wantNear(t, "a denoised row's error", distance(widen(row), []float64{-2, 2}), 0, 0.1)
}

func TestFewWideRowsAreNotMemorised(t *testing.T) {
	skipIfShort(t)
	x := gaussian(seeded(), 120, 200)
	m := fit(t, x.Slice(0, 60), Config{Hidden: []int{64}})
	moved := func(x mat.Matrix) float64 {
		y := x.Clone()
		must(t, m.DenoiseBatch(t.Context(), y, x))
		return distance(widen(y.Data), widen(x.Clone().Data))
	}
	if seen, unseen := moved(x.Slice(0, 60)), moved(x.Slice(60, 120)); seen < 0.7*unseen {
		t.Errorf("denoising moves the training rows by %.1f, and new rows by %.1f", seen, unseen)
	}
}
