// Package kmeans groups rows around their means, by Lloyd's algorithm.
package kmeans

import (
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// Clusters describes groups of rows. A group may be empty.
type Clusters struct {
	Means mat.Matrix
	Sizes []int
	// Radii holds the root-mean-square distance of each group's rows from their mean.
	Radii []float64
}

// Fit makes k groups in the given number of rounds, which is at least 1. It starts
// from the first k rows, so the rows should be in random order.
func Fit(ctx context.Context, x mat.Matrix, k, rounds, workers int) (Clusters, error) {
	c := Clusters{x.Slice(0, k).Clone(), make([]int, k), make([]float64, k)}
	var nearest [][]knn.Neighbor
	for range rounds {
		index, err := knn.Fit(ctx, c.Means, knn.Config{Workers: workers})
		if err != nil {
			return Clusters{}, err
		}
		if nearest, err = index.SearchBatch(ctx, nearest, x, 1); err != nil {
			return Clusters{}, err
		}
		c.recentre(x, nearest)
	}
	for i, n := range nearest {
		group, square := n[0].ID, 0.0
		for j, mean := range c.Means.Row(group) {
			d := float64(x.At(i, j)) - float64(mean)
			square += d * d
		}
		c.Radii[group] += square / float64(c.Sizes[group])
	}
	for group, square := range c.Radii {
		c.Radii[group] = math.Sqrt(square)
	}
	return c, nil
}

// recentre keeps running means, since sums could overflow.
func (c Clusters) recentre(x mat.Matrix, nearest [][]knn.Neighbor) {
	clear(c.Sizes)
	for i, n := range nearest {
		group := n[0].ID
		c.Sizes[group]++
		mean, share := asm.Row(c.Means.Row(group)), 1/float32(c.Sizes[group])
		asm.Combine(mean, 1-share, mean, share, asm.Row(x.Row(i)))
	}
}
