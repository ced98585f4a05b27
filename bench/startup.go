package main

import (
	"context"
	"fmt"
	"os"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

func startUpLines() []line {
	digits := mnistCorpus(60_000, 784, 1)
	return []line{
		loadingAutoEncoder(784, 1000),
		loadingAutoEncoder(33, 17),
		digits.loadingIndex(),
		digits.building(),
		gaussianCorpus(1_000_000, 3, 1).building(),
		gaussianCorpus(20_011, 9, 0).choosingSigma(),
		uspsCorpus(6291, 256, 0).choosingSigma(),
		choosingK(9_973, 781),
	}
}

// startUp times our way to a first answer, which start returns a check of.
func (r run) startUp(start func() (float64, error), tolerance float64, peer args) (row, error) {
	check, err := start()
	if err != nil {
		return row{}, err
	}
	return r.hold(contest{
		ours:   func() error { _, err := start(); return err },
		peer:   script{module: "startup", args: peer},
		unit:   milliseconds,
		target: 1,
		check:  check, tolerance: tolerance,
	})
}

// loadingAutoEncoder times reading a model's file and encoding one row.
func loadingAutoEncoder(inputs, units int) line {
	return line{name: fmt.Sprintf("load/ae/%d-%d", inputs, units), measure: func(r run) (row, error) {
		model, x, err := trained(dense, 1, inputs, units)
		if err != nil {
			return row{}, err
		}
		content, err := model.MarshalBinary()
		if err == nil {
			err = os.WriteFile(r.path("saved"), content, 0o600)
		}
		if err != nil {
			return row{}, err
		}
		return r.startUp(func() (float64, error) {
			content, err := os.ReadFile(r.path("saved"))
			if err != nil {
				return 0, err
			}
			loaded, err := ae.Load(content)
			code := mat.New(1, units)
			if err == nil {
				err = loaded.Encode(code.Data, x.Row(0))
			}
			return checksum(code), err
		}, 1e-4, args{"work": "load-autoencoder", "path": r.path("saved"), "query": x.Slice(0, 1)})
	}}
}

// firstSearch takes the function that opens an index and returns its search.
func firstSearch(query []float32, open func() (search, error)) func() (float64, error) {
	return func() (float64, error) {
		search, err := open()
		if err != nil {
			return 0, err
		}
		found, err := search(nil, query, neighbourCount)
		return distanceChecksum([][]knn.Neighbor{found}), err
	}
}

type search func(dst []knn.Neighbor, query []float32, k int) ([]knn.Neighbor, error)

// loadingIndex times reading an index's file and one search.
func (c corpus) loadingIndex() line {
	return line{name: "load/knn/" + c.name, measure: func(r run) (row, error) {
		rows, queries, err := c.load()
		if err != nil {
			return row{}, err
		}
		model, err := pangolin.Train(context.Background(), &dataset.Data{X: rows}, pangolin.Config{Method: pangolin.KNN{SaveOnly: true}})
		if err == nil {
			err = model.Save(r.path("saved"))
		}
		if err != nil {
			return row{}, err
		}
		reload := func() (search, error) {
			loaded, err := pangolin.LoadFile(r.path("saved"))
			return loaded.Neighbors, err
		}
		return r.startUp(firstSearch(queries.Row(0), reload), 1e-4,
			args{"work": "load-index", "path": r.path("theirs"), "rows": rows, "query": queries, "k": neighbourCount})
	}}
}

// building times making an index that owns its rows, and one search.
func (c corpus) building() line {
	return line{name: "build/knn/" + c.name, measure: func(r run) (row, error) {
		rows, queries, err := c.load()
		if err != nil {
			return row{}, err
		}
		build := func() (search, error) {
			index, err := knn.Fit(context.Background(), rows, knn.Config{})
			return index.Search, err
		}
		return r.startUp(firstSearch(queries.Row(0), build), 1e-4, args{"work": "build", "rows": rows, "query": queries, "k": neighbourCount})
	}}
}

// choosingSigma times a Parzen window's fit. The sides hold out different rows, so they may end a step apart.
func (c corpus) choosingSigma() line {
	return line{name: "choose/sigma/" + c.name, measure: func(r run) (row, error) {
		rows, _, err := c.load()
		if err != nil {
			return row{}, err
		}
		return r.startUp(func() (float64, error) {
			model, err := parzen.Fit(context.Background(), rows, parzen.Config{})
			if err != nil {
				return 0, err
			}
			return model.Config().Sigma, nil
		}, 0.2, args{"work": "sigma", "rows": rows})
	}}
}

// choosingK times a classifier's fit, which tries every K up to 32 by leave-one-out.
func choosingK(count, cols int) line {
	return line{name: fmt.Sprintf("choose/k/%dx%d/%s", count, cols, mnist), measure: func(r run) (row, error) {
		rows, err := mnistRows(count, cols)
		if err != nil {
			return row{}, err
		}
		labels, err := digitsOf(count)
		if err != nil {
			return row{}, err
		}
		return r.startUp(func() (float64, error) {
			classifier, err := knn.FitClassifier(context.Background(), rows, labels, knn.ClassifierConfig{})
			if err != nil {
				return 0, err
			}
			return float64(classifier.Rule().K), nil
		}, 0, args{"work": "k", "rows": rows, "labels": labels})
	}}
}
