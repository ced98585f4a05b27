package parzen

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A nearSum sums round Gaussians of one σ inside a neighbour search, which
// never looks at the rows that are too far away for the tally to count.
type nearSum struct {
	*terms
	index    *knn.Index
	highest  float64 // of the peaks
	reducers scratch.Pool[reducers]
}

// A reducer is the [knn.Reducer] of one query.
type reducer struct {
	*nearSum
	tally
	omitted idSet
}

type reducers struct {
	each []reducer
	list []knn.Reducer
}

// A search holds the index of some centres, once one is needed. Trials of σ share it.
type search struct{ index *knn.Index }

func newNearSum(ctx context.Context, t *terms, workers int) (_ *nearSum, err error) {
	if t.search.index == nil {
		t.search.index, err = knn.Fit(ctx, t.centres, knn.Config{Borrow: true, Workers: workers})
	}
	return &nearSum{terms: t, index: t.search.index, highest: slices.Max(t.peaks)}, err
}

func (r *reducer) Take(id int, squared float64) (limit float64) {
	width := 2 * square(r.sigmas[0])
	if !r.omitted.has(id) {
		r.add(r.peaks[id] - squared/width)
	}
	// The margin covers the rounding of terms so low that the tally's depth is lost in them.
	return width * (r.highest - r.floor()) * (1 + 0x1p-40)
}

// aim readies reducers for the queries from lo up to hi.
func (s *nearSum) aim(lo, hi int, omit omissions) *reducers {
	rs := s.reducers.Get()
	rs.each, rs.list = scratch.Resize(rs.each, hi-lo), scratch.Resize(rs.list, hi-lo)
	for i := range rs.each {
		r := &rs.each[i]
		r.nearSum, r.omitted, rs.list[i] = s, omit.of(lo+i), r
		r.reset(s.terms.depth)
	}
	return rs
}

func (s *nearSum) one(x []float32) float64 {
	rs := s.aim(0, 1, nil)
	defer s.reducers.Put(rs)
	if s.index.Reduce(rs.list[0], x) != nil {
		return math.NaN() // only for a query that callers have refused already
	}
	return rs.each[0].log()
}

// nearQueries is the number of queries whose reducers are held at once.
const nearQueries = 3072

func (s *nearSum) batch(ctx context.Context, dst []float64, x mat.Matrix, omit omissions, workers int) error {
	index := s.index.WithWorkers(workers)
	for lo := 0; lo < x.Rows; lo += nearQueries {
		hi := min(lo+nearQueries, x.Rows)
		rs := s.aim(lo, hi, omit)
		err := index.ReduceBatch(ctx, rs.list, x.Slice(lo, hi))
		for i := range rs.each {
			dst[lo+i] = rs.each[i].log()
		}
		s.reducers.Put(rs)
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
