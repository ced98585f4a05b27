package pangolin

import (
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A searcher finds the training rows nearest to scaled rows.
type searcher interface {
	Len() int
	Width() int
	Search(dst []knn.Neighbor, z []float32, k int) ([]knn.Neighbor, error)
	SearchBatch(ctx context.Context, dst [][]knn.Neighbor, z mat.Matrix, k int) ([][]knn.Neighbor, error)
	SearchSelf(ctx context.Context, dst [][]knn.Neighbor, rows []int, k int) ([][]knn.Neighbor, error)
}

// A rangeSearcher finds all those within a radius.
type rangeSearcher interface {
	Within(dst []knn.Neighbor, z []float32, radius float64) ([]knn.Neighbor, error)
	WithinBatch(ctx context.Context, dst [][]knn.Neighbor, z mat.Matrix, radius float64) ([][]knn.Neighbor, error)
	WithinSelf(ctx context.Context, dst [][]knn.Neighbor, rows []int, radius float64) ([][]knn.Neighbor, error)
}

const (
	findNeighbors = "find neighbours"
	searchRadius  = "search by radius, which needs k-NN without tangents"
)

// Neighbors returns the k training rows nearest to x, or all if there are fewer:
// nearest first, and those at equal distances in order. A neighbour's ID is its
// row's number. The result overwrites dst, which may be nil.
func (m *Model) Neighbors(dst []knn.Neighbor, x []float32, k int) ([]knn.Neighbor, error) {
	s, err := able[searcher](m, findNeighbors)
	if err != nil {
		return nil, err
	}
	err = m.withRow(x, func(z []float32) (err error) {
		dst, err = s.Search(dst, z, k)
		return err
	})
	return dst, err
}

// Within is [Model.Neighbors] for all the training rows at most radius from x.
// A model with tangents cannot answer it.
func (m *Model) Within(dst []knn.Neighbor, x []float32, radius float64) ([]knn.Neighbor, error) {
	s, err := able[rangeSearcher](m, searchRadius)
	if err != nil {
		return nil, err
	}
	err = m.withRow(x, func(z []float32) (err error) {
		dst, err = s.Within(dst, z, radius)
		return err
	})
	return dst, err
}

// NeighborsBatch is [Model.Neighbors] for each row of data.
func (m *Model) NeighborsBatch(ctx context.Context, dst [][]knn.Neighbor, data *dataset.Data, k int) ([][]knn.Neighbor, error) {
	s, err := able[searcher](m, findNeighbors)
	if err != nil {
		return nil, err
	}
	return searchBatch(ctx, m, dst, data, s.SearchBatch, k)
}

// WithinBatch is [Model.Within] for each row of data.
func (m *Model) WithinBatch(ctx context.Context, dst [][]knn.Neighbor, data *dataset.Data, radius float64) ([][]knn.Neighbor, error) {
	s, err := able[rangeSearcher](m, searchRadius)
	if err != nil {
		return nil, err
	}
	return searchBatch(ctx, m, dst, data, s.WithinBatch, radius)
}

func searchBatch[Limit int | float64](ctx context.Context, m *Model, dst [][]knn.Neighbor, data *dataset.Data,
	search func(context.Context, [][]knn.Neighbor, mat.Matrix, Limit) ([][]knn.Neighbor, error), limit Limit,
) ([][]knn.Neighbor, error) {
	in, err := m.input(data)
	if err != nil {
		return nil, err
	}
	dst = slices.Grow(dst[:0], data.X.Rows)[:data.X.Rows]
	err = in.eachOf(ctx, searchValues, func(z mat.Matrix, lo, hi int) error {
		lists, err := search(ctx, dst[lo:hi], z, limit)
		copy(dst[lo:hi], lists)
		return err
	})
	if err != nil {
		return nil, err
	}
	return dst, nil
}

// NeighborsSelf returns the k nearest others of each of the given training rows,
// or of all of them if rows is nil. A copy of a row counts as another.
func (m *Model) NeighborsSelf(ctx context.Context, dst [][]knn.Neighbor, rows []int, k int) ([][]knn.Neighbor, error) {
	s, err := able[searcher](m, findNeighbors)
	if err != nil {
		return nil, err
	}
	return s.SearchSelf(ctx, dst, rows, k)
}

// WithinSelf is [Model.NeighborsSelf] for the other rows at most radius away.
func (m *Model) WithinSelf(ctx context.Context, dst [][]knn.Neighbor, rows []int, radius float64) ([][]knn.Neighbor, error) {
	s, err := able[rangeSearcher](m, searchRadius)
	if err != nil {
		return nil, err
	}
	return s.WithinSelf(ctx, dst, rows, radius)
}
