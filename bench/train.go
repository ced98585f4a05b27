package main

import (
	"cmp"
	"fmt"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// objectives gives the terms of each. All others are off, so that a change of defaults cannot change the work.
var objectives = map[string]ae.Config{
	"cae":  {Kind: ae.Contractive, Contraction: 0.3},
	"dae":  {Kind: ae.Denoising, Noise: ae.Masking, NoiseLevel: 0.3},
	"caeh": {Kind: ae.HigherOrder, Contraction: 0.3, Smoothness: 1, SmoothnessNoise: 0.3},
	"mae":  {Kind: ae.Manifold, Dim: 15, Rank: 5, Isometry: 20, Estimator: ae.Probe},
}

const learningRate = 0.002

// tiedSigmoid returns the settings for one of the objectives on the network that the peers build.
func tiedSigmoid(objective string, batch int, hidden ...int) ae.Config {
	c := objectives[objective]
	for _, term := range []*float64{&c.NoiseLevel, &c.CodeNoise, &c.Contraction, &c.Smoothness, &c.Rank, &c.Isometry, &c.Orientation, &c.WeightDecay} {
		*term = cmp.Or(*term, ae.Off)
	}
	c.Hidden, c.Weights, c.Loss = hidden, ae.Tied, ae.CrossEntropy
	c.Activation, c.Code, c.Output = ae.Sigmoid, ae.Sigmoid, ae.Sigmoid
	c.Optimizer, c.Rate, c.Batch = ae.Adam, learningRate, batch
	return c
}

// A layer is the size of a training step.
type layer struct{ inputs, units, batch int }

// batches is how many a training line goes round. At MNIST's width they overflow the L2 cache.
const batches = 32

func training(objective string, l layer, data source, target float64) line {
	name := fmt.Sprintf("train/%s/%d-%d/batch%d/%s", objective, l.inputs, l.units, l.batch, data)
	return line{name: name, measure: func(r run) (row, error) {
		x, err := data.rows(batches*l.batch, l.inputs)
		if err != nil {
			return row{}, err
		}
		trainer, err := ae.NewTrainer(x, tiedSigmoid(objective, l.batch, l.units))
		if err != nil {
			return row{}, err
		}
		model, loss, err := startingPoint(trainer, x)
		if err != nil {
			return row{}, err
		}
		next := cycle(x, l.batch)
		return r.hold(contest{
			ours:   func() error { _, err := trainer.Step(next()); return err },
			peer:   script{module: "train", args: args{"model": model, "config": model.Config(), "x": x, "use_compiler": !r.quick}},
			unit:   rowsPerSecond(l.batch),
			target: target,
			check:  loss, tolerance: 5e-3, // each side draws its own noise
		})
	}}
}

// startingPoint trains for one pass, which makes every term of the objective
// count. It returns the model that both sides go on from, and its mean loss.
func startingPoint(trainer *ae.Trainer, x mat.Matrix) (*ae.Model, float64, error) {
	_, passErr := trainer.Step(x)
	model, snapshotErr := trainer.Snapshot()
	freezeErr := trainer.SetRate(1e-30) // too small to move any weight
	loss, lossErr := trainer.Step(x)
	return model, loss, cmp.Or(passErr, snapshotErr, freezeErr, lossErr, trainer.SetRate(learningRate))
}
