// Package kmeans groups rows around their means, by Lloyd's algorithm.
package kmeans

import (
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/brute"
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
	var searcher brute.Searcher
	var nearest [][]brute.Neighbor
	for range rounds {
		var err error
		if nearest, err = searcher.Nearest(ctx, c.Means, x, 1, workers); err != nil {
			return Clusters{}, err
		}
		c.recentre(x, nearest)
	}
	for i, n := range nearest {
		group := n[0].Row
		c.Radii[group] += asm.SquaredDistance(x.Row(i), 1, c.Means.Row(group), 1, nil) / float64(c.Sizes[group])
	}
	for group, square := range c.Radii {
		c.Radii[group] = math.Sqrt(square)
	}
	return c, nil
}

// recentre keeps running means, since sums could overflow.
func (c Clusters) recentre(x mat.Matrix, nearest [][]brute.Neighbor) {
	clear(c.Sizes)
	for i, n := range nearest {
		group := n[0].Row
		c.Sizes[group]++
		mean, share := asm.Row(c.Means.Row(group)), 1/float32(c.Sizes[group])
		asm.Combine(mean, 1-share, mean, share, asm.Row(x.Row(i)))
	}
}
