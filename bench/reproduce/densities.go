package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/parzen"
)

func uspsDensities() table {
	given := func(c parzen.Config) measure {
		return on(usps, func(ctx context.Context, r *run, d split) (outcome, error) { return testDensity(ctx, d, c, r.seed) })
	}
	return table{
		name: "usps-densities", title: "Densities of USPS digits",
		before: `Bayes classifiers with a [density](densities.md) for each class, trained on 6,291 rows and tested on 2,007.
The published figures are from Bengio, Larochelle and Vincent (2006). The notes give the first seed's settings.`,
		after:   "The non-local classifier does not reach its published error. At best it is level with Manifold Parzen.",
		columns: []column{testError, errorCount},
		rows: []row{
			{"parzen", "Parzen, published settings", "5.08%", 1, given(parzen.Config{Sigma: 0.8})},
			{"manifold", "Manifold Parzen, published settings", "4.08%", 1, given(parzen.Config{Estimator: parzen.Manifold, Sigma: math.Sqrt(0.1), K: 11, Dim: 11})},
			{"non-local", "Non-local, published settings", "3.64%", 5, given(parzen.Config{Estimator: parzen.NonLocal, Sigma: math.Sqrt(0.05), K: 10, Dim: 7, Hidden: 70})},
			{"non-local-tuned", "Non-local, the best of five settings on 1,000 validation rows", "", 5, on(usps, tunedDensity)},
			{"parzen-default", "Parzen, defaults", "", 1, given(parzen.Config{})},
			{"mixture-default", "Mixture, defaults", "", 1, given(parzen.Config{Estimator: parzen.Mixture})},
			{"manifold-default", "Manifold Parzen, defaults", "", 1, given(parzen.Config{Estimator: parzen.Manifold})},
			{"non-local-default", "Non-local, defaults", "", 5, given(parzen.Config{Estimator: parzen.NonLocal})},
		},
	}
}

func densityErrors(ctx context.Context, train, test images, c parzen.Config, seed uint64) (errors int, used parzen.Config, err error) {
	c.Seed = seed
	classifier, err := parzen.FitClassifier(ctx, train.x, train.labels, parzen.ClassifierConfig{Config: c})
	if err != nil {
		return 0, c, err
	}
	errors, err = test.errorsOf(ctx, classifier)
	return errors, classifier.Config(), err
}

func testDensity(ctx context.Context, d split, c parzen.Config, seed uint64) (outcome, error) {
	errors, used, err := densityErrors(ctx, d.train, d.test, c, seed)
	return d.test.scored(errors, describeDensity(used)), err
}

func describeDensity(c parzen.Config) string {
	words, names := []string{fmt.Sprintf("σ=%.3g", c.Sigma)}, []string{"k", "d", "components", "hidden", "epochs"}
	for i, v := range []int{c.K, c.Dim, c.Components, c.Hidden, c.Epochs} {
		if v != 0 {
			words = append(words, fmt.Sprintf("%s=%d", names[i], v))
		}
	}
	return strings.Join(words, ", ")
}

// tunedDensity tests the non-local settings that make the fewest errors on the validation rows, over two seeds.
func tunedDensity(ctx context.Context, r *run, d split) (outcome, error) {
	candidates := []parzen.Config{
		{K: 10, Dim: 7, Sigma: 0.22}, {K: 10, Dim: 7, Sigma: 0.32}, {K: 10, Dim: 11, Sigma: 0.22}, {K: 16, Dim: 7, Sigma: 0.22},
		{K: 10, Dim: 7, Sigma: 0.22, Hidden: 512},
	}
	for i := range candidates {
		candidates[i].Estimator = parzen.NonLocal
	}
	best, err := chooseOnce(ctx, r, "non-local-settings", func() (int, error) {
		totals := make([]int, len(candidates))
		for i, c := range candidates {
			for seed := range uint64(2) {
				errors, _, err := densityErrors(ctx, d.train, d.valid, c, seed)
				if err != nil {
					return 0, err
				}
				totals[i] += errors
			}
		}
		return slices.Index(totals, slices.Min(totals)), nil
	})
	if err != nil {
		return outcome{}, err
	}
	return testDensity(ctx, d, candidates[best], r.seed)
}
