package knn

import (
	"cmp"
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

func nearest(k int) goal         { return goal{k, unlimited} }
func within(radius float64) goal { return goal{math.MaxInt, radius} }

func (g goal) check() error {
	switch {
	case g.k < 1:
		return check.BadConfig("k is %d, and must be at least 1", g.k)
	case !(g.radius >= 0):
		return check.BadConfig("the radius is %v, and must be at least 0", g.radius)
	}
	return nil
}

// Search returns the k rows nearest to the query, or all if there are fewer.
func (x *Index) Search(dst []Neighbor, query []float32, k int) ([]Neighbor, error) {
	return x.searchOne(dst, query, nearest(k))
}

// Within returns the rows at most radius from the query, nearest first.
func (x *Index) Within(dst []Neighbor, query []float32, radius float64) ([]Neighbor, error) {
	return x.searchOne(dst, query, within(radius))
}

func (x *Index) searchOne(dst []Neighbor, query []float32, g goal) ([]Neighbor, error) {
	if err := g.check(); err != nil {
		return dst[:0], err
	}
	if err := x.checkQueries(mat.RowVector(query)); err != nil {
		return dst[:0], err
	}
	s := x.searchers.Get()
	defer x.searchers.Put(s)
	s.reset(1, nil)
	list := &s.lists[0]
	// The list grows in dst, so that a longer result than any before it needs no other room.
	own := list.found
	if g.radius != unlimited {
		list.found = dst
	}
	s.aim(0, x.config.Metric, query, noID, g)
	s.run(x.current.Load())
	if dst = append(dst[:0], list.result()...); g.radius != unlimited {
		list.found = own
	}
	return dst, nil
}

// Reduce gives r the rows near the query.
func (x *Index) Reduce(r Reducer, query []float32) error {
	if err := x.checkQueries(mat.RowVector(query)); err != nil {
		return err
	}
	s := x.searchers.Get()
	defer x.searchers.Put(s)
	s.reset(1, nil)
	s.aimAt(0, x.config.Metric, query, r)
	s.run(x.current.Load())
	return nil
}

func (x *Index) checkQueries(queries mat.Matrix) error {
	if err := check.Shape("the query", queries, queries.Rows, x.cols); err != nil {
		return err
	}
	return x.config.Metric.checkValues(queries, 0)
}

// SearchBatch is Search for each row of queries.
func (x *Index) SearchBatch(ctx context.Context, dst [][]Neighbor, queries mat.Matrix, k int) ([][]Neighbor, error) {
	return x.searchBatch(ctx, dst, queries, nearest(k))
}

// WithinBatch is Within for each row of queries.
func (x *Index) WithinBatch(ctx context.Context, dst [][]Neighbor, queries mat.Matrix, radius float64) ([][]Neighbor, error) {
	return x.searchBatch(ctx, dst, queries, within(radius))
}

func (x *Index) searchBatch(ctx context.Context, dst [][]Neighbor, queries mat.Matrix, g goal) ([][]Neighbor, error) {
	if err := x.checkQueries(queries); err != nil {
		return dst[:0], err
	}
	return x.list(ctx, dst, request{snap: x.current.Load(), count: queries.Rows, queries: queries, goal: g})
}

// SearchSelf returns, for the row with each of the ids, the k nearest other
// rows. A copy of a row counts as another. Nil stands for all ids, in rising order.
func (x *Index) SearchSelf(ctx context.Context, dst [][]Neighbor, ids []int, k int) ([][]Neighbor, error) {
	return x.searchSelf(ctx, dst, ids, nearest(k))
}

// WithinSelf is SearchSelf for the other rows at most radius away.
func (x *Index) WithinSelf(ctx context.Context, dst [][]Neighbor, ids []int, radius float64) ([][]Neighbor, error) {
	return x.searchSelf(ctx, dst, ids, within(radius))
}

func (x *Index) searchSelf(ctx context.Context, dst [][]Neighbor, ids []int, g goal) ([][]Neighbor, error) {
	snap := x.current.Load()
	for _, id := range ids {
		if snap.row(id) == nil {
			return dst[:0], unknownID(id)
		}
	}
	if ids == nil {
		ids = snap.ids()
	}
	return x.list(ctx, dst, request{snap: snap, count: len(ids), ids: ids, goal: g})
}

func (x *Index) list(ctx context.Context, dst [][]Neighbor, r request) ([][]Neighbor, error) {
	if err := r.goal.check(); err != nil {
		return dst[:0], err
	}
	r.results = scratch.Resize(dst, r.count)
	if err := x.serve(ctx, r); err != nil {
		return r.results[:0], err
	}
	return r.results, nil
}

// ReduceBatch gives reducers[i] the rows near row i of queries. Different
// reducers run at once.
func (x *Index) ReduceBatch(ctx context.Context, reducers []Reducer, queries mat.Matrix) error {
	if err := cmp.Or(check.Room(len(reducers), queries.Rows), x.checkQueries(queries)); err != nil {
		return err
	}
	return x.serve(ctx, request{snap: x.current.Load(), count: queries.Rows, queries: queries, reducers: reducers})
}
