package parzen

import (
	"context"
	"math/rand/v2"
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
