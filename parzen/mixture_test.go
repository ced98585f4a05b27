package parzen

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestMixturePassMatchesFloat64(t *testing.T) {
	for _, cols := range []int{3, 70} {
		if cols > 3 && testing.Short() {
			continue
		}
		x, c := sheet(seeded(1), 300, cols, 0.3), Config{Estimator: Mixture, Components: 3, Dim: Full, Sigma: 0.3, Epochs: 1}
		want := referenceOf(fit(x, c)).pass(x, c.Sigma)
		c.Epochs++
		wantReference(t, "a pass", fit(x, c), want, sheet(seeded(2), 10, cols, 0.3))
	}
}

// lines draws rows about three lines, which cross the first axis 10 apart, in the ratio 1:2:3.
func lines(seed uint64, rows, cols int) mat.Matrix {
	x, rng := mat.New(rows, cols), seeded(seed)
	for i := range rows {
		line := [...]int{0, 1, 1, 2, 2, 2}[i%6]
		for j := range cols {
			x.Set(i, j, float32(0.1*rng.NormFloat64()))
		}
		x.Row(i)[0] += float32(10 * line)
		x.Row(i)[1+line] += float32(rng.NormFloat64())
	}
	return x
}

func TestMixtureRecoversItsSource(t *testing.T) {
	for _, dim := range []int{1, Full} {
		m := fit(lines(1, 1800, 6), Config{Estimator: Mixture, Components: 3, Dim: dim, Sigma: 1e-3})
		for i := range 3 {
			g := m.Gaussian(i)
			line := math.Round(float64(g.Mean[0]) / 10)
			wantNear(t, "the weight", g.Weight, (line+1)/6, 1e-3)
			wantNear(t, "the direction", math.Abs(float64(g.Directions.At(0, 1+int(line)))), 1, 1e-3)
			wantNear(t, "the spread", float64(g.Spreads[0]), 1, 0.12)
			wantNear(t, "σ", g.Sigma, 0.1, 0.015)
		}
	}
}

func TestLowRankPassesRaiseTheLikelihood(t *testing.T) {
	x, last := sheet(seeded(1), 200, 6, 0.05), math.Inf(-1)
	for epochs := 1; epochs <= 4; epochs++ {
		now := meanLogDensity(fit(x, Config{Estimator: Mixture, Components: 4, Dim: 2, Sigma: 1e-4, Epochs: epochs}), x)
		if !(now > last) {
			t.Errorf("pass %d took the likelihood from %v to %v", epochs, last, now)
		}
		last = now
	}
}

func TestMixtureWeightsCountAsRepeats(t *testing.T) {
	x := table{rows: lines(1, 90, 4), weights: make([]float64, 90)}
	var ids []int
	for i := range x.weights {
		for range 1 + i%5 {
			ids, x.weights[i] = append(ids, i), x.weights[i]+1
		}
	}
	c := Config{Estimator: Mixture, Components: 3, Dim: Full, Sigma: 0.05}
	repeated := fit(x.pick(ids).rows, c)
	c.Weights = x.weights
	wantReference(t, "weights", fit(x.rows, c), referenceOf(repeated), lines(2, 12, 4))
}

func TestMixtureTakesColumnsOfUnequalUnits(t *testing.T) {
	x, c := sheet(seeded(1), 200, 4, 0.3), Config{Estimator: Mixture, Components: 1, Dim: Full, Sigma: 1e-9}
	want := meanLogDensity(fit(x, c), x)
	for i := range x.Rows {
		x.Row(i)[0] *= 100
		x.Row(i)[2] /= 100
	}
	wantNear(t, "the likelihood", meanLogDensity(fit(x, c), x), want, 1e-3)
}

// Its centres lie close together, but its queries do not. Products would then be trusted for none of them.
func TestAMixtureOfOverlappingGaussiansIsSummedInLanes(t *testing.T) {
	rng, x := rand.New(rand.NewPCG(1, 2)), mat.New(600, 17)
	for i := range x.Data {
		if x.Data[i] = float32(rng.NormFloat64()); i%x.Cols == 0 {
			x.Data[i] /= 2
		}
	}
	m := must(Fit(background, x, Config{Estimator: Mixture, Components: 2, Dim: Full, Sigma: 0.1, Epochs: 1}))
	if _, ok := m.summer.(*directSum); !ok {
		t.Errorf("it is summed by a %T, with a slack of %v", m.summer, m.terms.typicalSlack())
	}
}
