package ae_test

import (
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// warmUpSteps is how long the rate takes to reach its setting.
const warmUpSteps = 20

// Package nn checks each term alone. This checks that settings reach the right
// terms, at the right weights, and that the terms add up.
func TestStepFollowsTheWholeObjective(t *testing.T) {
	manifold := func(hidden ...int) ae.Config {
		return ae.Config{
			Kind: ae.Manifold, Hidden: hidden, Dim: 2, Rank: 0.3, Isometry: 0.7, Estimator: ae.Exact,
			NoiseLevel: ae.Off, CodeNoise: ae.Off, Orientation: ae.Off, Smoothness: ae.Off,
		}
	}
	combined := manifold(4, 3)
	combined.Contraction, combined.WeightDecay, combined.Weights = 0.2, 0.1, ae.Tied
	numbers, pixels := table(5, 4), images(3, 64)
	for name, test := range map[string]struct {
		x mat.Matrix
		c ae.Config
	}{
		"plain":                {numbers, ae.Config{Hidden: []int{2}}},
		"over-complete":        {numbers, ae.Config{Hidden: []int{7}, Activation: ae.Softplus, WeightDecay: 0.3}},
		"deep and tied":        {numbers, ae.Config{Hidden: []int{5, 3, 2}, Weights: ae.Tied, Code: ae.Linear}},
		"relu":                 {numbers, ae.Config{Hidden: []int{6}, Activation: ae.ReLU, Output: ae.Tanh}},
		"cross-entropy":        {pixels, ae.Config{Hidden: []int{2}}},
		"squared, on sigmoids": {pixels, ae.Config{Hidden: []int{2}, Loss: ae.SquaredError}},
		"contractive":          {numbers, ae.Config{Kind: ae.Contractive, Hidden: []int{6}}},
		"deep contractive":     {numbers, ae.Config{Kind: ae.Contractive, Hidden: []int{5, 3}, Estimator: ae.Exact}},
		"manifold":             {numbers, manifold(5)},
		"deep manifold":        {numbers, manifold(5, 3)},
		"combined":             {numbers, combined},
	} {
		t.Run(name, func(t *testing.T) {
			const rate = 0.02
			test.c.Optimizer, test.c.Momentum, test.c.Rate = ae.SGD, ae.Off, rate
			trainer := newTrainer(t, test.x, test.c)
			takeSteps(t, trainer, test.x, warmUpSteps)
			before := referenceOf(t, snapshot(t, trainer))
			wantNear(t, "the loss", takeSteps(t, trainer, test.x, 1), before.loss(test.x), 1e-5)

			moves, gradient := before.values(), before.gradient(test.x)
			for i, after := range referenceOf(t, snapshot(t, trainer)).values() {
				moves[i] = (moves[i] - after) / rate
			}
			if share := math.Sqrt(squaredDistance(moves, gradient) / squaredNorm(gradient)); !(share < 1e-3) {
				t.Errorf("the step is off the gradient by %.2g of its length", share)
			}
		})
	}
}

// meanFrozenLoss trains a little, and then returns the model and its mean loss over many draws of the noise.
func meanFrozenLoss(t *testing.T, x mat.Matrix, c ae.Config) (*reference, float64) {
	trainer := newTrainer(t, x, c)
	takeSteps(t, trainer, x, 60)
	must(t, trainer.SetRate(1e-30))
	return referenceOf(t, snapshot(t, trainer)), takeSteps(t, trainer, x, 300)
}

// Through a linear network A, noise of mean μ and variance v has the expected
// loss ‖r(μ) − x‖² + Σ vⱼ‖Aⱼ‖².
func TestNoiseHasItsExpectedLoss(t *testing.T) {
	const level, cols = 0.4, 3
	rng := seeded()
	x := matrixOf(64, cols, func(_, j int) float64 { return float64(j) + rng.ExpFloat64() })
	low, high := slices.Repeat([]float64{math.Inf(1)}, cols), make([]float64, cols)
	for i, v := range widen(x.Data) {
		low[i%cols], high[i%cols] = min(low[i%cols], v), max(high[i%cols], v)
	}
	for noise, moments := range map[ae.Noise]func(v float64, j int) (mean, square float64){
		ae.Masking:  func(v float64, _ int) (_, _ float64) { return (1 - level) * v, (1 - level) * v * v },
		ae.Gaussian: func(v float64, _ int) (_, _ float64) { return v, v*v + level*level },
		ae.SaltAndPepper: func(v float64, j int) (_, _ float64) {
			return (1-level)*v + level*(low[j]+high[j])/2, (1-level)*v*v + level*(low[j]*low[j]+high[j]*high[j])/2
		},
	} {
		r, got := meanFrozenLoss(t, x, ae.Config{Hidden: []int{cols}, Activation: ae.Linear, Noise: noise, NoiseLevel: level})
		a, want := slices.Concat(r.encoder, r.decoder).jacobian(low), 0.0
		for i := range x.Rows {
			row, means := widen(x.Row(i)), make([]float64, cols)
			for j, v := range row {
				mean, square := moments(v, j)
				means[j] = mean
				want += (square - mean*mean) * squaredNorm(a[j])
			}
			want += squaredDistance(r.reconstruct(means), row)
		}
		wantNear(t, "the loss under "+noise.String(), got, want/float64(x.Rows), 0.02)
	}

	r, got := meanFrozenLoss(t, x, ae.Config{Hidden: []int{cols}, Activation: ae.Linear, CodeNoise: level})
	wantNear(t, "the loss under code noise", got, r.loss(x)+level*level*squaredNorm(r.decoder.jacobian(low)...), 0.02)
}

func TestSmoothnessHasItsExpectedLoss(t *testing.T) {
	const weight, deviation, draws = 30, 0.5, 50
	x, rng := table(64, 3), seeded()
	for _, hidden := range [][]int{{4}, {4, 3}} {
		r, got := meanFrozenLoss(t, x, ae.Config{Kind: ae.HigherOrder, Hidden: hidden, Smoothness: weight, SmoothnessNoise: deviation, Rate: 1e-4})
		want := 0.0
		for i := range x.Rows {
			here := slices.Concat(r.encoder.jacobian(widen(x.Row(i)))...)
			for range draws {
				near := widen(x.Row(i))
				for j := range near {
					near[j] += deviation * rng.NormFloat64()
				}
				want += weight * squaredDistance(here, slices.Concat(r.encoder.jacobian(near)...)) / float64(draws*x.Rows)
			}
		}
		wantNear(t, "the smoothness term", got-r.loss(x), want, 0.06)
	}
}
