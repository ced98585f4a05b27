package tangentdist

// A batch is ranked row by row, not query by query: each row's plane is made or
// fetched once, and stays in cache for all the queries that shortlist it.

import (
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// SearchBatch is Search for each row of queries. Its working memory is bounded, at about 200 MB.
func (m *Model) SearchBatch(ctx context.Context, dst [][]knn.Neighbor, queries mat.Matrix, k int) ([][]knn.Neighbor, error) {
	if err := checkK(k); err != nil {
		return nil, err
	}
	if err := m.checkQueries(queries); err != nil {
		return nil, err
	}
	dst = resize(dst, queries.Rows)
	err := m.serve(ctx, queries, k, func(query int, nearest []knn.Neighbor, _ *worker) {
		dst[query] = append(dst[query][:0], nearest...)
	})
	if err != nil {
		return nil, err
	}
	return dst, nil
}

func (m *Model) checkQueries(queries mat.Matrix) error {
	if err := check.Shape("the queries", queries, queries.Rows, m.rows.Cols); err != nil {
		return err
	}
	return check.Finite(queries)
}

// A round holds at most roundValues values of queries and their planes, and roundPairs shortlisted rows.
const roundValues, roundPairs = 1 << 25, 1 << 20

// A round is some queries that are ranked together.
type round struct {
	queries, planes mat.Matrix
	lists           [][]knn.Neighbor

	// Each row that is on a list has a chain of the pairs that it is in.
	rows  []int32 // in order of first appearance, which keeps similar rows together
	heads []int32 // by row: its first pair, counted from 1
	pairs []pair
}

// A pair is a place on a query's list, and links to the next one with the same row.
type pair struct{ query, place, next int32 }

// rounds cuts n queries into equal rounds, and returns their number.
func (m *Model) rounds(n, k int) int {
	size := max(1, min(roundValues/m.rows.Cols/(1+m.queryTangents()), roundPairs/m.shortlistLength(k)))
	return (n + size - 1) / size
}

// serve delivers the k nearest rows of each query, from any of the threads.
func (m *Model) serve(ctx context.Context, queries mat.Matrix, k int, deliver func(query int, nearest []knn.Neighbor, w *worker)) (err error) {
	var r round
	for i, rounds := 0, m.rounds(queries.Rows, k); i < rounds; i++ {
		lo, hi := par.Split(queries.Rows, rounds, i)
		r.queries.Resize(hi-lo, queries.Cols)
		if err := m.each(ctx, hi-lo, func(i int, _ *worker) error { return m.prepare(r.queries.Row(i), queries.Row(lo+i), lo+i) }); err != nil {
			return err
		}
		if r.planes.Resize((hi-lo)*m.queryTangents(), queries.Cols); r.planes.Rows > 0 {
			if err := m.planes(ctx, r.planes, r.queries, lo); err != nil {
				return err
			}
		}
		if r.lists, err = m.index.SearchBatch(ctx, r.lists, r.queries, m.shortlistLength(k)); err != nil {
			return err
		}
		if err := m.rank(ctx, &r, k, func(i int, nearest []knn.Neighbor, w *worker) { deliver(lo+i, nearest, w) }); err != nil {
			return err
		}
		m.report(hi, queries.Rows)
	}
	return ctx.Err()
}

// searchSelf returns the k nearest other rows of each of the given rows.
func (m *Model) searchSelf(ctx context.Context, ids []int, k int) (all [][]knn.Neighbor, err error) {
	var r round
	all = make([][]knn.Neighbor, len(ids))
	for i, rounds := 0, m.rounds(len(ids), k); i < rounds; i++ {
		lo, hi := par.Split(len(ids), rounds, i)
		r.queries.Resize(hi-lo, m.rows.Cols)
		r.planes.Resize((hi-lo)*m.queryTangents(), m.rows.Cols)
		for i, id := range ids[lo:hi] {
			copy(r.queries.Row(i), m.rows.Row(id))
			if m.stored.Rows > 0 && r.planes.Rows > 0 {
				mat.Copy(atlas.Part(r.planes, m.config.Dim, i), atlas.Part(m.stored, m.config.Dim, id))
			}
		}
		if m.stored.Rows == 0 && r.planes.Rows > 0 {
			if err := m.planes(ctx, r.planes, r.queries, lo); err != nil {
				return nil, err
			}
		}
		if r.lists, err = m.index.SearchSelf(ctx, r.lists, ids[lo:hi], m.shortlistLength(k)); err != nil {
			return nil, err
		}
		if err := m.rank(ctx, &r, k, func(i int, nearest []knn.Neighbor, _ *worker) { all[lo+i] = slices.Clone(nearest) }); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// rank gives the round's lists their tangent distances, and delivers the k nearest of each.
func (m *Model) rank(ctx context.Context, r *round, k int, deliver func(query int, nearest []knn.Neighbor, w *worker)) error {
	r.chain(m.rows.Rows)
	err := m.each(ctx, len(r.rows), func(i int, w *worker) error {
		row := int(r.rows[i])
		plane, err := m.rowPlane(w, row)
		for at := r.heads[row]; at > 0 && err == nil; at = r.pairs[at-1].next {
			query, place := int(r.pairs[at-1].query), r.pairs[at-1].place
			r.lists[query][place].Distance = m.distance(w, r.queries.Row(query), atlas.Part(r.planes, m.queryTangents(), query), row, plane)
		}
		return err
	})
	if err != nil {
		return err
	}
	return m.each(ctx, len(r.lists), func(i int, w *worker) error {
		deliver(i, keepNearest(r.lists[i], k), w)
		return nil
	})
}

func (r *round) chain(rows int) {
	r.rows, r.heads, r.pairs = r.rows[:0], resize(r.heads, rows), slices.Grow(r.pairs[:0], len(r.lists)*len(r.lists[0]))
	clear(r.heads)
	for query, list := range r.lists {
		for place, n := range list {
			if r.heads[n.ID] == 0 {
				r.rows = append(r.rows, int32(n.ID))
			}
			r.pairs = append(r.pairs, pair{int32(query), int32(place), r.heads[n.ID]})
			r.heads[n.ID] = int32(len(r.pairs))
		}
	}
}
