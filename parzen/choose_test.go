package parzen

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestClassesOfOneRowKeepSigmaNearTheirSpacing(t *testing.T) {
	c, err := FitClassifier(context.Background(), mat.Of(3, 1, []float32{0, 1, 2}), []int{0, 1, 2}, ClassifierConfig{})
	if err != nil {
		t.Fatal(err)
	}
	if sigma := c.Config().Sigma; sigma < 0.25 || sigma > 2 {
		t.Errorf("σ is %v for rows 1 apart", sigma)
	}
}

func TestOneStrayRowDoesNotSetSigma(t *testing.T) {
	rng, x := rand.New(rand.NewPCG(1, 1)), mat.New(100, 2)
	for i := range x.Data {
		x.Data[i] = float32(rng.NormFloat64())
	}
	x.Set(0, 0, 9999)
	for _, estimator := range []Estimator{Parzen, Manifold, Mixture} {
		m, err := Fit(context.Background(), x, Config{Estimator: estimator})
		if err != nil {
			t.Fatal(err)
		}
		if sigma := m.Config().Sigma; sigma > 1 {
			t.Errorf("%v: σ is %v for rows of deviation 1", estimator, sigma)
		}
	}
}

func TestClassifierLearnsRowsThatRepeat(t *testing.T) {
	x, labels := mat.New(80, 2), make([]int, 80)
	for i := range labels {
		x.Set(i, 0, float32(i&1))
		x.Set(i, 1, float32(i>>1&1))
		labels[i] = (i ^ i>>1) & 1
	}
	for _, estimator := range []Estimator{Parzen, Manifold, Mixture} {
		c, err := FitClassifier(context.Background(), x, labels, ClassifierConfig{Config: Config{Estimator: estimator}})
		if err != nil {
			t.Fatal(err)
		}
		probabilities := make([]float32, 2)
		for i, label := range labels[:4] {
			if _, err := c.Classify(probabilities, x.Row(i)); err != nil || probabilities[label] < 0.9 {
				t.Errorf("%v: row %v of class %d has the probabilities %v, with error %v", estimator, x.Row(i), label, probabilities, err)
			}
		}
	}
}

func TestAFlightMatchesFloat64(t *testing.T) {
	sigmas := flight{0.05, 0.06, 0.1, 0.3, 1, 20}
	for layout, move := range layouts {
		x, queries := mapped(sheet(seeded(1), 260, 5, 0.05), move), mapped(sheet(seeded(2), 67, 5, 0.1), move)
		values := must(logDensitiesAt(background, sigmas, fit(x, Config{Sigma: 1}).terms.gaussians, queries, 2))
		if refused := values == nil; refused != (layout == "far clusters") && layout != "an outlier" {
			t.Errorf("%s: its refusal is %v", layout, refused)
		}
		for i := 0; values != nil && i < len(sigmas); i++ {
			r := referenceOf(fit(x, Config{Sigma: sigmas[i]}))
			for row := 1; row < queries.Rows; row += 13 {
				wantNear(t, layout, values[row][i], r.logDensity(queries.Row(row)), roughError)
			}
		}
	}
}

// Unequal weights make the chooser try each σ on its own.
func TestFlightsAndSingleTrialsChooseAlike(t *testing.T) {
	for _, cols := range []int{2, 6, 40} {
		x, weights := sheet(seeded(1), 150, cols, 0.3), slices.Repeat([]float64{1, 1 + 1e-9}, 75)
		if got, want := fit(x, Config{}).Config().Sigma, fit(x, Config{Weights: weights}).Config().Sigma; got != want {
			t.Errorf("in %d columns σ is %v by flights, and %v by single trials", cols, got, want)
		}
	}
}
