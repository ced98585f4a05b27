// Package brute finds nearest rows by measuring them all. It serves the few searches
// with which a model sets itself up, so that an auto-encoder need not link package knn.
package brute

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Neighbor is a row's number, and its squared distance from a query.
type Neighbor struct {
	Row    int
	Square float64
}

// A group of queries shares each row's trip from memory.
const group = 16

// Nearest returns the k rows of x that are nearest to each query, nearest first, and
// those that tie in order of their numbers. K is from 1 to the number of rows.
func Nearest(ctx context.Context, x, queries mat.Matrix, k, workers int) ([][]Neighbor, error) {
	lists := make([][]Neighbor, queries.Rows)
	return lists, par.Each(ctx, workers, ints.CeilDiv(len(lists), group), func(task, _ int) error {
		first := task * group
		lists, limits := lists[first:min(first+group, len(lists))], slices.Repeat([]float64{math.Inf(1)}, group)
		for row := range x.Rows {
			if row%64 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			for i := range lists {
				square := asm.SquaredDistance(x.Row(row), 1, queries.Row(first+i), 1, nil)
				if square >= limits[i] {
					continue
				}
				if lists[i] = append(lists[i], Neighbor{row, square}); len(lists[i]) == 2*k {
					lists[i] = least(lists[i], k)
					limits[i] = lists[i][k-1].Square
				}
			}
		}
		for i := range lists {
			lists[i] = least(lists[i], k)
		}
		return nil
	})
}

func least(list []Neighbor, k int) []Neighbor {
	slices.SortFunc(list, func(a, b Neighbor) int { return cmp.Or(cmp.Compare(a.Square, b.Square), a.Row-b.Row) })
	return list[:k]
}
