package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/plot"
)

// samples scores 10,000 samples of a two-layer contractive stack as Bengio et al.
// 2013 do: by the mean log-density of MNIST's test set under a Parzen window on them.
func samples(ctx context.Context) error {
	all, trainErr := loadMNIST("train")
	test, testErr := loadMNIST("t10k")
	if err := cmp.Or(trainErr, testErr); err != nil {
		return err
	}
	train, valid := all.slice(0, 50000), all.slice(50000, 52000)
	model, err := ae.Fit(ctx, train.x, ae.Config{Kind: ae.Contractive, Hidden: []int{1000, 1000}, Epochs: 20})
	if err != nil {
		return err
	}
	index, err := knn.Fit(ctx, train.x, knn.Config{Borrow: true})
	if err != nil {
		return err
	}
	fmt.Println("| Samples | σ | Log-density | Rarest class | Commonest class |\n|---|---|---|---|---|")
	for i, way := range []struct {
		name   string
		starts mat.Matrix
		config ae.SampleConfig
	}{
		{"Default", mat.Matrix{}, ae.SampleConfig{}},
		{"The same walks with no noise", mat.Matrix{}, ae.SampleConfig{Step: 1e-9}},
		{"100 long walks from training rows", train.x.Slice(0, 100), ae.SampleConfig{}},
	} {
		x := mat.New(10000, train.x.Cols)
		if err := model.Sample(ctx, x, way.starts, way.config); err != nil {
			return err
		}
		nearest, err := index.SearchBatch(ctx, nil, x, 1)
		if err != nil {
			return err
		}
		var shares [10]float64
		for _, n := range nearest {
			shares[train.labels[n[0].ID]] += 100 / float64(x.Rows)
		}
		sigma, score := parzenScore(x, valid.x, test.x)
		fmt.Printf("| %s | %.2f | %.1f | %.1f%% | %.1f%% |\n", way.name, sigma, score, slices.Min(shares[:]), slices.Max(shares[:]))
		if i > 0 {
			continue
		}
		figure, err := plot.Samples(x.Slice(0, 120), mat.Matrix{}, test.features())
		if err != nil {
			return err
		}
		if err := savePicture("samples-mnist.png", inColumns(figure, 20)); err != nil {
			return err
		}
	}
	return nil
}

// parzenScore chooses the window's σ on valid, and returns it with the mean log-density of test.
func parzenScore(centres, valid, test mat.Matrix) (sigma, score float64) {
	sigmas := []float64{0.14, 0.15, 0.16, 0.17, 0.18, 0.19, 0.2, 0.22, 0.24, 0.27, 0.3}
	scores := meanLogDensities(centres, valid, sigmas)
	sigma = sigmas[slices.Index(scores, slices.Max(scores))]
	return sigma, meanLogDensities(centres, test, []float64{sigma})[0]
}

func meanLogDensities(centres, x mat.Matrix, sigmas []float64) []float64 {
	var multiplier mat.Multiplier
	means, dots := make([]float64, len(sigmas)), mat.New(x.Rows, centres.Rows)
	multiplier.MulNT(dots, x, centres)
	norms, centreNorms, squares := squaredNorms(x), squaredNorms(centres), make([]float64, centres.Rows)
	for i := range x.Rows {
		for j, dot := range dots.Row(i) {
			squares[j] = norms[i] + centreNorms[j] - 2*float64(dot)
		}
		least := slices.Min(squares)
		for s, sigma := range sigmas {
			sum, width := 0.0, 2*sigma*sigma
			for _, square := range squares {
				sum += math.Exp((least - square) / width)
			}
			means[s] += (math.Log(sum/float64(centres.Rows)) - least/width - float64(x.Cols)/2*math.Log(math.Pi*width)) / float64(x.Rows)
		}
	}
	return means
}

func squaredNorms(x mat.Matrix) []float64 {
	norms := make([]float64, x.Rows)
	for i := range norms {
		for _, v := range x.Row(i) {
			norms[i] += float64(v) * float64(v)
		}
	}
	return norms
}
