package tangentdist

// A batch is ranked row by row, not query by query: each row's plane is made or
// fetched once, and stays in cache for all the queries that shortlist it.

import (
	"context"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// SearchBatch is Search for each row of queries. Its working memory is bounded, at about 200 MB.
func (m *Model) SearchBatch(ctx context.Context, dst [][]knn.Neighbor, queries mat.Matrix, k int) ([][]knn.Neighbor, error) {
	if err := m.checkQueries(queries); err != nil {
		return dst[:0], err
	}
	return m.list(ctx, dst, queries.Rows, k, m.outside(queries))
}

// SearchSelf is SearchBatch for the model's own rows of the given numbers, or for
// all of them if ids is nil. Each is left out of its own result.
func (m *Model) SearchSelf(ctx context.Context, dst [][]knn.Neighbor, ids []int, k int) ([][]knn.Neighbor, error) {
	if i := slices.IndexFunc(ids, func(id int) bool { return id < 0 || id >= m.rows.Rows }); i >= 0 {
		return dst[:0], fmt.Errorf("%w: there is no row %d among %d", ErrValue, ids[i], m.rows.Rows)
	}
	if ids == nil {
		ids = ints.Range(0, m.rows.Rows)
	}
	return m.list(ctx, dst, len(ids), k, m.own(ids))
}

func (m *Model) list(ctx context.Context, dst [][]knn.Neighbor, queries, k int, fill filler) ([][]knn.Neighbor, error) {
	if err := checkK(k); err != nil {
		return dst[:0], err
	}
	dst = scratch.Resize(dst, queries)
	err := m.serve(ctx, queries, k, fill, func(query int, nearest []knn.Neighbor, _ *worker) {
		dst[query] = append(dst[query][:0], nearest...)
	})
	if err != nil {
		return dst[:0], err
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

	rows  []int32 // those on a list, in order of first appearance, which keeps similar rows together
	ends  []int32 // by row: where its pairs end
	pairs []pair  // in the order of rows
}

// A pair is a place on a query's list. Its distance waits here, since a store to the list would stall the next.
type pair struct {
	query, place int32
	distance     float64
}

// A filler sets a round's queries, planes and shortlists of the given length, for
// the batch's queries from number first on.
type filler func(ctx context.Context, r *round, first, length int) error

func (m *Model) outside(queries mat.Matrix) filler {
	return func(ctx context.Context, r *round, first, length int) (err error) {
		if err := m.prepareAll(ctx, r.queries, queries.Slice(first, first+r.queries.Rows), first); err != nil {
			return err
		}
		if err := m.planes(ctx, r.planes, r.queries, first); err != nil {
			return err
		}
		r.lists, err = m.index.SearchBatch(ctx, r.lists, r.queries, length)
		return err
	}
}

func (m *Model) own(all []int) filler {
	return func(ctx context.Context, r *round, first, length int) (err error) {
		ids, known := all[first:first+r.queries.Rows], m.stored.Rows > 0 && r.planes.Rows > 0
		for i, id := range ids {
			copy(r.queries.Row(i), m.rows.Row(id))
			if known {
				mat.Copy(atlas.Part(r.planes, m.config.Dim, i), atlas.Part(m.stored, m.config.Dim, id))
			}
		}
		if !known {
			if err := m.planes(ctx, r.planes, r.queries, first); err != nil {
				return err
			}
		}
		r.lists, err = m.index.SearchSelf(ctx, r.lists, ids, length)
		return err
	}
}

// serve delivers the k nearest rows of each query, from any of the threads.
func (m *Model) serve(ctx context.Context, queries, k int, fill filler, deliver func(query int, nearest []knn.Neighbor, w *worker)) error {
	r, reused := m.rounds.Get().(*round)
	if !reused {
		r = new(round)
	}
	defer m.rounds.Put(r)
	length := m.shortlistLength(k)
	size := max(1, min(roundValues/m.rows.Cols/(1+m.queryTangents()), roundPairs/length))
	for i, rounds := 0, ints.CeilDiv(queries, size); i < rounds; i++ {
		lo, hi := par.Split(queries, rounds, i)
		r.queries.Resize(hi-lo, m.rows.Cols)
		r.planes.Resize((hi-lo)*m.queryTangents(), m.rows.Cols)
		if err := fill(ctx, r, lo, length); err != nil {
			return err
		}
		if err := m.rank(ctx, r, k, func(i int, nearest []knn.Neighbor, w *worker) { deliver(lo+i, nearest, w) }); err != nil {
			return err
		}
		m.report(hi, queries)
	}
	return ctx.Err()
}

// rank gives the round's lists their tangent distances, and delivers the k nearest of each.
func (m *Model) rank(ctx context.Context, r *round, k int, deliver func(query int, nearest []knn.Neighbor, w *worker)) error {
	r.group(m.rows.Rows)
	width, tangents := m.rows.Cols, m.queryTangents()
	planeOf := func(query int) []float32 { return r.planes.Data[query*tangents*width:][:tangents*width] }
	err := m.each(ctx, len(r.rows), func(i int, w *worker) error {
		row, first := int(r.rows[i]), 0
		if i > 0 {
			first = int(r.ends[r.rows[i-1]])
		}
		plane, err := m.rowPlane(w, row)
		for at := first; at < int(r.ends[row]) && err == nil; at++ {
			query, next := int(r.pairs[at].query), int(r.pairs[min(at+1, len(r.pairs)-1)].query)
			w.ruler.next = [2][]float32{r.queries.Row(next), planeOf(next)}
			r.pairs[at].distance = m.distance(w, r.queries.Row(query), mat.Of(tangents, width, planeOf(query)), row, plane)
		}
		w.ruler.next = [2][]float32{} // the worker outlives the round
		return err
	})
	if err != nil {
		return err
	}
	for _, p := range r.pairs {
		r.lists[p.query][p.place].Distance = p.distance
	}
	return m.each(ctx, len(r.lists), func(i int, w *worker) error {
		deliver(i, keepNearest(r.lists[i], k), w)
		return nil
	})
}

// group sorts the lists' places by row, by counting.
func (r *round) group(rows int) {
	r.rows, r.ends = r.rows[:0], scratch.Resize(r.ends, rows)
	clear(r.ends)
	for _, list := range r.lists {
		for _, n := range list {
			if r.ends[n.ID]++; r.ends[n.ID] == 1 {
				r.rows = append(r.rows, int32(n.ID))
			}
		}
	}
	var total int32
	for _, row := range r.rows {
		r.ends[row], total = total, total+r.ends[row]
	}
	r.pairs = scratch.Resize(r.pairs, int(total))
	for query, list := range r.lists {
		for place, n := range list {
			r.pairs[r.ends[n.ID]] = pair{query: int32(query), place: int32(place)}
			r.ends[n.ID]++
		}
	}
}
