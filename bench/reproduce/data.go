package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// images are rows of values in [0, 1], with their classes.
type images struct {
	x      mat.Matrix
	labels []int
	shape  dataset.Shape
}

func (m images) slice(lo, hi int) images { return images{m.x.Slice(lo, hi), m.labels[lo:hi], m.shape} }

// A split is a published division of a data set. Runs share its rows, and must not change them.
type split struct {
	all          images // the training rows, and then the validation rows
	train, valid images
	test         images
}

func newSplit(all, test images, validation int) split {
	n := all.x.Rows - validation
	return split{all, all.slice(0, n), all.slice(n, all.x.Rows), test}
}

var (
	mnist = sync.OnceValues(func() (split, error) {
		all, allErr := loadMNIST("train")
		test, testErr := loadMNIST("t10k")
		if err := cmp.Or(allErr, testErr); err != nil {
			return split{}, err
		}
		return newSplit(all, test, 10_000), nil
	})
	usps = sync.OnceValues(func() (split, error) {
		train, trainErr := loadUSPS("train")
		valid, validErr := loadUSPS("valid")
		test, testErr := loadUSPS("test")
		if err := cmp.Or(trainErr, validErr, testErr); err != nil {
			return split{}, err
		}
		x := mat.Of(train.x.Rows+valid.x.Rows, train.x.Cols, slices.Concat(train.x.Data, valid.x.Data))
		return newSplit(images{x, slices.Concat(train.labels, valid.labels), train.shape}, test, valid.x.Rows), nil
	})
)

type experiment func(context.Context, *run, split) (outcome, error)

// on gives an experiment a data set, which is read off the clock.
func on(load func() (split, error), e experiment) measure {
	return func(ctx context.Context, r *run) (_ outcome, err error) {
		var data split
		if r.clock.pause(func() { data, err = load() }); err != nil {
			return outcome{}, err
		}
		return e(ctx, r, data)
	}
}

// loadMNIST takes the part "train" or "t10k".
func loadMNIST(part string) (images, error) {
	data, err := open("mnist/"+part+"-images-idx3-ubyte.gz", dataset.Options{})
	if err != nil {
		return images{}, err
	}
	if data.Labels, err = dataset.OpenLabels(filepath.Join(dataDir, "mnist", part+"-labels-idx1-ubyte.gz")); err != nil {
		return images{}, err
	}
	return newImages(data, 255)
}

// loadUSPS takes the part "train", "valid" or "test".
func loadUSPS(part string) (images, error) {
	data, err := open("usps/"+part+".csv.gz", dataset.Options{Label: "label", Shape: dataset.Shape{Height: 16, Width: 16, Channels: 1}})
	if err != nil {
		return images{}, err
	}
	return newImages(data, 1)
}

// loadCIFAR takes the part "train" or "test".
func loadCIFAR(part string) (images, error) {
	data, err := open("cifar10/"+part+".npz", dataset.Options{Label: "y"})
	if err != nil {
		return images{}, err
	}
	return newImages(data, 255)
}

var dataDir = os.Getenv("PANGOLIN_DATA")

func open(name string, options dataset.Options) (*dataset.Data, error) {
	if dataDir == "" {
		return nil, errors.New("PANGOLIN_DATA is unset")
	}
	return dataset.Open(filepath.Join(dataDir, name), options)
}

func newImages(data *dataset.Data, white float32) (m images, err error) {
	m = images{data.X, make([]int, len(data.Labels)), data.Shape}
	for i := range m.x.Data {
		m.x.Data[i] /= white
	}
	for i, label := range data.Labels {
		if m.labels[i], err = strconv.Atoi(label); err != nil {
			return images{}, err
		}
	}
	return m, nil
}
