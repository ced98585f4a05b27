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
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Neighbor is a row's number, and its squared distance from a query.
type Neighbor struct {
	Row    int
	Square float64
}

// Nearest returns the k rows of x that are nearest to each query, nearest first, and
// those that tie in order of their numbers. K is from 1 to the number of rows.
func Nearest(ctx context.Context, x, queries mat.Matrix, k, workers int) ([][]Neighbor, error) {
	lists := make([][]Neighbor, queries.Rows)
	tasks := ints.CeilDiv(len(lists), asm.BlockRows)
	blocks := make([][]asm.Column, min(tasks, par.Workers(workers)))
	return lists, par.Each(ctx, len(blocks), tasks, func(task, worker int) error {
		blocks[worker] = scratch.Resize(blocks[worker], x.Cols)
		lo, hi := task*asm.BlockRows, min((task+1)*asm.BlockRows, len(lists))
		return fill(ctx, lists[lo:hi], blocks[worker], x, queries.Slice(lo, hi), k)
	})
}

// fill takes a block of queries over the rows. It measures in float64 only what float32 cannot rule out.
func fill(ctx context.Context, lists [][]Neighbor, block []asm.Column, x, queries mat.Matrix, k int) error {
	limits := slices.Repeat([]float64{math.Inf(1)}, len(lists))
	mat.Transpose(mat.Matrix(asm.Columns(block)).View(0, 0, x.Cols, queries.Rows), queries)
	keep := 1 - 0x1p-23*float64(x.Cols+4)
	var squares asm.Column
	for row := range x.Rows {
		if row%64 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		asm.PointSquares(&squares, block, x.Row(row), 0)
		for i, limit := range limits {
			if rough := float64(squares[i]); rough*keep > limit+0x1p-100 && rough <= math.MaxFloat32 {
				continue
			}
			square := asm.SquaredDistance(x.Row(row), 1, queries.Row(i), 1, nil)
			if square >= limit {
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
}

func least(list []Neighbor, k int) []Neighbor {
	slices.SortFunc(list, func(a, b Neighbor) int { return cmp.Or(cmp.Compare(a.Square, b.Square), a.Row-b.Row) })
	return list[:k]
}
