package main

import (
	"context"
	"fmt"
	"maps"
	"math"

	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/mat"
)

// An energyQuery is a briefly trained energy of three layers, and rows to ask it about.
type energyQuery struct {
	model *energy.Model
	x     mat.Matrix
	args  args // which every peer takes
	quick bool
}

// energyLine times the contest that set returns, after one call has given it a check.
func energyLine(query string, l layer, set func(q energyQuery) (c contest, check func() float64)) line {
	name := fmt.Sprintf("energy/%s/%d-%[3]d-%[3]d-%[3]d/batch%d/%s", query, l.inputs, l.units, l.batch, dense)
	return line{name: name, measure: func(r run) (row, error) {
		const sigma = 0.2
		x := randomRows(4096, l.inputs)
		model, err := energy.Fit(context.Background(), x, energy.Config{
			Method: energy.Denoising, Hidden: []int{l.units, l.units, l.units}, Sigma: sigma, Dim: 2, Epochs: 2,
		})
		if err != nil {
			return row{}, err
		}
		spread := math.Sqrt(totalVariance(x) / float64(x.Cols))
		x = x.Slice(0, queryRows(l.batch))
		c, check := set(energyQuery{model, x, args{"query": query, "model": model, "x": x, "batch": l.batch, "spread": spread, "sigma": sigma}, r.quick})
		if err := c.ours(); err != nil {
			return row{}, err
		}
		c.check, c.unit, c.target = check(), microsecondsEach(x.Rows), 1
		return r.hold(c)
	}}
}

func (q energyQuery) inPyTorch(more args) script {
	maps.Copy(more, q.args)
	more["use_compiler"] = !q.quick
	return script{module: "energy_query", args: more}
}

func energyValues(l layer) line {
	return energyLine("energy", l, func(q energyQuery) (contest, func() float64) {
		values := make([]float64, l.batch)
		c := contest{peer: script{module: "query", args: q.args}, tolerance: 1e-3}
		c.ours = inBatches(q.x, l.batch,
			func(row []float32) (err error) { values[0], err = q.model.Energy(row); return err },
			func(rows mat.Matrix) error { return q.model.EnergyBatch(context.Background(), values, rows) })
		if l.batch > 1 {
			c.secondPeer = q.inPyTorch(args{})
		}
		return c, func() float64 { return wideChecksum(values) }
	})
}

func energyGradients(l layer) line {
	return energyLine("gradient", l, func(q energyQuery) (contest, func() float64) {
		dst := mat.New(l.batch, l.inputs)
		return contest{
			ours: func() error { return q.model.GradientBatch(context.Background(), dst, q.x) },
			peer: q.inPyTorch(args{}), tolerance: 1e-3,
		}, func() float64 { return checksum(dst) }
	})
}

// energySpectra times all the Hessian's eigenvalues and eigenvectors.
func energySpectra(l layer) line {
	return energyLine("spectrum", l, func(q energyQuery) (contest, func() float64) {
		vectors, values := mat.New(l.batch*l.inputs, l.inputs), mat.New(l.batch, l.inputs)
		return contest{
			ours: func() error { return q.model.SpectrumBatch(context.Background(), vectors, values, q.x) },
			peer: q.inPyTorch(args{}), tolerance: 1e-3,
		}, func() float64 { return checksum(values) }
	})
}

// energySamples times a Langevin walk from each row.
func energySamples(l layer) line {
	return energyLine("sample", l, func(q energyQuery) (contest, func() float64) {
		config, dst := energy.SampleConfig{Moves: 50, KeepNoise: true}, mat.New(l.batch, l.inputs)
		return contest{
			ours: func() error { return q.model.Sample(context.Background(), dst, q.x, config) },
			peer: q.inPyTorch(args{"moves": config.Moves}), tolerance: 0.04, // each side draws its own noise
		}, func() float64 { return totalVariance(dst) }
	})
}
