package main

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

var nearest = knn.Rule{K: 1}

func uspsTangents() table {
	return table{
		name: "usps-tangents", title: "Tangent distance on USPS",
		before: `[Tangent distance](tangent-distance.md) with Simard's seven deformations, on 7,291 training and 2,007 test
images. Nothing in it is random.`,
		after: `Tuning tries one change at a time, by leave-one-out on the training rows: scaling each image to length 1, less
blur, a longer shortlist, and copies of each training image moved by a pixel. Its vote is Gaussian.`,
		columns: []column{testError, errorCount},
		rows: append(imageTangentRows(usps, "2.6% (Simard)", "2.2% (Keysers)"),
			row{"shortlist-all", "Every row ranked, K=1", "", 1, on(usps, imageTangents(tangentdist.Config{Shortlist: tangentdist.All, Rule: nearest}))}),
	}
}

func mnistTangents() table {
	return table{
		name: "mnist-tangents", title: "Tangent distance on MNIST",
		before:  "The same on 60,000 training and 10,000 test images, with tuning on the last 10,000 training rows.",
		columns: []column{testError, errorCount},
		rows:    imageTangentRows(mnist, "1.1% (LeCun 1998, at 16×16)", ""),
	}
}

// imageTangentRows measures the defaults, each side alone, and what a shortlist costs.
func imageTangentRows(data func() (split, error), published, publishedTuned string) []row {
	rows := []row{
		{"euclidean", "Euclidean, K=1", "", 1, on(data, func(ctx context.Context, _ *run, d split) (outcome, error) {
			errors, err := euclideanErrors(ctx, d.all, d.test, nearest)
			return d.test.scored(errors, ""), err
		})},
		{"rows", "`Sides: Rows`, K=1", "", 1, on(data, imageTangents(tangentdist.Config{Sides: tangentdist.Rows, Rule: nearest}))},
		{"query", "`Sides: Query`, K=1", "", 1, on(data, imageTangents(tangentdist.Config{Sides: tangentdist.Query, Rule: nearest}))},
		{"default", "Defaults: both sides, shortlist of 100", published, 1, on(data, imageTangents(tangentdist.Config{}))},
		{"tuned", "Tuned", publishedTuned, 1, on(data, tunedImageTangents)},
	}
	for _, length := range []int{1, 10, 30, 300, 1000} {
		rows = append(rows, row{
			fmt.Sprint("shortlist-", length), fmt.Sprintf("Shortlist of %d, K=1", length), "", 1,
			on(data, imageTangents(tangentdist.Config{Shortlist: length, Rule: nearest})),
		})
	}
	return rows
}

func imageTangents(c tangentdist.Config) experiment {
	return func(ctx context.Context, _ *run, d split) (_ outcome, err error) {
		if c.Source, err = d.all.deformations(0, 0); err != nil {
			return outcome{}, err
		}
		errors, chosen, err := tangentErrors(ctx, d.all, d.test, c)
		if c.K != 0 {
			return d.test.scored(errors, ""), err
		}
		return d.test.scored(errors, fmt.Sprintf("chose K=%d", chosen.K)), err
	}
}

func euclideanErrors(ctx context.Context, train, test images, rule knn.Rule) (int, error) {
	c, err := knn.FitClassifier(ctx, train.x, train.labels, knn.ClassifierConfig{Rule: rule})
	if err != nil {
		return 0, err
	}
	return test.errorsOf(ctx, c)
}

func tangentErrors(ctx context.Context, train, test images, c tangentdist.Config) (errors int, chosen tangentdist.Config, err error) {
	m, err := tangentdist.Fit(ctx, train.x, train.labels, c)
	if err != nil {
		return 0, c, err
	}
	errors, err = test.errorsOf(ctx, m)
	return errors, m.Config(), err
}

func (m images) deformations(blur, sigma float64) (*tangentdist.Image, error) {
	return tangentdist.NewImage(tangentdist.ImageConfig{Height: m.shape.Height, Width: m.shape.Width, Blur: blur, Sigma: sigma})
}
