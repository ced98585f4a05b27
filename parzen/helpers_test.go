package parzen

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

var background = context.Background()

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 7)) }

func column(values ...float32) mat.Matrix { return mat.Of(len(values), 1, values) }

func fit(x mat.Matrix, c Config) *Model { return must(Fit(background, x, c)) }

func logDensities(m *Model, x mat.Matrix) []float64 {
	values := make([]float64, x.Rows)
	return must(values, m.LogDensityBatch(background, values, x))
}

func meanLogDensity(m *Model, x mat.Matrix) float64 { return sum(logDensities(m, x)) / float64(x.Rows) }

// spiral draws Vincent and Bengio's noisy spiral.
func spiral(rng *rand.Rand, rows int) mat.Matrix {
	x := mat.New(rows, 2)
	for i := range rows {
		t := 3 + 12*rng.Float64()
		x.Set(i, 0, float32(0.04*t*math.Sin(t)+0.01*rng.NormFloat64()))
		x.Set(i, 1, float32(0.04*t*math.Cos(t)+0.01*rng.NormFloat64()))
	}
	return x
}

// sheet draws rows near one curved surface of two dimensions.
func sheet(rng *rand.Rand, rows, cols int, noise float64) mat.Matrix {
	x := mat.New(rows, cols)
	for i := range rows {
		u, v := 3*rng.Float64(), 3*rng.Float64()
		for j := range cols {
			a := float64(j)
			x.Set(i, j, float32(math.Sin(u*math.Cos(a)+v*math.Sin(a)+a*a)+noise*rng.NormFloat64()))
		}
	}
	return x
}

// mapped returns a copy of x with f applied to each value of each row.
func mapped(x mat.Matrix, f func(row int, v float32) float32) mat.Matrix {
	y := x.Clone()
	for i, v := range y.Data {
		y.Data[i] = f(i/y.Cols, v)
	}
	return y
}

// everyKind has quick and complete settings for each estimator.
func everyKind(sigma float64) map[string]Config {
	return map[string]Config{
		"parzen":    {Sigma: sigma},
		"manifold":  {Estimator: Manifold, Sigma: sigma, K: 5, Dim: 2},
		"non-local": {Estimator: NonLocal, Sigma: sigma, K: 5, Dim: 2, Hidden: 8, Epochs: 2},
		"low-rank":  {Estimator: Mixture, Sigma: sigma, Components: 3, Dim: 2, Epochs: 3},
		"full":      {Estimator: Mixture, Sigma: sigma, Components: 3, Dim: Full, Epochs: 3},
	}
}

func usps(t *testing.T, part string) (mat.Matrix, []int) {
	if testing.Short() {
		t.Skip("trains on real data")
	}
	data := must(dataset.Open(sharedtest.Path(t, "usps/"+part+".csv.gz"), dataset.Options{Label: "label"}))
	labels := make([]int, len(data.Labels))
	for i, name := range data.Labels {
		labels[i] = must(strconv.Atoi(name))
	}
	return data.X, labels
}

func countErrors(c *Classifier, x mat.Matrix, labels []int) (wrong int) {
	classes := make([]int, x.Rows)
	for i, class := range must(classes, c.ClassifyBatch(background, classes, mat.Matrix{}, x)) {
		if class != labels[i] {
			wrong++
		}
	}
	return wrong
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.9g, want %.9g within %.3g", what, got, want, tolerance)
	}
}

// promised is the stated tolerance of a log-density.
func promised(value float64) float64 { return 1e-3 + 1e-5*math.Abs(value) }

func wantError(t *testing.T, err, kind error, mention string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got the error %v, want %v that mentions %q", err, kind, mention)
	}
}
