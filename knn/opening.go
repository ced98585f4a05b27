// Until a query has a limit every row passes the sieve, and bringing the limit down
// row by row would cost a small index far more than the sifting does. So the squares
// of its first rows are dealt into lanes. Each lane's least is one row's, so k rows lie
// within the kth least of those, and seldom many more. They are measured first.

package knn

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
)

// A lane for each row wanted and one to spare, up to mostLanes, keeps the best rows mostly in different lanes.
const lanesPerRow, mostLanes = 2, 1024

// opens reports whether the trail should guess at its first limit.
func (t *trail) opens() bool {
	return t.limit == unlimited && t.likely() <= mostLanes/lanesPerRow
}

// open is collect for the home of a trail that has no limit.
func (w *sifting) open(i int, t *trail) {
	rows, wanted := t.home.len(), t.likely()
	if t.self != noID {
		wanted++
	}
	guess := roundUp(math.Sqrt(float64(w.boundOnLeast(w.hits.Squares[i][:], rows, wanted))))
	w.run.Reflag(w.hits, i, asm.FilterQuery{Code: t.code, Radius: guess}, rows)
	w.collect(i, t, t.home, span{})
	if w.measureLikeliest(t, 2*wanted); t.radius > guess {
		flags, taken := &w.hits.Flags[i], w.hits.Flags[i]
		w.run.Reflag(w.hits, i, asm.FilterQuery{Code: t.code, Radius: t.radius}, rows)
		for word := range ints.CeilDiv(rows, asm.FilterStep) {
			flags[word] &^= taken[word]
		}
		w.collect(i, t, t.home, span{})
	}
	w.scheduleReview(t)
}

// boundOnLeast returns about the kth least of the first n squares, or a little more. It is not negative.
func (w *sifting) boundOnLeast(squares []float32, n, k int) float32 {
	lanes := asm.BlockRows * ints.CeilDiv(lanesPerRow*k, asm.BlockRows)
	if n < 2*lanes {
		if lanes = n; k > n {
			return float32(unlimited)
		}
	}
	w.least = append(w.least[:0], squares[:lanes]...)
	whole := n / lanes * lanes
	asm.LowerToColumnMin(w.least, asm.Block{Rows: n / lanes, Cols: lanes, Stride: lanes, Data: squares})
	asm.LowerToColumnMin(w.least[:n-whole], asm.Row(squares[whole:n]))
	if lanes <= asm.BlockRows {
		return max(0, w.least[asm.Order(w.least)[k-1]])
	}
	w.keys = w.keys[:0]
	for lane, square := range w.least {
		w.keys = append(w.keys, keyRow(square, lane))
	}
	selectLeast(w.keys, k)
	return max(0, w.least[slices.Max(w.keys[:k]).row()])
}
