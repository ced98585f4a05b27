package energy

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// tilted returns Gaussian rows with the mean (5, −3) and the covariance [4 1.6; 1.6 1].
func tilted(rows int) mat.Matrix {
	z := gaussian(seeded(), rows, 2)
	return matrixOf(rows, 2, func(i, j int) float64 {
		return []float64{5, -3}[j] + dot([][]float64{{2, 0}, {0.8, 0.6}}[j], widen(z.Row(i)))
	})
}

func TestScoreMatchingRecoversAGaussian(t *testing.T) {
	skipIfShort(t)
	x := tilted(20000)
	for name, c := range map[string]Config{
		"exact":     {Method: ScoreMatching, Epochs: 20},
		"probed":    {Method: ScoreMatching, Hidden: []int{16, 16}, Epochs: 20},
		"denoising": {Method: Denoising, Hidden: []int{32}, Sigma: 1, Epochs: 20},
	} {
		t.Run(name, func(t *testing.T) {
			m := fit(t, x, c)
			wantMean, want := []float64{5, -3}, []float64{4, 1.6, 1.6, 1}
			want = combine(1, want, c.Sigma*c.Sigma, []float64{1, 0, 0, 1})
			mean, covariance := momentsOnGrid(t, m, 14)
			t.Logf("mean %.3f, covariance %.3f", mean, covariance)
			wantNear(t, "the mean's error", distance(mean, wantMean), 0, 0.1)
			for i := range want {
				wantNear(t, "a covariance", covariance[i], want[i], 0.06*want[i])
			}
		})
	}
}

func TestScaleAndOffsetDoNotMatter(t *testing.T) {
	x := curve(seeded(), 64, 4)
	for _, method := range methods {
		c := Config{Method: method, Hidden: []int{6}, Epochs: 2}
		usual := fit(t, x, c)
		want := energiesOf(t, usual, x)
		for _, change := range [][2]float64{{1e-12, 0}, {1e-3, 0}, {1e15, 0}, {20, 2000}} {
			y := affine(x, change[0], change[1])
			m := fit(t, y, c)
			wantNear(t, "the curvature", m.Curvature()*change[0]*change[0], usual.Curvature(), 1e-3*usual.Curvature())
			wantNear(t, fmt.Sprint("the change in energies, with ", method, change), distance(energiesOf(t, m, y), want), 0, 1e-3*math.Sqrt(dot(want, want)))
		}
	}
}

func TestWorkersDoNotChangeTheBits(t *testing.T) {
	skipIfShort(t)
	x := curve(seeded(), 300, 30)
	for _, method := range methods {
		// Threads start only on work of about this size.
		c := Config{Method: method, Hidden: []int{200, 70}, Batch: 100, Epochs: 1, Workers: 1}
		if method == ScoreMatching {
			c.Hidden = []int{500}
		}
		want := marshal(t, fit(t, x, c))
		if c.Workers = 3; !bytes.Equal(marshal(t, fit(t, x, c)), want) {
			t.Errorf("%v gives another model on three workers", method)
		}
		if c.Seed = 1; slices.Equal(energiesOf(t, fit(t, x, c), x), energiesOf(t, load(t, want), x)) {
			t.Errorf("%v ignores its seed", method)
		}
	}
}

func TestAutoLeavesTheBiasOffWhereRowsFillTheirSpace(t *testing.T) {
	skipIfShort(t)
	c := Config{Hidden: []int{8}, Epochs: 1}
	if got := fit(t, gaussian(seeded(), 1000, 4), c).Config(); got.Method != Denoising || got.biased() {
		t.Errorf("a Gaussian gets %+v", got)
	}
	if got := fit(t, gaussian(seeded(), 100, 60), c).Config(); got.Method != Denoising || got.Sigma < 1 {
		t.Errorf("rows that are far apart get %+v", got)
	}
	if got := fit(t, curve(seeded(), 1000, 4), c).Config(); got.Method != Manifold || got.Dim != 1 || !got.biased() {
		t.Errorf("a curve gets %+v", got)
	}
}

func TestAwkwardDataGivesFiniteResults(t *testing.T) {
	rng := seeded()
	for name, x := range map[string]mat.Matrix{
		"one row":           gaussian(rng, 1, 3),
		"two rows":          gaussian(rng, 2, 3),
		"one column":        gaussian(rng, 33, 1),
		"wider than long":   gaussian(rng, 5, 40),
		"all alike":         matrixOf(20, 2, func(_, j int) float64 { return 7 }),
		"repeated rows":     matrixOf(30, 2, func(i, j int) float64 { return float64(i % 3 * j) }),
		"one wild value":    matrixOf(40, 2, func(i, j int) float64 { return float64(i) + 1e30*float64(i/39) }),
		"a constant column": matrixOf(40, 2, func(i, j int) float64 { return float64(i * j) }),
	} {
		for _, method := range append(methods, Auto) {
			t.Run(fmt.Sprint(name, " ", method), func(t *testing.T) {
				c := Config{Method: method, Epochs: 2}
				if testing.Short() {
					c.Hidden = []int{3}
				}
				m := load(t, marshal(t, fit(t, x, c)))
				energiesOf(t, m, x)
				must(t, m.Tangents(mat.New(m.Dim(), x.Cols), make([]float32, m.Dim()), x.Row(0)))
				must(t, m.Sample(t.Context(), mat.New(2, x.Cols), mat.Matrix{}, SampleConfig{Moves: 2}))
			})
		}
	}
}

