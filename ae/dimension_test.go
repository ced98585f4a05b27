package ae

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/internal/surface"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

func tabulate(rows, cols int, value func(i, j int) float64) mat.Matrix {
	x := mat.New(rows, cols)
	for e := range x.Data {
		x.Data[e] = float32(value(e/cols, e%cols))
	}
	return x
}

func withUnitDeviations(x mat.Matrix) mat.Matrix {
	means, squares := make([]float64, x.Cols), make([]float64, x.Cols)
	for e, v := range x.Data {
		means[e%x.Cols] += float64(v) / float64(x.Rows)
		squares[e%x.Cols] += float64(v) * float64(v) / float64(x.Rows)
	}
	return tabulate(x.Rows, x.Cols, func(i, j int) float64 { return float64(x.At(i, j)) / math.Sqrt(squares[j]-means[j]*means[j]) })
}

func wantDim(t *testing.T, name string, x mat.Matrix, least, most int) {
	t.Helper()
	if d, err := EstimateDim(t.Context(), x, 0); err != nil || d < least || d > most {
		t.Errorf("%s: got %d (%v), want %d to %d", name, d, err, least, most)
	}
}

func TestEstimateDimOnSurfaces(t *testing.T) {
	if testing.Short() {
		t.Skip("searches 8,000 rows many times")
	}
	for _, s := range surface.All(1) {
		x, _ := s.Draw(rand.New(rand.NewPCG(1, 2)), 8000)
		wantDim(t, s.Name, x, s.Dim, s.Dim)
		wantDim(t, s.Name+", standardised", withUnitDeviations(x), s.Dim, s.Dim)
	}
}

func TestEstimateDimOnAwkwardData(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	sheet, _ := surface.All(1)[0].Draw(rng, 400)
	at := func(i, j int) float64 { return float64(sheet.At(i%sheet.Rows, j%sheet.Cols)) }
	noise := func(int, int) float64 { return rng.NormFloat64() }
	wantDim(t, "tiny", tabulate(400, 20, func(i, j int) float64 { return 1e-30 * at(i, j) }), 2, 2)
	wantDim(t, "huge", tabulate(400, 20, func(i, j int) float64 { return 1e30 * at(i, j) }), 2, 2)
	wantDim(t, "repeated", tabulate(12000, 20, at), 2, 2)
	wantDim(t, "offset, with constant columns", tabulate(400, 30, func(i, j int) float64 { return 1e4 + at(i, j)*float64(1-j/20) }), 2, 2)
	wantDim(t, "all alike", mat.New(50, 4), 1, 1)
	wantDim(t, "one column", tabulate(50, 1, noise), 1, 1)
	wantDim(t, "equidistant", tabulate(6, 6, func(i, j int) float64 { return float64(min(1, i^j)) }), 1, 5)
	wantDim(t, "grid", tabulate(400, 3, func(i, j int) float64 { return float64([]int{i % 20, i / 20, 0}[j]) }), 2, 2)
	wantDim(t, "no manifold", tabulate(500, 5, noise), 5, 5)
	wantDim(t, "clusters", tabulate(600, 6, func(i, j int) float64 { return noise(i, j) + 100*float64(i%6*j) }), 5, 6)
	for rows := 1; rows < 20; rows += 1 + rows/4 {
		wantDim(t, "few rows", tabulate(rows, 30, noise), 1, max(1, rows-1))
	}
}

func TestEstimateDimOnDigits(t *testing.T) {
	if testing.Short() {
		t.Skip("reads whole data sets")
	}
	for path, label := range map[string]string{"usps/train.csv.gz": "label", "mnist/t10k-images-idx3-ubyte.gz": ""} {
		data, err := dataset.Open(sharedtest.Path(t, path), dataset.Options{Label: label})
		if err != nil {
			t.Fatal(err)
		}
		wantDim(t, path, data.X, 8, 15)
	}
}

func TestEstimateDimRefusesBadInput(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, c := range map[error]struct {
		ctx     context.Context
		x       mat.Matrix
		workers int
	}{
		ErrShape:         {t.Context(), mat.New(0, 3), 0},
		ErrValue:         {t.Context(), mat.RowVector([]float32{1, float32(math.Inf(1))}), 0},
		ErrConfig:        {t.Context(), mat.New(3, 3), -1},
		context.Canceled: {cancelled, tabulate(30, 3, func(i, j int) float64 { return float64(i * j) }), 0},
	} {
		if _, err := EstimateDim(c.ctx, c.x, c.workers); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
