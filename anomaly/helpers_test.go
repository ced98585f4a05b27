package anomaly

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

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

func fit(t testing.TB, x mat.Matrix, c Config) *Detector {
	t.Helper()
	d, err := Fit(t.Context(), x, c)
	must(t, err)
	return d
}

func newResults(n, blamed int) []Result {
	results := make([]Result, n)
	for i := range results {
		results[i].Blamed = make([]Blame, blamed)
	}
	return results
}

func scoreAll(t testing.TB, d *Detector, x mat.Matrix, blamed int) []Result {
	t.Helper()
	results := newResults(x.Rows, blamed)
	must(t, d.ScoreBatch(t.Context(), results, x, nil))
	return results
}

func score(t testing.TB, d *Detector, x ...float32) Result {
	t.Helper()
	r := newResults(1, 1)[0]
	must(t, d.Score(&r, x))
	return r
}

func flagRate(t testing.TB, d *Detector, x mat.Matrix) float64 {
	t.Helper()
	flagged := 0
	for _, r := range scoreAll(t, d, x, 0) {
		if r.Anomaly {
			flagged++
		}
	}
	return float64(flagged) / float64(x.Rows)
}

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func table(rows, cols int, value func(i, j int) float64) mat.Matrix {
	x := mat.New(rows, cols)
	for i := range rows {
		for j := range cols {
			x.Set(i, j, float32(value(i, j)))
		}
	}
	return x
}

// plant returns readings of sensors that three hidden quantities drive, in units from 0.01 to 100.
func plant(seed uint64, rows, cols int) mat.Matrix {
	rng := newRand(seed)
	var a, b, c float64
	return table(rows, cols, func(_, j int) float64 {
		if j == 0 {
			a, b, c = rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
		}
		k := float64(j)
		v := math.Sin(a*math.Cos(k)+b*math.Sin(2*k)/2+k) + c*math.Cos(3*k)/3
		return (v + 0.02*rng.NormFloat64() + 5) * math.Pow(10, float64(j%5-2))
	})
}

// sensors returns a series of two noisy waves in step, and a reading that wanders slowly.
func sensors(seed uint64, rows int) mat.Matrix {
	rng, slow := newRand(seed), 0.0
	return table(rows, 3, func(i, j int) float64 {
		if j == 2 {
			slow = 0.95*slow + 0.1*rng.NormFloat64()
			return slow
		}
		return math.Sin(float64(i)/4+float64(j)) + 0.03*rng.NormFloat64()
	})
}

// identity leaves rows as they are.
func identity(width int) *Scaling {
	s := &Scaling{Centre: make([]float64, width)}
	for range width {
		s.Unit = append(s.Unit, 1)
	}
	return s
}

func deviation(x mat.Matrix, j int) float64 {
	var sum, squares float64
	for i := range x.Rows {
		v := float64(x.At(i, j))
		sum, squares = sum+v, squares+v*v
	}
	n := float64(x.Rows)
	return math.Sqrt(squares/n - sum*sum/n/n)
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs thousands of rows")
	}
}