func TestFitRefusesBadSettingsAndData(t *testing.T) {
	x := curve(seeded(), 40, 3)
	for _, test := range []struct {
		config Config
		naming string
	}{
		{Config{Method: 9}, "method"},
		{Config{Sigma: Off}, "Sigma"},
		{Config{Sigma: math.NaN()}, "Sigma"},
		{Config{Sigma: 1e-9}, "Sigma"},
		{Config{Rank: -2}, "Rank"},
		{Config{Projection: math.Inf(1)}, "Projection"},
		{Config{Rate: -1}, "Rate"},
		{Config{Dim: 4}, "Dim"},
		{Config{Dim: math.MaxInt}, "Dim"},
		{Config{Dim: 2, Hidden: []int{1}}, "Dim"},
		{Config{Hidden: []int{4, 0}}, "Hidden"},
		{Config{Hidden: []int{1 << 30}}, "Hidden"},
		{Config{Hidden: slices.Repeat([]int{maxUnits}, check.MaxLayers)}, "weights"},
		{Config{Batch: -1}, "Batch"},
		{Config{Epochs: -1}, "Epochs"},
		{Config{Workers: -1}, "Workers"},
	} {
		_, err := Fit(t.Context(), x, test.config)
		wantError(t, err, ErrConfig, test.naming)
	}
	for _, method := range methods {
		_, err := Fit(t.Context(), x, Config{Method: method, Hidden: []int{4, 4}, Rate: 1e6, Epochs: 5})
		wantError(t, err, ErrDiverged, "rate")
	}
	_, err := Fit(t.Context(), mat.New(0, 3), Config{})
	wantError(t, err, ErrShape, "0 rows")
	_, err = Fit(t.Context(), affine(x, 1e-40, 0), Config{})
	wantError(t, err, ErrValue, "scale the data")
	x.Set(7, 1, float32(math.Inf(1)))
	_, err = Fit(t.Context(), x, Config{})
	wantError(t, err, ErrValue, "row 7, column 1")
}

func TestProgressAndCancellation(t *testing.T) {
	x := curve(rand.New(rand.NewPCG(3, 4)), 48, 3)
	var reports []Progress
	c := Config{Hidden: []int{4}, Batch: 16, Epochs: 2, Progress: func(p Progress) { reports = append(reports, p) }}
	m := fit(t, x, c)
	if last := reports[len(reports)-1]; len(reports) != 6 || last.Rows != 96 || last.TotalRows != 96 || len(m.History()) != 2 {
		t.Errorf("%d reports end with %+v, and the history is %v", len(reports), last, m.History())
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	steps := 0
	c.Progress = func(Progress) { steps++; cancel() }
	_, err := Fit(ctx, x, c)
	if wantError(t, err, context.Canceled, ""); steps != 1 {
		t.Errorf("it took %d steps, and was cancelled after the first", steps)
	}
}

func TestBFloat16IsUsedUnlessDifferencesWouldDrown(t *testing.T) {
	x := curve(seeded(), 32, 3)
	for method, want := range map[Method]Precision{Denoising: BFloat16.Available(), Manifold: Float32, ScoreMatching: Float32} {
		c := Config{Method: method, Hidden: []int{32, 32}, Dim: 1, Epochs: 1}
		plain := fit(t, x, c).History()[0].Loss
		c.Precision = BFloat16
		m := fit(t, x, c)
		if got, loss := m.Config().Precision, m.History()[0].Loss; got != want || (loss == plain) != (want == Float32) {
			t.Errorf("%v trains in %v to the loss %v, and in float32 to %v", method, got, loss, plain)
		}
		wantNear(t, "the loss", m.History()[0].Loss, plain, 0.02*math.Abs(plain))
	}
}

func TestAHeldOutOutlierDoesNotKeepAnEarlyEpoch(t *testing.T) {
	skipIfShort(t)
	const rows = 300
	x := ring(rows, 0)
	heldOut := rand.New(rand.NewPCG(0, 0)).Perm(rows)[0]
	x.Set(heldOut, 0, 15)
	m := fit(t, x, Config{Method: Denoising, Hidden: []int{32, 32}, Sigma: 0.1})
	energies := energiesOf(t, m, ring(50, 0.5))
	wantNear(t, "the range of energies around the ring", slices.Max(energies)-slices.Min(energies), 0, 3)
	if centre := energiesOf(t, m, mat.New(1, 2))[0]; centre < slices.Max(energies)+5 {
		t.Errorf("the energy is %v at the centre, and up to %v on the ring", centre, slices.Max(energies))
	}
}
