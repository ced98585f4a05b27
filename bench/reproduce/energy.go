package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/internal/surface"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/plot"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// energySeed draws embeddings and rows that played no part in choosing the defaults.
const energySeed = 100

// energySurfaces trains energies on 8,000 rows of each known surface, with and
// without the manifold bias, and takes the Hessian's spectrum at 500 more.
func energySurfaces(ctx context.Context) error {
	fmt.Println("| Surface | d | D | Flat d, over C | Others, over C | Alignment | Rows in bounds | Without the bias: others | Alignment | Rows in bounds |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|---|")
	for _, s := range surface.All(energySeed) {
		biased, err := learnValley(ctx, s, energy.Auto)
		if err != nil {
			return err
		}
		plain, err := learnValley(ctx, s, energy.Denoising)
		if err != nil {
			return err
		}
		d, last := s.Dim, s.Width-1
		fmt.Printf("| %s | %d | %d | %.2f to %.2f | %.2f to %.2f | %.3f | %.0f%% | %.2f to %.2f | %.3f | %.0f%% |\n", s.Name, d, s.Width,
			biased.values[0], biased.values[d-1], biased.values[d], biased.values[last], biased.alignment, 100*biased.inBounds,
			plain.values[d], plain.values[last], plain.alignment, 100*plain.inBounds)
	}
	return nil
}

// A valley describes an energy's Hessian at rows of a surface.
type valley struct {
	values    []float64 // the mean of each eigenvalue, over C
	alignment float64
	// inBounds is the share of rows with d eigenvalues within 0.1C of 0, and the others within 0.25C of C.
	inBounds float64
}

func learnValley(ctx context.Context, s surface.Surface, method energy.Method) (v valley, err error) {
	rng := rand.New(rand.NewPCG(energySeed, 1))
	x, _ := s.Draw(rng, 8000)
	unseen, planes := s.Draw(rng, 500)
	model, err := energy.Fit(ctx, x, energy.Config{Method: method, Seed: energySeed})
	if err != nil {
		return v, err
	}
	vectors, values, share := mat.New(unseen.Rows*s.Width, s.Width), mat.New(unseen.Rows, s.Width), 1/float64(unseen.Rows)
	if err := model.SpectrumBatch(ctx, vectors, values, unseen); err != nil {
		return v, err
	}
	v.values = make([]float64, s.Width)
	for i, plane := range planes {
		v.alignment += share * plane.Alignment(vectors.Slice(i*s.Width, i*s.Width+s.Dim))
		inBounds := true
		for j, value := range values.Row(i) {
			ratio := float64(value) / model.Curvature()
			v.values[j] += share * ratio
			inBounds = inBounds && (j < s.Dim && math.Abs(ratio) < 0.1 || j >= s.Dim && math.Abs(ratio-1) <= 0.25)
		}
		if inBounds {
			v.inBounds += share
		}
	}
	return v, nil
}

// energyDigits trains an energy on USPS with no settings, and uses it to denoise and to find neighbours.
func energyDigits(ctx context.Context) error {
	train, err := loadUSPS("train")
	if err != nil {
		return err
	}
	test, err := loadUSPS("test")
	if err != nil {
		return err
	}
	model, err := energy.Fit(ctx, train.x, energy.Config{})
	if err != nil {
		return err
	}
	c, rng, noisy := model.Config(), rand.New(rand.NewPCG(1, 2)), test.x.Clone()
	for i := range noisy.Data {
		noisy.Data[i] += float32(c.Sigma * rng.NormFloat64())
	}
	if err := model.DenoiseBatch(ctx, noisy, noisy); err != nil {
		return err
	}
	left := 0.0
	for i, v := range noisy.Data {
		left += math.Pow(float64(v-test.x.Data[i]), 2) / float64(len(noisy.Data))
	}
	euclidean, err := euclideanErrors(ctx, train, test, knn.Rule{K: 1})
	if err != nil {
		return err
	}
	tangent, _, err := tangentErrors(ctx, train, test, tangentdist.Config{Source: model, Rule: knn.Rule{K: 1}})
	if err != nil {
		return err
	}
	fmt.Println("| Method | Dim | Sigma | Noise after denoising | 1-NN, Euclidean | 1-NN, flat directions |\n|---|---|---|---|---|---|")
	fmt.Printf("| %v | %d | %.3f | %.3f | %s | %s |\n", c.Method, c.Dim, c.Sigma, math.Sqrt(left), test.errorRate(euclidean), test.errorRate(tangent))
	return nil
}

