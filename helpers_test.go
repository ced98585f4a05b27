package pangolin

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// quick trains a small model that is far from converged.
var quick = Config{Method: AutoEncoder{Kind: ae.Contractive, Hidden: []int{6}, Epochs: 3}}

func read(t testing.TB, text string) *dataset.Data {
	t.Helper()
	data, err := dataset.Read(strings.NewReader(text), dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func train(t testing.TB, data *dataset.Data, c Config) *Model {
	t.Helper()
	m, err := Train(t.Context(), data, c)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError checks that err is of the given kind and mentions all the words.
func wantError(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got %v, want %v", err, kind)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not mention %q", err, word)
		}
	}
}

// near reports whether the values agree to the tolerance, which is relative above 1.
func near(got, want []float32, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(g, w float32) bool {
		return math.Abs(float64(g-w)) <= tolerance*max(1, math.Abs(float64(w)))
	})
}

// surface returns n rows that lie on a curved surface of two dimensions, in
// columns a, b, c and d, whose sizes are about the given units.
func surface(n int, units [4]float64) *dataset.Data {
	rng := rand.New(rand.NewPCG(7, 7))
	data := &dataset.Data{X: mat.New(n, 4), Columns: []string{"a", "b", "c", "d"}}
	for i := range n {
		s, u := 2*rng.Float64()-1, 2*rng.Float64()-1
		for j, v := range [...]float64{s + 3, u, s*u - 5, math.Sin(s + u)} {
			data.X.Set(i, j, float32(v*units[j]))
		}
	}
	return data
}

var mixedUnits = [4]float64{1000, 1, 0.01, 30}

// moments returns the mean and the standard deviation of column j.
func moments(data *dataset.Data, j int) (mean, deviation float64) {
	n := float64(data.X.Rows)
	for i := range data.X.Rows {
		mean += data.At(i, j) / n
	}
	for i := range data.X.Rows {
		deviation += math.Pow(data.At(i, j)-mean, 2) / n
	}
	return mean, math.Sqrt(deviation)
}

func encode(t testing.TB, m *Model, data *dataset.Data) []float32 {
	t.Helper()
	codes := mat.New(data.X.Rows, m.CodeWidth())
	must(t, m.EncodeBatch(t.Context(), codes, data))
	return codes.Data
}

func evaluate(t testing.TB, m *Model, batches ...*dataset.Data) (e Evaluation) {
	t.Helper()
	for _, data := range batches {
		must(t, m.Evaluate(t.Context(), &e, data))
	}
	return e
}
