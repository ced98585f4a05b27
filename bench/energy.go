package main

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/mat"
)

func energyLines() []line {
	return []line{
		energyTraining(energy.Manifold, 20, 96, 64, 2),
		energyTraining(energy.Manifold, 21, 97, 61, 2),
		energyTraining(energy.Denoising, 256, 256, 64, 2),
		energyTraining(energy.Denoising, 253, 251, 61, 2),
		energyValues(layer{21, 97, 1}),
		energyValues(layer{21, 97, 16}),
		energyValues(layer{21, 97, 4096}),
		energyValues(layer{253, 251, 1}),
		energyGradients(layer{253, 251, 4096}),
		energySpectra(layer{21, 97, 509}),
		energySamples(layer{21, 97, 1021}),
	}
}

// energyTraining times whole calls of Fit, with all their setting up, against the peer's bare steps.
func energyTraining(method energy.Method, inputs, units, batch int, target float64) line {
	// Finding the landmarks costs as much as a few passes, and real training takes dozens.
	const passes, steps = 12, 64
	name := fmt.Sprintf("energy/%v/%d-%d-%d-%d/batch%d/%s", method, inputs, units, units, units, batch, dense)
	return line{name: name, measure: func(r run) (row, error) {
		x, err := dense.rows(steps*batch, inputs)
		if err != nil {
			return row{}, err
		}
		config := energy.Config{Method: method, Hidden: []int{units, units, units}, Sigma: 0.2, Dim: 2, Batch: batch, Epochs: passes}
		model, loss, err := untrainedEnergy(x, config)
		if err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours: func() error { _, err := energy.Fit(context.Background(), x, config); return err },
			peer: script{module: "energy", family: "energy/" + method.String(), args: args{
				"model": model, "config": model.Config(), "rate": learningRate, "x": x, "use_compiler": !r.quick,
			}},
			peerShare: 1.0 / passes,
			unit:      rowsPerSecond(passes * x.Rows),
			target:    target,
			check:     loss, tolerance: 5e-3, // each side draws its own noise
		})
	}}
}

// untrainedEnergy returns the model that both sides start from, and its mean loss.
func untrainedEnergy(x mat.Matrix, c energy.Config) (*energy.Model, float64, error) {
	c.Rate = 1e-30 // too small to move any weight
	model, err := energy.Fit(context.Background(), x, c)
	if err != nil {
		return nil, 0, err
	}
	return model, model.History()[c.Epochs-1].Loss, nil
}