// ringRows is so few that a network can give each a pit of its own.
const ringRows = 10

// porcupine fits one network to a few rows of a ring, with and without the manifold bias.
func porcupine(ctx context.Context) error {
	x := ring(ringRows, 0)
	figure := plot.Panels{Title: fmt.Sprintf("exp(-E), learned from %d points on a ring", ringRows), Columns: 2}
	fmt.Println("| Method | Energy between rows, less that at rows | Lesser curvature at rows | Greater |\n|---|---|---|---|")
	for _, fit := range []struct {
		title  string
		method energy.Method
	}{
		{"Denoising score matching: a porcupine", energy.Denoising},
		{"With the manifold bias: a pangolin", energy.Manifold},
	} {
		model, err := energy.Fit(ctx, x, energy.Config{Method: fit.method, Sigma: 0.12, Dim: 1, Epochs: 50000})
		if err != nil {
			return err
		}
		chart, err := relief(ctx, model)
		if err != nil {
			return err
		}
		chart.Title = fit.title
		figure.Charts = append(figure.Charts, chart)
		if err := describeRing(ctx, model); err != nil {
			return err
		}
	}
	return savePicture("porcupine.png", figure)
}

// ring returns n even points on the unit circle, turned by a share of their spacing.
func ring(n int, turn float64) mat.Matrix {
	x := mat.New(n, 2)
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + turn + 0.25) / float64(n))
		copy(x.Row(i), []float32{float32(cos), float32(sin)})
	}
	return x
}

func describeRing(ctx context.Context, model *energy.Model) error {
	at, between, values := make([]float64, ringRows), make([]float64, ringRows), mat.New(ringRows, 2)
	if err := cmp.Or(
		model.EnergyBatch(ctx, at, ring(ringRows, 0)),
		model.EnergyBatch(ctx, between, ring(ringRows, 0.5)),
		model.SpectrumBatch(ctx, mat.Matrix{}, values, ring(ringRows, 0)),
	); err != nil {
		return err
	}
	var barrier, least, greatest float64
	for i := range ringRows {
		barrier += (between[i] - at[i]) / ringRows
		least += float64(values.At(i, 0)) / ringRows
		greatest += float64(values.At(i, 1)) / ringRows
	}
	fmt.Printf("| %v | %.2f | %.2fC | %.2fC |\n", model.Config().Method, barrier, least/model.Curvature(), greatest/model.Curvature())
	return nil
}

// relief draws exp(−E) as cuts from front to back, each hidden where a nearer one stands higher.
func relief(ctx context.Context, model *energy.Model) (plot.Chart, error) {
	const cuts, points, reach, peak = 56, 400, 1.4, 1.3
	grid, energies := mat.New(cuts*points, 2), make([]float64, cuts*points)
	for i := range grid.Rows {
		copy(grid.Row(i), []float32{reach * (2*float32(i%points)/(points-1) - 1), reach * (2*float32(i/points)/(cuts-1) - 1)})
	}
	if err := model.EnergyBatch(ctx, energies, grid); err != nil {
		return plot.Chart{}, err
	}
	var line plot.Series
	lowest, horizon := slices.Min(energies), slices.Repeat([]float64{math.Inf(-1)}, points)
	for i, e := range energies {
		y := float64(grid.At(i, 1)) + peak*math.Exp(lowest-e)
		if y > horizon[i%points] {
			horizon[i%points] = y
		} else {
			y = math.NaN()
		}
		if line.X, line.Y = append(line.X, float64(grid.At(i, 0))), append(line.Y, y); i%points == points-1 {
			line.X, line.Y = append(line.X, math.NaN()), append(line.Y, math.NaN())
		}
	}
	return plot.Chart{Series: []plot.Series{line}, Width: 420, Height: 420}, nil
}
