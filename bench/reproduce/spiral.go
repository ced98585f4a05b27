package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
	"github.com/pangolin-ml/pangolin/plot"
)

var estimatorNames = [...]string{
	parzen.Parzen: "Parzen", parzen.Manifold: "Manifold Parzen", parzen.NonLocal: "Non-local", parzen.Mixture: "Mixture",
}

// drawSpiral draws Vincent and Bengio's noisy spiral.
func drawSpiral(rng *rand.Rand, rows int) mat.Matrix {
	x := mat.New(rows, 2)
	for i := range rows {
		t := 3 + 12*rng.Float64()
		x.Set(i, 0, float32(0.04*t*math.Sin(t)+0.01*rng.NormFloat64()))
		x.Set(i, 1, float32(0.04*t*math.Cos(t)+0.01*rng.NormFloat64()))
	}
	return x
}

const spiralRows = 113

var negativeLogLikelihood = column{"Negative log-likelihood", "%.3f"}

func spiralDensities() table {
	estimator := func(name string, e parzen.Estimator, published string) row {
		return row{name, estimatorNames[e], published, 10, func(ctx context.Context, r *run) (outcome, error) {
			rng, values := rand.New(rand.NewPCG(r.seed, 0)), make([]float64, 10_000)
			m, err := parzen.Fit(ctx, drawSpiral(rng, spiralRows), parzen.Config{Estimator: e})
			if err == nil {
				err = m.LogDensityBatch(ctx, values, drawSpiral(rng, len(values)))
			}
			return outcome{figures: figures{negativeLogLikelihood: -average(values)}}, err
		}}
	}
	return table{
		name: "spiral", title: "Densities of a spiral",
		before: `The rows are 0.04t·(sin t, cos t), with t uniform in [3, 15] and noise of deviation 0.01. Each seed draws 113
training rows and 10,000 test rows, and all settings are automatic. The published figures (Bengio, Larochelle
and Vincent 2006) are for one other draw, so compare the order rather than the digits.`,
		columns: []column{negativeLogLikelihood},
		rows: []row{
			estimator("parzen", parzen.Parzen, "−0.487"), estimator("mixture", parzen.Mixture, "−0.857"),
			estimator("manifold", parzen.Manifold, "−0.914"), estimator("non-local", parzen.NonLocal, "−1.346"),
		},
	}
}

// spiralPicture draws each estimator's density of the first seed's rows.
func spiralPicture(ctx context.Context) error {
	x := drawSpiral(rand.New(rand.NewPCG(0, 0)), spiralRows)
	picture := plot.Panels{Title: "Where each density puts 90% of its mass", Columns: 4}
	for _, e := range []parzen.Estimator{parzen.Parzen, parzen.Mixture, parzen.Manifold, parzen.NonLocal} {
		m, err := parzen.Fit(ctx, x, parzen.Config{Estimator: e})
		if err != nil {
			return err
		}
		chart, err := massChart(ctx, m, x)
		if err != nil {
			return err
		}
		picture.Charts = append(picture.Charts, chart)
	}
	return savePicture("spiral-densities.png", picture)
}

// massChart shades the smallest region that holds nine tenths of a density, under its rows.
func massChart(ctx context.Context, m *parzen.Model, x mat.Matrix) (plot.Chart, error) {
	const side, reach, mass = 300, 0.7, 0.9
	grid, values := mat.New(side*side, 2), make([]float64, side*side)
	for i := range grid.Rows {
		copy(grid.Row(i), []float32{reach * (2*float32(i/side)/side - 1), reach * (2*float32(i%side)/side - 1)})
	}
	if err := m.LogDensityBatch(ctx, values, grid); err != nil {
		return plot.Chart{}, err
	}
	level, held := 0.0, 0.0
	for _, level = range slices.Backward(slices.Sorted(slices.Values(values))) {
		if held += math.Exp(level) * (2 * reach / side) * (2 * reach / side); held >= mass {
			break
		}
	}
	points := func(x mat.Matrix, keep func(i int) bool) plot.Series {
		s := plot.Series{Mark: plot.Points}
		for i := range x.Rows {
			if keep(i) {
				s.X, s.Y = append(s.X, float64(x.At(i, 0))), append(s.Y, float64(x.At(i, 1)))
			}
		}
		return s
	}
	region := points(grid, func(i int) bool { return values[i] >= level })
	region.Muted = true
	// A frame gives every chart the same axes.
	frame := plot.Series{X: []float64{-reach, reach, reach, -reach, -reach}, Y: []float64{-reach, -reach, reach, reach, -reach}, Muted: true}
	return plot.Chart{
		Title: estimatorNames[m.Config().Estimator], Width: 340, Height: 350,
		Series: []plot.Series{frame, region, points(x, func(int) bool { return true })},
	}, nil
}
