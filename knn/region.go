// A search of a large index spends much of its time waiting for memory. So a
// large batch runs region by region, and each query finds in cache what those
// before it fetched.

package knn

import (
	"context"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A locator is a finder that can tell which queries need the same rows.
type locator interface {
	// regions returns their number, which is 0 if it cannot tell.
	regions() int
	// locate sets the region of each of the searcher's probes.
	locate(regions []int32, s *searcher)
}

const (
	// An index of up to cachedValues stays in cache whatever the order.
	cachedValues = 1 << 17
	// Fewer than leastOrdered queries have too little in common.
	leastOrdered = 1 << 10
)

// orderByRegion returns the order in which to run the queries, or nil if their own is as good.
func (x *Index) orderByRegion(ctx context.Context, r request, workers int) ([]int, error) {
	if r.count < leastOrdered || len(r.snap.parts) == 0 {
		return nil, nil
	}
	oldest := r.snap.parts[0]
	l, ok := oldest.finder.(locator)
	if !ok || l.regions() == 0 || len(oldest.rows.Data) <= cachedValues {
		return nil, nil
	}
	regions := make([]int32, r.count)
	err := eachRun(ctx, workers, mat.Matrix{Rows: r.count, Cols: x.cols}, encodedAtOnce, func(lo, hi, _ int) {
		s := x.searchers.Get()
		defer x.searchers.Put(s)
		for ; lo < hi; lo += encodedAtOnce {
			s.reset(min(encodedAtOnce, hi-lo), nil)
			for i := range s.probes {
				query, _ := r.query(lo + i)
				s.aimAt(i, x.config.Metric, query, nil)
			}
			l.locate(regions[lo:], s)
			clear(s.probes)
		}
	})
	return countingOrder(regions, l.regions()), err
}

// countingOrder returns the places of the keys, in the order that sorts them. All are below limit.
func countingOrder(keys []int32, limit int) []int {
	order, starts := make([]int, len(keys)), make([]int, limit+1)
	for _, key := range keys {
		starts[key+1]++
	}
	for i := range limit {
		starts[i+1] += starts[i]
	}
	for i, key := range keys {
		order[starts[key]] = i
		starts[key]++
	}
	return order
}

// A tree's regions are the nodes whose children are leaves.
func (t *tree) regions() int { return ints.CeilDiv(t.rows(), fanOut*fanOut) }

func (t *tree) locate(regions []int32, s *searcher) {
	var squares asm.Column
	query := scratch.Resize(s.descent.query, t.cols)
	s.descent.query = query
	for i, q := range s.group {
		narrow(query, q.query, q.scale)
		entry := 0
		for height := len(t.levels) - 1; height > 1; height-- {
			boxes, lanes := t.block(height, entry)
			if inside := lanes & asm.BoxSquares(&squares, boxes, query, 0); inside != 0 {
				lanes = inside
			}
			entry = entry*fanOut + nearestLane(&squares, lanes)
		}
		regions[i] = int32(entry)
	}
}

// A filter's regions are its guide's leaves.
func (f *filter) regions() int {
	if f.narrow == nil {
		return 0
	}
	return ints.CeilDiv(f.rows, asm.FilterStep)
}

func (f *filter) locate(regions []int32, s *searcher) {
	e := &s.sifting.encoder
	e.place(f.narrow.frame, len(s.group), func(i int) ([]float32, float64) { return s.group[i].query, s.group[i].scale })
	y := e.project(f.narrow.projection)
	for i := range s.group {
		regions[i] = int32(f.guide.narrowDown(y.Row(i), f.rows, leafRows).lo / asm.FilterStep)
	}
}
