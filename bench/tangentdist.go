package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// tangentSearch times two-sided tangent k-NN of MNIST's test images among its training images.
func tangentSearch(shortlist, k int, target float64) line {
	return line{name: fmt.Sprintf("tangent-knn/shortlist%d/%s", shortlist, mnist), measure: func(r run) (row, error) {
		const side = 28
		x, queries, err := mnistCorpus(60_000, side*side, 10_000).load()
		if err != nil {
			return row{}, err
		}
		image, err := tangentdist.NewImage(tangentdist.ImageConfig{Height: side, Width: side})
		if err != nil {
			return row{}, err
		}
		model, err := tangentdist.Fit(context.Background(), x, nil, tangentdist.Config{Source: image, Shortlist: shortlist})
		if err != nil {
			return row{}, err
		}
		var lists [][]knn.Neighbor
		search := func() (err error) {
			lists, err = model.SearchBatch(context.Background(), lists, queries, k)
			return err
		}
		if err := search(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours: search,
			peer: script{module: "tangentdist", args: args{
				"rows": x, "queries": queries, "side": side, "blur": image.Config().Blur, "sigma": image.Config().Sigma,
				"penalty": max(0, model.Config().Penalty), "shortlist": shortlist, "k": k,
			}},
			unit:   rowsPerSecond(queries.Rows),
			target: target,
			check:  distanceChecksum(lists), tolerance: 1e-4,
		})
	}}
}

// tangentMemory measures the commands that train on MNIST and classify its test images.
func tangentMemory(limitMB float64) line {
	return line{name: "memory/tangent-knn/mnist", measure: func(r run) (row, error) {
		images, err := mnistPath()
		if err != nil {
			return row{}, err
		}
		beside := func(name string) string { return filepath.Join(filepath.Dir(images), name) }
		training, trainErr := r.peakMegabytes("train", "knn", images, "-labels", beside("train-labels-idx1-ubyte.gz"), "-tangents", "image", "-o", "model")
		asking, askErr := r.peakMegabytes("classify", "model", beside("t10k-images-idx3-ubyte.gz"), "-o", "classes.csv")
		peak := max(training, asking)
		return row{
			ours:   figure(peak) + " MB",
			target: verdict(fmt.Sprintf("<%g MB", limitMB), peak < limitMB),
			notes:  []string{fmt.Sprintf("peak resident memory of the commands: %s MB to train and %s MB to classify", figure(training), figure(asking))},
		}, cmp.Or(trainErr, askErr)
	}}
}
