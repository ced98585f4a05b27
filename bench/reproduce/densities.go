package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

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

// spiralDensities fits each estimator, with automatic settings, to ten draws of the spiral, and pictures the first.
func spiralDensities(ctx context.Context) error {
	const draws, rows, unseenRows = 10, 113, 10_000
	picture := plot.Panels{Title: "Where each density puts 90% of its mass", Columns: 4}
	var above []float64
	fmt.Println("| Estimator | Negative log-likelihood | Least | Greatest | Draws better than the line above |\n|---|---|---|---|---|")
	for _, e := range []parzen.Estimator{parzen.Parzen, parzen.Mixture, parzen.Manifold, parzen.NonLocal} {
		losses, values, wins := make([]float64, draws), make([]float64, unseenRows), 0
		for draw := range losses {
			rng := rand.New(rand.NewPCG(uint64(draw), 0))
			x := drawSpiral(rng, rows)
			m, err := parzen.Fit(ctx, x, parzen.Config{Estimator: e})
			if err == nil {
				err = m.LogDensityBatch(ctx, values, drawSpiral(rng, unseenRows))
			}
			if err == nil && draw == 0 {
				var chart plot.Chart
				chart, err = massChart(ctx, m, x)
				picture.Charts = append(picture.Charts, chart)
			}
			if err != nil {
				return err
			}
			if losses[draw] = -average(values); above != nil && losses[draw] < above[draw] {
				wins++
			}
		}
		fmt.Printf("| %s | %.3f | %.3f | %.3f | %d |\n", estimatorNames[e], average(losses), slices.Min(losses), slices.Max(losses), wins)
		above = losses
	}
	return savePicture("spiral-densities.png", picture)
}

func average(values []float64) (mean float64) {
	for _, v := range values {
		mean += v / float64(len(values))
	}
	return mean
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

// A digitTrial has the three parts of USPS.
type digitTrial struct{ train, valid, test images }

func newDigitTrial() (t digitTrial, err error) {
	for part, dst := range map[string]*images{"train": &t.train, "valid": &t.valid, "test": &t.test} {
		if *dst, err = loadUSPS(part); err != nil {
			return t, err
		}
	}
	return t, nil
}

// errors trains on the training rows alone, with each seed from 0, and counts the errors on some others.
func (t digitTrial) errors(ctx context.Context, c parzen.Config, seeds int, on images) (counts []float64, last parzen.Config, longest time.Duration, err error) {
	for c.Seed = 0; c.Seed < uint64(seeds); c.Seed++ {
		start := time.Now()
		classifier, err := parzen.FitClassifier(ctx, t.train.x, t.train.labels, parzen.ClassifierConfig{Config: c})
		if err != nil {
			return nil, c, 0, err
		}
		last, longest = classifier.Config(), max(longest, time.Since(start))
		classes, wrong := make([]int, on.x.Rows), 0.0
		if err := classifier.ClassifyBatch(ctx, classes, mat.Matrix{}, on.x); err != nil {
			return nil, c, 0, err
		}
		for i, class := range classes {
			if class != on.labels[i] {
				wrong++
			}
		}
		counts = append(counts, wrong)
	}
	return counts, last, longest, nil
}

// report prints a table of test errors. NonLocal's are over five seeds.
func (t digitTrial) report(ctx context.Context, configs ...parzen.Config) error {
	fmt.Println("| Estimator | Settings, of the last seed | Test errors | Rate | Longest training |\n|---|---|---|---|---|")
	for _, c := range configs {
		seeds := 1
		if c.Estimator == parzen.NonLocal {
			seeds = 5
		}
		counts, used, longest, err := t.errors(ctx, c, seeds, t.test)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %v | %.2f%% | %.1f s |\n", estimatorNames[c.Estimator], describeDensity(used), counts, 100*average(counts)/float64(t.test.x.Rows), longest.Seconds())
	}
	return nil
}

func describeDensity(c parzen.Config) string {
	words, names := []string{fmt.Sprintf("σ=%.3g", c.Sigma)}, []string{"k", "d", "components", "hidden", "epochs"}
	for i, v := range []int{c.K, c.Dim, c.Components, c.Hidden, c.Epochs} {
		if v != 0 {
			words = append(words, fmt.Sprintf("%s=%d", names[i], v))
		}
	}
	return strings.Join(words, ", ")
}

func digitDensities(configs ...parzen.Config) func(context.Context) error {
	return func(ctx context.Context) error {
		t, err := newDigitTrial()
		if err != nil {
			return err
		}
		return t.report(ctx, configs...)
	}
}

var (
	publishedDensities = digitDensities(
		parzen.Config{Sigma: 0.8},
		parzen.Config{Estimator: parzen.Manifold, Sigma: math.Sqrt(0.1), K: 11, Dim: 11},
		parzen.Config{Estimator: parzen.NonLocal, Sigma: math.Sqrt(0.05), K: 10, Dim: 7, Hidden: 70},
	)
	automaticDensities = digitDensities(
		parzen.Config{}, parzen.Config{Estimator: parzen.Mixture}, parzen.Config{Estimator: parzen.Manifold}, parzen.Config{Estimator: parzen.NonLocal},
	)
)

// tunedDensity tests the non-local settings that make the fewest errors on the validation rows.
func tunedDensity(ctx context.Context) error {
	t, err := newDigitTrial()
	if err != nil {
		return err
	}
	best, least := parzen.Config{}, math.Inf(1)
	fmt.Println("| Settings | Validation errors of two seeds |\n|---|---|")
	for _, c := range []parzen.Config{
		{K: 10, Dim: 7, Sigma: 0.22}, {K: 10, Dim: 7, Sigma: 0.32}, {K: 10, Dim: 11, Sigma: 0.22}, {K: 16, Dim: 7, Sigma: 0.22},
		{K: 10, Dim: 7, Sigma: 0.22, Hidden: 512},
	} {
		c.Estimator = parzen.NonLocal
		counts, used, _, err := t.errors(ctx, c, 2, t.valid)
		if err != nil {
			return err
		}
		if fmt.Printf("| %s | %v |\n", describeDensity(used), counts); average(counts) < least {
			best, least = c, average(counts)
		}
	}
	fmt.Println()
	return t.report(ctx, best)
}
