package parzen

import (
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// referenceLoss is the mean negative log-density of some offsets, under the Gaussian of an output.
func referenceLoss(output []float64, offsets mat.Matrix, unit, floor float64) (loss float64) {
	cols, last := offsets.Cols, len(output)-1
	n := newNormal(1, output[:cols], floor+math.Exp(output[last]), slices.Collect(slices.Chunk(output[cols:last], cols)))
	for j := range offsets.Rows {
		loss -= n.logDensity(scaledGap(offsets.Row(j), make([]float64, cols), 1/unit)) / float64(offsets.Rows)
	}
	return loss - float64(cols)*math.Log(2*math.Pi)/2
}

func TestNonLocalGradientMatchesFiniteDifferences(t *testing.T) {
	const unit, floor, step = 0.7, 0.2, 1e-5
	for _, c := range []struct{ cols, dim, k, nearest int }{{1, 1, 1, 1}, {2, 1, 4, 4}, {3, 3, 2, 1}, {17, 5, 7, 3}} {
		offsets, output := sheet(seeded(1), c.k, c.cols, 0.3), sheet(seeded(2), 1, (1+c.dim)*c.cols+1, 0.5).Data
		var l neighborLoss
		gradient, wide := make([]float32, len(output)), widen(output)
		mat.Copy(l.prepare(c.dim, c.k, c.cols), offsets)
		wantNear(t, "the loss", l.run(gradient, output, unit, floor, c.nearest), referenceLoss(wide, offsets, unit, floor), 1e-3)
		for i, got := range gradient {
			used := offsets
			if i < c.cols {
				used = offsets.Slice(0, c.nearest)
			}
			up, down := slices.Clone(wide), slices.Clone(wide)
			up[i], down[i] = up[i]+step, down[i]-step
			want := (referenceLoss(up, used, unit, floor) - referenceLoss(down, used, unit, floor)) / (2 * step)
			wantNear(t, "the gradient", float64(got), want, 2e-4*(1+math.Abs(want)))
		}
	}
}

// The model's Gaussians, found by SVD, must be those whose likelihood the network was trained on.
func TestNonLocalGaussiansAreTheNetworks(t *testing.T) {
	x, c := sheet(seeded(1), 20, 5, 0.05), Config{Estimator: NonLocal, Sigma: 0.1, K: 4, Dim: 2}.withNetwork(20)
	_, neighbors, err := joinClasses(background, []table{{rows: x}}, c)
	s := must(newShaper(x, must(neighbors, err), c, seeded(2)))
	defer s.graph.Release()
	for step := range 20 {
		must(s.Step([]int{step, 0, 1}, 1))
	}
	s.jitter = 0
	g := must(s.gaussians(background))
	m := must(newModel(background, c, g.slice(0, 20, slices.Repeat([]float64{1}, 20)), x))
	for i, n := range referenceOf(m) {
		want := -5 * math.Log(s.unit*math.Sqrt(2*math.Pi))
		for _, neighbor := range s.neighbors[i] {
			want -= n.logDensity(widen(x.Row(neighbor.ID))) / 4
		}
		wantNear(t, "the loss", s.Evaluate([]int{i}, 0), want, 1e-3)
	}
}

func TestWildRateIsReported(t *testing.T) {
	c := everyKind(0.1)["non-local"]
	c.Rate = 1e6
	_, err := Fit(background, sheet(seeded(1), 40, 3, 0.05), c)
	wantError(t, err, ErrDiverged, "rate")
}
