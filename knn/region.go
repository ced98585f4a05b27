// A walk through a large tree spends most of its time waiting for memory. So a
// large batch runs region by region, and each query finds in cache the leaves
// that those before it fetched. A region is a node whose children are leaves.

package knn

import (
	"context"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// A tree of up to cachedValues stays in cache whatever the order.
const cachedValues = 1 << 17

// orderByRegion returns the order in which to run the queries, or nil if their own is as good.
func (r request) orderByRegion(ctx context.Context, workers int) ([]int, error) {
	if len(r.snap.parts) == 0 {
		return nil, nil
	}
	t, ok := r.snap.parts[0].finder.(*tree)
	if !ok || t.rows()*t.cols <= cachedValues || r.count < 2*t.regions() {
		return nil, nil
	}
	return t.sortByRegion(ctx, workers, r)
}

func (t *tree) regions() int { return ceilDiv(t.rows(), fanOut*fanOut) }

func (t *tree) sortByRegion(ctx context.Context, workers int, r request) ([]int, error) {
	regions := make([]int32, r.count)
	err := eachRun(ctx, workers, mat.Matrix{Rows: r.count, Cols: fanOut * t.cols}, 1, func(lo, hi, _ int) {
		scaled := make([]float32, t.cols)
		for i := lo; i < hi; i++ {
			query, _ := r.query(i)
			narrow(scaled, query, t.metric.scale(query))
			regions[i] = int32(t.region(scaled))
		}
	})
	order, starts := make([]int, r.count), make([]int, t.regions()+1)
	for _, region := range regions {
		starts[region+1]++
	}
	for i := range t.regions() {
		starts[i+1] += starts[i]
	}
	for i, region := range regions {
		order[starts[region]] = i
		starts[region]++
	}
	return order, err
}

// region returns the first one that a walk for the query would reach.
func (t *tree) region(query []float32) (entry int) {
	var squares asm.Column
	for height := len(t.levels) - 1; height > 1; height-- {
		boxes, lanes := t.block(height, entry)
		if inside := lanes & asm.BoxSquares(&squares, boxes, query, 0); inside != 0 {
			lanes = inside
		}
		entry = entry*fanOut + nearestLane(&squares, lanes)
	}
	return entry
}
