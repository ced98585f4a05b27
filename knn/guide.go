// A filter with a narrow sieve keeps its rows in the order of a k-d tree on their leading principal
// components. A query starts among the rows most like it, its home, and so has nearly its final limit
// before it meets the rest. Like rows also lie together in memory, as like queries do in a batch.

package knn

import (
	"cmp"
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/mat"
)

// A guide holds the tree's splits. Those of node i's halves are 2i+1 and 2i+2.
type guide []split

// A split sends values under the edge to its lower half.
type split struct {
	column int
	edge   float32
}

// A span is a filter's rows from lo up to hi.
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

func (s span) holds(lo, hi int) bool { return s.lo <= lo && hi <= s.hi }

func (s span) halves() (low, high span) {
	middle := s.lo + ints.CeilDiv(s.len(), 2*asm.FilterStep)*asm.FilterStep
	return span{s.lo, middle}, span{middle, s.hi}
}

// A guide looks at guideCols components, and splits rows until they are at most leafRows.
const guideCols, leafRows = widthStep, 4 * asm.FilterStep

// newGuide also returns g's rows in its order.
func newGuide(ctx context.Context, g *segment, f *frame, basis mat.Matrix, workers int) (guide, []int32, error) {
	v, y := newProjection(f, basis.Slice(0, guideCols)), mat.New(g.rows.Rows, guideCols)
	err := f.eachBlock(ctx, g, nil, workers, func(lo int, e *encoder) { mat.Copy(y.Slice(lo, lo+e.placed.Rows), e.project(v)) })
	keys, order := make([]keyed, y.Rows), make([]int32, y.Rows)
	for row := range keys {
		keys[row] = keyRow(0, row)
	}
	splits, s := make(guide, 2*ints.CeilDiv(y.Rows, leafRows)), newSplitter(&segment{rows: y})
	var divide func(node int, rows span)
	divide = func(node int, rows span) {
		if rows.len() <= leafRows || ctx.Err() != nil {
			return
		}
		low, high := rows.halves()
		column := s.splitAt(keys[rows.lo:rows.hi], low.len())
		splits[node] = split{column, slices.Min(keys[high.lo:high.hi]).key()}
		divide(2*node+1, low)
		divide(2*node+2, high)
	}
	divide(0, span{0, y.Rows})
	for i, k := range keys {
		order[i] = int32(k.row())
	}
	return splits, order, cmp.Or(err, ctx.Err())
}

// narrowDown returns the first node of at most size rows on the way to a projected query. Size is at least leafRows.
func (g guide) narrowDown(y []float32, rows, size int) span {
	node, here := 0, span{0, rows}
	for here.len() > size {
		if low, high := here.halves(); y[g[node].column] < g[node].edge {
			node, here = 2*node+1, low
		} else {
			node, here = 2*node+2, high
		}
	}
	return here
}
