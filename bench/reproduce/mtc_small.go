package main

import (
	"cmp"
	"context"
	"strconv"
	"sync"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/mtc"
)

var penDigits = sync.OnceValues(func() (split, error) {
	load := func(name string) (images, error) {
		data, err := open("uci/"+name, dataset.Options{Label: "16"})
		if err != nil {
			return images{}, err
		}
		return newImages(data, 1)
	}
	all, allErr := load("pendigits.tra")
	test, testErr := load("pendigits.tes")
	if err := cmp.Or(allErr, testErr); err != nil {
		return split{}, err
	}
	return newSplit(all, test, 0), nil
})

func smallClassifiers() table {
	nearest := func(ctx context.Context, _ *run, d split) (outcome, error) {
		errors, err := euclideanErrors(ctx, d.all, d.test, knn.Rule{K: 1})
		return d.test.scored(errors, "unscaled"), err
	}
	return table{
		name: "small-classifiers", title: "Classifiers of USPS and pen digits",
		before:  "`train mtc` with no settings, on 7,291 images of 256 pixels and on 7,494 rows of 16 columns.",
		columns: []column{testError, errorCount},
		rows: []row{
			{"usps-nearest", "USPS, 1-NN", "", 1, on(usps, nearest)},
			{"usps", "USPS, mtc", "", 5, on(usps, byDefault(ae.Float32))},
			{"usps-bf16", "USPS, mtc in bf16", "", 5, on(usps, byDefault(ae.BFloat16))},
			{"pen-nearest", "Pen digits, 1-NN", "2.26%", 1, on(penDigits, nearest)},
			{"pen", "Pen digits, mtc", "", 5, on(penDigits, byDefault(ae.Float32))},
			{"pen-bf16", "Pen digits, mtc in bf16", "", 5, on(penDigits, byDefault(ae.BFloat16))},
		},
	}
}

// byDefault trains as the command does, scaling included.
func byDefault(precision ae.Precision) experiment {
	return func(ctx context.Context, r *run, d split) (outcome, error) {
		train := &dataset.Data{X: d.all.x, Shape: d.all.shape}
		for _, label := range d.all.labels {
			train.Labels = append(train.Labels, strconv.Itoa(label))
		}
		model, err := pangolin.Train(ctx, train, pangolin.Config{Method: pangolin.MTC{Config: mtc.Config{Seed: r.seed, Precision: precision}}})
		if err != nil {
			return outcome{}, err
		}
		labels, errors := make([]string, d.test.x.Rows), 0
		err = model.ClassifyBatch(ctx, labels, mat.Matrix{}, &dataset.Data{X: d.test.x})
		for i, label := range labels {
			if label != strconv.Itoa(d.test.labels[i]) {
				errors++
			}
		}
		return d.test.scored(errors, describeClassifier(model.MTC().Config())), err
	}
}
