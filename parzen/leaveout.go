package parzen

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// LeaveOneOut sets dst to each training row's log-density under the model of all the other
// rows, with the same settings. A copy of the row counts as another. Manifold's Gaussians are
// shaped anew without the row, which takes about K times as long as fitting did; NonLocal's
// network is not trained anew. A Mixture keeps no rows, and returns [ErrKind].
func (m *Model) LeaveOneOut(ctx context.Context, dst []float64) error {
	t := m.terms
	switch {
	case m.config.Estimator == Mixture:
		return fmt.Errorf("%w: a mixture has no Gaussian for each row to leave out", ErrKind)
	case t.len() < 2:
		return fmt.Errorf("%w: leaving one row out needs at least two", ErrShape)
	}
	if err := check.Room(len(dst), t.len()); err != nil {
		return err
	}
	omit, reshaped := make(omissions, t.len()), make([]float64, t.len())
	for i := range omit {
		omit[i], reshaped[i] = []int32{int32(i)}, math.Inf(-1)
	}
	if m.config.Estimator == Manifold {
		if err := m.reshape(ctx, reshaped, omit); err != nil {
			return err
		}
	}
	if err := m.summer.batch(ctx, dst, m.rows, omit, m.config.Workers); err != nil {
		return err
	}
	// The others' weight is summed from both ends, since a subtraction could lose it.
	after := make([]float64, t.len())
	for i := t.len() - 1; i > 0; i-- {
		after[i-1] = after[i] + t.weights[i]
	}
	before := 0.0
	for i, weight := range t.weights {
		dst[i] = logAdd(dst[i], reshaped[i]) + math.Log(t.total) - math.Log(before+after[i])
		before += weight
	}
	return nil
}

// reshape finds, for each row, the Gaussians that it helped to shape, and adds them to its
// omissions. It adds to sums their terms at the row, as they would have been without it.
func (m *Model) reshape(ctx context.Context, sums []float64, omit omissions) error {
	t, workers := m.terms, m.config.Workers
	k := min(m.config.K, t.len()-1)
	index, err := knn.Fit(ctx, m.rows, knn.Config{Borrow: true, Workers: workers})
	if err != nil {
		return err
	}
	lists, err := index.SearchSelf(ctx, nil, nil, k+1)
	if err != nil {
		return err
	}
	type buffers struct {
		pca        atlas.PCA
		gauge      gauge
		directions mat.Matrix
		spreads    []float32
		others     []int32
	}
	all, values := make([]buffers, min(t.len()*k, par.Workers(workers))), make([]float64, t.len()*k)
	err = par.Each(ctx, workers, len(values), func(pair, worker int) error {
		b, g, list, rank := &all[worker], t.at(pair/k), lists[pair/k], pair%k
		b.directions.Resize(t.dim(), t.cols())
		b.spreads, b.others = scratch.Resize(b.spreads, t.dim()), b.others[:0]
		for other, n := range list {
			if other != rank {
				b.others = append(b.others, int32(n.ID))
			}
		}
		g.Directions, g.Spreads = b.directions, b.spreads
		err := b.pca.Fit(g.Directions, g.Spreads, g.Mean, m.rows, b.others)
		mendLengths(g.Directions)
		values[pair] = b.gauge.term(g, g.peak()-math.Log(t.total), m.rows.Row(list[rank].ID))
		return err
	})
	for pair, term := range values {
		row := lists[pair/k][pair%k].ID
		sums[row], omit[row] = logAdd(sums[row], term), append(omit[row], int32(pair/k))
	}
	for _, omitted := range omit {
		slices.Sort(omitted)
	}
	return err
}
