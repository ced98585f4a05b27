package main

import (
	"cmp"
	"fmt"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

func trainingLines() (all []line) {
	usual, awkward := layer{784, 1000, 128}, layer{781, 997, 125}
	for _, objective := range []string{"cae", "dae", "caeh", "mae"} {
		for _, l := range []layer{usual, awkward} {
			all = append(all, training(objective, l, mnist, ae.Float32, 2), training(objective, l, dense, ae.Float32, 2))
		}
	}
	return append(all,
		training("cae", usual, mnist, ae.BFloat16, 3),
		training("cae", usual, dense, ae.BFloat16, 3),
		training("cae", awkward, mnist, ae.BFloat16, 3),
		training("dae", usual, mnist, ae.BFloat16, 3),
		training("dae", usual, dense, ae.BFloat16, 3),
		training("cae", usual, mnist, ae.Float32, 1).on(oneCore),
		training("cae", usual, mnist, ae.Float32, 1).on(avx2),
		training("cae", layer{784, 1000, 16}, mnist, ae.Float32, 1),
		training("cae", layer{784, 1000, 1280}, mnist, ae.Float32, 1),
		training("cae", layer{784, 10_000, 128}, mnist, ae.Float32, 1),
		training("cae", layer{32, 16, 64}, dense, ae.Float32, 15),
		training("cae", layer{33, 17, 61}, dense, ae.Float32, 15))
}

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

func (l layer) String() string { return fmt.Sprintf("%d-%d/batch%d", l.inputs, l.units, l.batch) }

// A training line goes round up to 32 batches, or trainingRows. At MNIST's width they overflow the L2 cache.
const trainingRows = 4096

// A trainingStep is our side of a training line, with what a peer needs to start level.
type trainingStep struct {
	contest
	model *ae.Model
	x     mat.Matrix
}

func newTrainingStep(objective string, l layer, data source, precision ae.Precision) (s trainingStep, err error) {
	if precision.Available() != precision {
		return s, notRun("this processor has no bf16 products")
	}
	if s.x, err = data.rows(min(32, max(1, trainingRows/l.batch))*l.batch, l.inputs); err != nil {
		return s, err
	}
	config := tiedSigmoid(objective, l.batch, l.units)
	config.Precision = precision
	trainer, err := ae.NewTrainer(s.x, config)
	if err != nil {
		return s, err
	}
	next := cycle(s.x, l.batch)
	s.ours = func() error { _, err := trainer.Step(next()); return err }
	s.unit, s.tolerance = rowsPerSecond(l.batch), 5e-3 // each side draws its own noise
	s.model, s.check, err = startingPoint(trainer, s.x)
	return s, err
}

// products is the number of inputs×units products that an objective takes for a row.
var products = map[string]float64{"cae": 5, "dae": 5}

// training times a step. Against bf16, the peer may use any precision.
func training(objective string, l layer, data source, precision ae.Precision, target float64) line {
	family := "train/" + objective
	if precision == ae.BFloat16 {
		family += "-bf16"
	}
	return line{name: fmt.Sprintf("%s/%v/%s", family, l, data), measure: func(r run) (row, error) {
		s, err := newTrainingStep(objective, l, data, precision)
		if err != nil {
			return row{}, err
		}
		if data == dense && precision == ae.Float32 {
			s.flops = 2 * products[objective] * float64(l.inputs*l.units*l.batch)
		}
		// What compiling gains depends on whether products, Adam or Python take the time.
		kin := fmt.Sprint(family, l.batch > 32, l.units > 32)
		s.target, s.peer = target, script{module: "train", family: kin, args: args{
			"model": s.model, "config": s.model.Config(), "x": s.x, "use_compiler": !r.quick, "any_precision": precision == ae.BFloat16,
		}}
		return r.hold(s.contest)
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
