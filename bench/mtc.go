package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path/filepath"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/mtc"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

func classifierLines() []line {
	return []line{
		fineTuning(784, 1200, 256, ae.BFloat16),
		fineTuning(784, 1200, 256, ae.Float32),
		fineTuning(509, 421, 113, ae.BFloat16),
		classifying(784, 1200, 1),
		classifying(509, 421, 4096),
	}
}

// classifierConfig is the default recipe, with its lengths as they are chosen for MNIST.
func classifierConfig(width, batch int) mtc.Config {
	return mtc.Config{Hidden: []int{width, width / 2}, Pretraining: 1, Dim: 12, TangentStep: 2.3, AdversarialStep: 1.3, Rate: learningRate, Batch: batch}
}

// digitsOf returns the labels of MNIST's first rows. Made-up ones would leave units dead, which our products skip.
func digitsOf(rows int) ([]int, error) {
	path, err := mnistPath()
	if err != nil {
		return nil, err
	}
	names, err := dataset.OpenLabels(filepath.Join(filepath.Dir(path), "train-labels-idx1-ubyte.gz"))
	if err != nil {
		return nil, err
	}
	labels := make([]int, rows)
	for i := range labels {
		labels[i] = int(names[i%len(names)][0] - '0')
	}
	return labels, nil
}

func labelledMNIST(rows, cols int) (mat.Matrix, []int, error) {
	x, rowsErr := mnistRows(rows, cols)
	labels, labelsErr := digitsOf(rows)
	return x, labels, cmp.Or(rowsErr, labelsErr)
}

// fineTuning times a step of the default recipe. Against bf16, the peer may use any precision.
func fineTuning(inputs, width, batch int, precision ae.Precision) line {
	name := fmt.Sprintf("train/mtc-%v/%d-%d-%d/batch%d/%s", precision, inputs, width, width/2, batch, mnist)
	return line{name: name, measure: func(r run) (row, error) {
		if precision.Available() != precision {
			return row{}, notRun("this processor has no bf16 products")
		}
		x, labels, err := labelledMNIST(32*batch, inputs)
		if err != nil {
			return row{}, err
		}
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		c := classifierConfig(width, batch)
		c.Precision, c.Epochs = precision, 20

		// The loss that Fit reports for one batch, after some steps on it, checks the peer's recipe.
		few := x.Slice(0, batch)
		model, err := mtc.Fit(ctx, few, labels[:batch], c)
		if err != nil {
			return row{}, err
		}
		source, err := tangentdist.Fit(ctx, few, nil, tangentdist.Config{Dim: c.Dim, Sides: tangentdist.Query})
		if err != nil {
			return row{}, err
		}
		tangents := mat.New(batch*c.Dim, inputs)
		if err := source.TangentsBatch(ctx, tangents, mat.New(batch, c.Dim), few); err != nil {
			return row{}, err
		}

		// Our side is a long Fit on all the rows, which takes one step at each call.
		step, stop := iter.Pull(func(yield func(error) bool) {
			c.Epochs, c.Progress = 1000, func(p mtc.Progress) {
				if p.Stage == p.Stages && !yield(nil) {
					cancel()
				}
			}
			if _, err := mtc.Fit(ctx, x, labels, c); ctx.Err() == nil {
				yield(fmt.Errorf("training has ended: %v", err))
			}
		})
		defer stop()
		ours := func() error { err, _ := step(); return err }
		if err := ours(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours: ours, unit: rowsPerSecond(batch), target: 2,
			peer: script{module: "mtc", family: fmt.Sprint("mtc", precision), args: args{
				"model": model, "config": model.Config(), "x": few, "labels": labels[:batch], "tangents": tangents,
				"use_compiler": !r.quick, "any_precision": precision == ae.BFloat16,
			}},
			check: model.History()[19].HeldOut, tolerance: 0.05, // each side draws its own steps
		})
	}}
}

func classifying(inputs, width, batch int) line {
	return line{name: fmt.Sprintf("classify/mtc/%d-%d-%d/batch%d/%s", inputs, width, width/2, batch, mnist), measure: func(r run) (row, error) {
		x, labels, err := labelledMNIST(4096, inputs)
		if err != nil {
			return row{}, err
		}
		ctx := context.Background()
		model, err := mtc.Fit(ctx, x, labels, mtc.Config{Hidden: []int{width, width / 2}, Pretraining: 2, Epochs: 2, TangentStep: mtc.Off, AdversarialStep: mtc.Off})
		if err != nil {
			return row{}, err
		}
		x = x.Slice(0, queryRows(batch))
		p, classes := mat.New(batch, model.Classes()), make([]int, batch)
		ours := inBatches(x, batch,
			func(row []float32) error { _, err := model.Classify(p.Data, row); return err },
			func(rows mat.Matrix) error { return model.ClassifyBatch(ctx, classes, p, rows) })
		if err := ours(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours: ours, unit: microsecondsEach(x.Rows), target: 1,
			peer:  script{module: "query", args: args{"query": "classify", "model": model, "x": x, "batch": batch}},
			check: checksum(p), tolerance: 1e-4,
		})
	}}
}
