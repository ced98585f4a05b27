package energy

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

var methods = []Method{Manifold, Denoising, ScoreMatching}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("trains for too long to emulate")
	}
}

// wantError checks an error's kind, and that its text names what is at fault.
func wantError(t *testing.T, err, kind error, naming string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), naming) {
		t.Errorf("the error is %q, want %q naming %q", err, kind, naming)
	}
}

func wantNear(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.7g, want %.7g ± %.2g", name, got, want, tolerance)
	}
}

func fit(t testing.TB, x mat.Matrix, c Config) *Model {
	t.Helper()
	m, err := Fit(t.Context(), x, c)
	must(t, err)
	return m
}

// small returns a barely trained model, and the rows that it saw.
func small(t testing.TB, method Method, cols int, hidden ...int) (*Model, mat.Matrix) {
	t.Helper()
	x := affine(curve(seeded(), 60, cols), 3, 10)
	return fit(t, x, Config{Method: method, Hidden: hidden, Dim: 1, Epochs: 3, Rate: 0.1}), x
}

func marshal(t testing.TB, m *Model) []byte {
	t.Helper()
	file, err := m.MarshalBinary()
	must(t, err)
	return file
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func matrixOf(rows, cols int, value func(i, j int) float64) mat.Matrix {
	x := mat.New(rows, cols)
	for i := range x.Data {
		x.Data[i] = float32(value(i/cols, i%cols))
	}
	return x
}

func affine(x mat.Matrix, scale, offset float64) mat.Matrix {
	return matrixOf(x.Rows, x.Cols, func(i, j int) float64 { return scale*float64(x.At(i, j)) + offset })
}

func gaussian(rng *rand.Rand, rows, cols int) mat.Matrix {
	return matrixOf(rows, cols, func(_, _ int) float64 { return rng.NormFloat64() })
}

// curve returns points that lie exactly on a curve, with a deviation near 1 in each column.
func curve(rng *rand.Rand, rows, cols int) mat.Matrix {
	var position float64
	return matrixOf(rows, cols, func(_, j int) float64 {
		if j == 0 {
			position = 4*rng.Float64() - 2
		}
		return 1.4 * math.Sin((0.7+0.1*float64(j))*position+float64(j))
	})
}

// ring returns n even points on the unit circle, turned by a share of their spacing.
func ring(n int, turn float64) mat.Matrix {
	return matrixOf(n, 2, func(i, j int) float64 {
		return math.Sin(2*math.Pi*(float64(i)+turn)/float64(n) + float64(j)*math.Pi/2)
	})
}

func energiesOf(t testing.TB, m *Model, x mat.Matrix) []float64 {
	t.Helper()
	energies := make([]float64, x.Rows)
	must(t, m.EnergyBatch(t.Context(), energies, x))
	return energies
}

// moments returns the mean and the covariance, row after row, of some weighted rows. Nil weights are equal.
func moments(x mat.Matrix, weights []float64) (mean, covariance []float64) {
	mean, covariance = make([]float64, x.Cols), make([]float64, x.Cols*x.Cols)
	total := 0.0
	for i := range x.Rows {
		weight, row := 1.0, widen(x.Row(i))
		if weights != nil {
			weight = weights[i]
		}
		total, mean = total+weight, combine(1, mean, weight, row)
		for n := range covariance {
			covariance[n] += weight * row[n/x.Cols] * row[n%x.Cols]
		}
	}
	mean = combine(1/total, mean, 0, mean)
	for n := range covariance {
		covariance[n] = covariance[n]/total - mean[n/x.Cols]*mean[n%x.Cols]
	}
	return mean, covariance
}

// momentsOnGrid integrates exp(−E) over a square of the plane.
func momentsOnGrid(t testing.TB, m *Model, reach float64) (mean, covariance []float64) {
	const side = 200
	grid := matrixOf(side*side, 2, func(i, j int) float64 {
		return float64(m.mean[j]) + reach*(2*float64([]int{i / side, i % side}[j])/(side-1)-1)
	})
	weights := energiesOf(t, m, grid)
	lowest := slices.Min(weights)
	for i, e := range weights {
		weights[i] = math.Exp(lowest - e)
	}
	return moments(grid, weights)
}
