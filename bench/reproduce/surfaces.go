package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/surface"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// surfaceSeed draws embeddings and rows that played no part in choosing the defaults.
const surfaceSeed = 101

// surfaces trains the manifold auto-encoder on 8,000 rows of each known surface, and measures it on 500 more.
func surfaces(ctx context.Context) error {
	fmt.Println("| Surface | d | D | Estimated d | Alignment | Top d values | Next | Seconds | Alignment as in the talk |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|")
	for _, s := range surface.All(surfaceSeed) {
		ours, err := learnSurface(ctx, s, ae.Config{Kind: ae.Manifold, Dim: s.Dim})
		if err != nil {
			return err
		}
		talk, err := learnSurface(ctx, s, ae.Config{
			Kind: ae.Manifold, Dim: s.Dim, Hidden: []int{100}, Activation: ae.Sigmoid,
			Orientation: ae.Off, CodeNoise: ae.Off, Rank: 1, Isometry: 1, Epochs: 100,
		})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %d | %d | %.3f | %.2f–%.2f | %.2f | %.0f | %.2f |\n", s.Name, s.Dim, s.Width, ours.estimate,
			ours.alignment, ours.values[s.Dim-1], ours.values[0], ours.values[s.Dim], ours.took.Seconds(), talk.alignment)
	}
	return nil
}

type surfaceFit struct {
	estimate  int
	alignment float64
	values    []float64 // the means of the top d+1 singular values
	took      time.Duration
}

func learnSurface(ctx context.Context, s surface.Surface, c ae.Config) (fit surfaceFit, err error) {
	rng := rand.New(rand.NewPCG(surfaceSeed, 1))
	x, _ := s.Draw(rng, 8000)
	unseen, planes := s.Draw(rng, 500)
	start := time.Now()
	model, err := pangolin.Train(ctx, &dataset.Data{X: x}, pangolin.Config{Method: pangolin.AutoEncoder(c)})
	if err != nil {
		return fit, err
	}
	fit.took = time.Since(start)
	if fit.estimate, err = model.EstimateDim(ctx, &dataset.Data{X: x}); err != nil {
		return fit, err
	}
	k := s.Dim + 1
	tangents, values := mat.New(unseen.Rows*k, s.Width), mat.New(unseen.Rows, k)
	if err := model.TangentsBatch(ctx, tangents, values, &dataset.Data{X: unseen}); err != nil {
		return fit, err
	}
	fit.values = make([]float64, k)
	for i, plane := range planes {
		fit.alignment += plane.Alignment(tangents.Slice(i*k, i*k+s.Dim)) / float64(len(planes))
		for j, v := range values.Row(i) {
			fit.values[j] += float64(v) / float64(len(planes))
		}
	}
	return fit, nil
}
