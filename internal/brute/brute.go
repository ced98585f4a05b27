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
	return new(Searcher).Nearest(ctx, x, queries, k, workers)
}

// A Searcher keeps its memory from one search to the next. The zero value is ready.
type Searcher struct {
	lists [][]Neighbor
	scans []scan
}

// Nearest is the function Nearest, but its lists last only until the next call.
func (s *Searcher) Nearest(ctx context.Context, x, queries mat.Matrix, k, workers int) ([][]Neighbor, error) {
	s.lists = scratch.Resize(s.lists, queries.Rows)
	for i, list := range s.lists {
		s.lists[i] = slices.Grow(list[:0], min(2*k, x.Rows))
	}
	width := asm.PanelWidth()
	tasks := ints.CeilDiv(queries.Rows, width)
	s.scans = scratch.Resize(s.scans, min(tasks, par.Workers(workers)))
	return s.lists, par.Each(ctx, len(s.scans), tasks, func(task, worker int) error {
		lo, hi := task*width, min((task+1)*width, queries.Rows)
		return s.scans[worker].fill(ctx, s.lists[lo:hi], x, queries.Slice(lo, hi), k)
	})
}

// A scan takes a panel of queries over the rows. Products give ‖x‖² − 2x·q + ‖q‖², about the first query
// and less what rounding may add. Only the rows that this cannot rule out are measured, in float64.
type scan struct {
	placed, panel, rough mat.Matrix
	norms                []float32
	// For each query: its squared length, its least product in a block, and the square that a row must beat.
	own, lows []float32
	limits    []float64
}

// blockRows share one product.
const blockRows = 48

// place sets each row of s.placed to that of x less the origin, followed by a little less than its squared length.
// A row whose products could overflow becomes zeros and −Inf, and is never ruled out.
func (s *scan) place(x mat.Matrix, origin []float32) {
	s.placed.Resize(x.Rows, x.Cols+1)
	s.norms = scratch.Resize(s.norms, x.Rows)
	clear(s.norms)
	gaps, keep := s.placed.View(0, 0, x.Rows, x.Cols).Block(), float32(1-0x1p-23*float64(x.Cols+8))
	asm.Combine(gaps, 1, x.Block(), -1, asm.Repeat(origin, x.Rows))
	asm.AddRowDots(s.norms, gaps, gaps)
	for i, norm := range s.norms {
		if row := s.placed.Row(i); norm <= 1e30 {
			row[x.Cols] = keep * norm
		} else {
			clear(row)
			row[x.Cols] = float32(math.Inf(-1))
		}
	}
}

func (s *scan) fill(ctx context.Context, lists [][]Neighbor, x, queries mat.Matrix, k int) error {
	n, origin := len(lists), queries.Row(0)
	s.place(queries, origin)
	s.panel.Resize(x.Cols+1, asm.Padded(n))
	mat.Transpose(s.panel.View(0, 0, x.Cols+1, n), s.placed)
	s.own, s.lows, s.limits = append(s.own[:0], s.panel.Row(x.Cols)...), scratch.Resize(s.lows, n), scratch.Resize(s.limits, n)
	own, lows, limits := s.own, s.lows, s.limits
	asm.Combine(s.panel.Block(), -1, s.panel.Block(), -1, s.panel.Block())
	for i := range n {
		s.panel.Set(x.Cols, i, 1)
		limits[i] = math.Inf(1)
	}
	ruledOut := func(i int, rough float32) bool { return float64(rough)+float64(own[i]) > limits[i]+0x1p-100 }
	for lo := 0; lo < x.Rows; lo += blockRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.place(x.Slice(lo, min(lo+blockRows, x.Rows)), origin)
		s.rough.Resize(s.placed.Rows, n)
		clear(lows) // which start the sums
		asm.Product(s.rough.Block(), asm.Repeat(lows, s.rough.Rows), s.placed.Block(), s.panel.Block())
		copy(lows, s.rough.Row(0))
		asm.LowerToColumnMin(lows, s.rough.Block())
		for i, low := range lows {
			for row := 0; row < s.rough.Rows && !ruledOut(i, low); row++ {
				if ruledOut(i, s.rough.Data[row*n+i]) {
					continue
				}
				square := asm.SquaredDistance(x.Row(lo+row), 1, queries.Row(i), 1, nil)
				if square >= limits[i] {
					continue
				}
				if lists[i] = append(lists[i], Neighbor{lo + row, square}); len(lists[i]) == 2*k {
					lists[i] = least(lists[i], k)
					limits[i] = lists[i][k-1].Square
				}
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
