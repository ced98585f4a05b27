package ae_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

var (
	kinds       = []ae.Kind{ae.Plain, ae.Denoising, ae.Contractive, ae.HigherOrder, ae.Manifold}
	activations = []ae.Activation{ae.Linear, ae.Sigmoid, ae.Tanh, ae.ReLU, ae.Softplus}
)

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

func wantNear(t *testing.T, name string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*math.Abs(want)) {
		t.Errorf("%s is %.7g, want %.7g", name, got, want)
	}
}

func fit(t testing.TB, x mat.Matrix, c ae.Config) *ae.Model {
	t.Helper()
	m, err := ae.Fit(t.Context(), x, c)
	must(t, err)
	return m
}

func newTrainer(t testing.TB, x mat.Matrix, c ae.Config) *ae.Trainer {
	t.Helper()
	trainer, err := ae.NewTrainer(x, c)
	must(t, err)
	return trainer
}

// takeSteps steps n times on x, and returns the mean of the losses.
func takeSteps(t testing.TB, trainer *ae.Trainer, x mat.Matrix, n int) (mean float64) {
	t.Helper()
	for range n {
		loss, err := trainer.Step(x)
		must(t, err)
		mean += loss / float64(n)
	}
	return mean
}

func snapshot(t testing.TB, trainer *ae.Trainer) *ae.Model {
	t.Helper()
	m, err := trainer.Snapshot()
	must(t, err)
	return m
}

func marshal(t testing.TB, m *ae.Model) []byte {
	t.Helper()
	file, err := m.MarshalBinary()
	must(t, err)
	return file
}

// reconstructionError returns the mean squared distance from the reconstructions of x to the targets.
func reconstructionError(t testing.TB, m *ae.Model, x, targets mat.Matrix) float64 {
	t.Helper()
	y := mat.New(x.Rows, x.Cols)
	must(t, m.ReconstructBatch(t.Context(), y, x))
	return squaredDistance(widen(y.Data), widen(targets.Data)) / float64(x.Rows)
}

func matrixOf(rows, cols int, value func(i, j int) float64) mat.Matrix {
	x := mat.New(rows, cols)
	for i := range x.Data {
		x.Data[i] = float32(value(i/cols, i%cols))
	}
	return x
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// table returns Gaussian rows whose columns have mean 0 and deviation 1 exactly,
// so that every layer learns at the rate that is set.
func table(rows, cols int) mat.Matrix {
	rng := seeded()
	x := matrixOf(rows, cols, func(_, _ int) float64 { return rng.NormFloat64() })
	sums, squares := make([]float64, cols), make([]float64, cols)
	for i, v := range widen(x.Data) {
		sums[i%cols] += v / float64(rows)
		squares[i%cols] += v * v / float64(rows)
	}
	return matrixOf(rows, cols, func(i, j int) float64 {
		return (float64(x.At(i, j)) - sums[j]) / math.Sqrt(squares[j]-sums[j]*sums[j])
	})
}

// images returns values in [0, 1], of which three quarters are zero.
func images(rows, cols int) mat.Matrix {
	rng := seeded()
	return matrixOf(rows, cols, func(_, _ int) float64 { return max(0, 4*rng.Float64()-3) })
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
