package main

import (
	"fmt"
	"path/filepath"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// A corpus is a set of rows to search, with queries like them.
type corpus struct {
	name string
	load func() (rows, queries mat.Matrix, err error)
}

// mnistCorpus searches training images for test images.
func mnistCorpus(rows, cols, queries int) corpus {
	return corpus{fmt.Sprintf("%dx%d/mnist", rows, cols), func() (x, q mat.Matrix, err error) {
		if x, err = mnistRows(rows, cols); err != nil {
			return x, q, err
		}
		path, _ := mnistPath() // mnistRows has checked it
		test, err := dataset.Open(filepath.Join(filepath.Dir(path), "t10k-images-idx3-ubyte.gz"), dataset.Options{})
		if err != nil {
			return x, q, err
		}
		q = test.X.View(0, 0, queries, cols).Clone()
		for i := range q.Data {
			q.Data[i] /= 255
		}
		return x, q, nil
	}}
}

func gaussianCorpus(rows, cols, queries int) corpus {
	return corpus{fmt.Sprintf("%dx%d/gaussian", rows, cols), func() (x, q mat.Matrix, err error) {
		return gaussianAround(mat.New(1, cols), 0, rows), gaussianAround(mat.New(1, cols), 0, queries), nil
	}}
}

// clusteredCorpus has clusters so tight, for their spacing, that one byte cannot tell their rows apart.
func clusteredCorpus(rows, cols, queries int) corpus {
	const clusters, spacing = 20, 50
	return corpus{fmt.Sprintf("%dx%d/clustered", rows, cols), func() (x, q mat.Matrix, err error) {
		centres := gaussianAround(mat.New(1, cols), 0, clusters)
		return gaussianAround(centres, spacing, rows), gaussianAround(centres, spacing, queries), nil
	}}
}

// gaussianAround returns rows of unit variance, each about a scaled centre.
func gaussianAround(centres mat.Matrix, scale float32, rows int) mat.Matrix {
	x := mat.New(rows, centres.Cols)
	for i := range rows {
		for j, c := range centres.Row(random.IntN(centres.Rows)) {
			x.Row(i)[j] = scale*c + float32(random.NormFloat64())
		}
	}
	return x
}

// uspsCorpus has training images as its rows, and test images as its queries.
func uspsCorpus(rows, cols, queries int) corpus {
	return corpus{fmt.Sprintf("%dx%d/usps", rows, cols), func() (x, q mat.Matrix, err error) {
		beside, err := mnistPath()
		if err != nil {
			return x, q, err
		}
		read := func(part string, rows int) (mat.Matrix, error) {
			data, err := dataset.Open(filepath.Join(beside, "..", "..", "usps", part+".csv.gz"), dataset.Options{Label: "label"})
			if err != nil {
				return mat.Matrix{}, err
			}
			return data.X.View(0, 0, rows, cols).Clone(), nil
		}
		if x, err = read("train", rows); err == nil {
			q, err = read("test", queries)
		}
		return x, q, err
	}}
}
