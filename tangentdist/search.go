package tangentdist

import (
	"cmp"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// Search returns the k rows of the query's shortlist that are nearest in tangent distance,
// or all if there are fewer. Rows at equal distances come in order of their numbers.
func (m *Model) Search(dst []knn.Neighbor, query []float32, k int) ([]knn.Neighbor, error) {
	if err := checkK(k); err != nil {
		return dst[:0], err
	}
	w := m.workers.Get()
	defer m.workers.Put(w)
	nearest, err := m.search(w, query, k)
	if err != nil {
		return dst[:0], err
	}
	return append(dst[:0], nearest...), nil
}

func checkK(k int) error {
	if k < 1 {
		return check.BadConfig("k is %d, and must be at least 1", k)
	}
	return nil
}

// search returns its result in w's memory.
func (m *Model) search(w *worker, query []float32, k int) (nearest []knn.Neighbor, err error) {
	if err := m.prepareQuery(w, query); err != nil {
		return nil, err
	}
	query = w.query.Data
	if w.queryPlane.Cols == 0 {
		w.ruler.reserve(2*m.config.Dim, len(query))
	}
	w.queryPlane.Resize(m.queryTangents(), len(query))
	if w.queryPlane.Rows > 0 {
		if err := m.plane(w.queryPlane, query, w); err != nil {
			return nil, err
		}
	}
	if w.shortlist, err = m.index.Search(w.shortlist, query, m.shortlistLength(k)); err != nil {
		return nil, err
	}
	for i, n := range w.shortlist {
		plane, err := m.rowPlane(w, n.ID)
		if err != nil {
			return nil, err
		}
		w.shortlist[i].Distance = m.distance(w, query, w.queryPlane, n.ID, plane)
	}
	return keepNearest(w.shortlist, k), nil
}

func (m *Model) prepareQuery(w *worker, query []float32) error {
	if err := cmp.Or(check.Width("the query", len(query), m.rows.Cols), check.Finite(mat.RowVector(query))); err != nil {
		return err
	}
	w.query.Resize(1, len(query))
	return m.prepare(w.query.Data, query, 0)
}

// queryTangents is the number of rows in a query's plane.
func (m *Model) queryTangents() int {
	if m.config.Sides == Rows {
		return 0
	}
	return m.config.Dim
}

func (m *Model) shortlistLength(k int) int {
	if m.config.Shortlist == All {
		return m.rows.Rows
	}
	return min(max(m.config.Shortlist, k), m.rows.Rows)
}

// rowPlane returns a row's plane, which lasts until w's next.
func (m *Model) rowPlane(w *worker, row int) (mat.Matrix, error) {
	switch {
	case m.config.Sides == Query:
		return mat.Matrix{}, nil
	case m.stored.Rows > 0:
		return atlas.Part(m.stored, m.config.Dim, row), nil
	}
	w.rowPlane.Resize(m.config.Dim, m.rows.Cols)
	return w.rowPlane, m.plane(w.rowPlane, m.rows.Row(row), w)
}

func (m *Model) distance(w *worker, query []float32, queryPlane mat.Matrix, row int, rowPlane mat.Matrix) float64 {
	return w.ruler.distance(query, m.rows.Row(row), queryPlane, rowPlane, max(0, m.config.Penalty))
}

// keepNearest sorts the k nearest of a list to its front, and returns them.
func keepNearest(list []knn.Neighbor, k int) []knn.Neighbor {
	order := func(a, b knn.Neighbor) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
	}
	nearest := list[:min(k, len(list))]
	slices.SortFunc(nearest, order)
	for _, n := range list[len(nearest):] {
		if last := len(nearest) - 1; n.Distance <= nearest[last].Distance && order(n, nearest[last]) < 0 {
			at, _ := slices.BinarySearchFunc(nearest, n, order)
			copy(nearest[at+1:], nearest[at:last])
			nearest[at] = n
		}
	}
	return nearest
}
