package main

import (
	"compress/gzip"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/pangolin-ml/pangolin/io/idx"
	"github.com/pangolin-ml/pangolin/mat"
)

// A source supplies rows with values in [0, 1]. Four fifths of MNIST's values
// are zero, which a kernel may skip, so the large lines run on dense rows too.
type source string

const (
	mnist source = "mnist"
	dense source = "dense"
)

func (s source) rows(rows, cols int) (mat.Matrix, error) {
	if s == mnist {
		return mnistRows(rows, cols)
	}
	return randomRows(rows, cols), nil
}

var random = rand.New(rand.NewPCG(1, 2))

func randomRows(rows, cols int) mat.Matrix {
	m := mat.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = random.Float32()
	}
	return m
}

func mnistPath() (string, error) {
	dir := os.Getenv("PANGOLIN_DATA")
	if dir == "" {
		return "", notRun("PANGOLIN_DATA is unset")
	}
	return filepath.Abs(filepath.Join(dir, "mnist", "train-images-idx3-ubyte.gz"))
}

// mnistRows returns the first cols pixels of the first training images.
func mnistRows(rows, cols int) (mat.Matrix, error) {
	path, err := mnistPath()
	if err != nil {
		return mat.Matrix{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return mat.Matrix{}, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return mat.Matrix{}, err
	}
	reader, err := idx.NewReader(unzipped)
	if err != nil {
		return mat.Matrix{}, err
	}
	images := mat.New(rows, 28*28)
	if _, err := reader.ReadFloat32s(images.Data); err != nil {
		return mat.Matrix{}, err
	}
	for i := range images.Data {
		images.Data[i] /= 255
	}
	return images.View(0, 0, rows, cols).Clone(), nil
}

// cycle returns a function that hands out x's rows, size at a time, round and round.
func cycle(x mat.Matrix, size int) func() mat.Matrix {
	next := 0
	return func() mat.Matrix {
		if next+size > x.Rows {
			next = 0
		}
		next += size
		return mat.Of(size, x.Cols, x.Data[(next-size)*x.Cols:next*x.Cols])
	}
}

func wideChecksum(values []float64) float64 {
	narrowed := mat.New(1, len(values))
	for i, v := range values {
		narrowed.Data[i] = float32(v)
	}
	return checksum(narrowed)
}

// checksum sums the squares of m's values, weighted so that their order matters.
func checksum(m mat.Matrix) float64 {
	sum := 0.0
	for i, v := range m.Data {
		sum += float64(v) * float64(v) * float64(1+i%7)
	}
	return sum
}

// totalVariance sums the columns' variances. It is the check for rows that are drawn at random.
func totalVariance(m mat.Matrix) (total float64) {
	for j := range m.Cols {
		var mean, square float64
		for i := range m.Rows {
			v := float64(m.At(i, j))
			mean, square = mean+v/float64(m.Rows), square+v*v/float64(m.Rows)
		}
		total += square - mean*mean
	}
	return total
}
