package atlas

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/brute"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

// Spacing returns the median distance from a row of x to the nearest that differs, as a
// root mean square over the columns. It is 0 if all rows are equal.
func Spacing(ctx context.Context, x mat.Matrix, workers int) (float64, error) {
	if x = distinctRows(x); x.Rows < 2 {
		return 0, ctx.Err()
	}
	lists, err := anchorNeighbors(ctx, x, 1, workers)
	if err != nil {
		return 0, err
	}
	slices.SortFunc(lists, func(a, b []brute.Neighbor) int { return cmp.Compare(a[0].Square, b[0].Square) })
	return math.Sqrt(lists[len(lists)/2][0].Square / float64(x.Cols)), nil
}

// anchorNeighbors returns the k nearest others of a few of some distinct rows, always the same few.
func anchorNeighbors(ctx context.Context, distinct mat.Matrix, k, workers int) ([][]brute.Neighbor, error) {
	const mostAnchors = 128
	anchors := rand.New(rand.NewPCG(1, 2)).Perm(distinct.Rows)[:min(distinct.Rows, mostAnchors)]
	lists, err := brute.Nearest(ctx, distinct, pick.Rows(distinct, anchors), k+1, workers)
	if err != nil {
		return nil, err
	}
	for i := range lists {
		lists[i] = lists[i][1:]
	}
	return lists, nil
}

// distinctRows returns x, or a copy without its repeats. They say nothing of the
// manifold's shape, and would make it seem a point.
func distinctRows(x mat.Matrix) mat.Matrix {
	if _, firsts := pick.Distinct(x); len(firsts) < x.Rows {
		return pick.Rows(x, firsts)
	}
	return x
}
