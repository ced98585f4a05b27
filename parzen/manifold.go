// Manifold Parzen (Vincent and Bengio 2003) stacks the differences from a row to its k
// nearest others. Their top d right singular vectors are the Gaussian's directions, and a
// singular value s gives its direction the variance σ² + s²/k.

package parzen

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// The neighbours of stretchRows rows are held at once, and a thread takes rowsPerTask of them at a time.
const stretchRows, rowsPerTask = 8192, 48

func fitManifold(ctx context.Context, data table, c Config, report reporter) (gaussians, error) {
	x := data.rows
	k := min(c.K, x.Rows-1)
	g := newGaussians(x, min(c.Dim, k, x.Cols), data.weights)
	if k == 0 {
		return g, nil
	}
	index, err := knn.Fit(ctx, x, knn.Config{Borrow: true, Workers: c.Workers})
	if err != nil {
		return g, err
	}
	g.neighbors = make([]int32, x.Rows*k)
	pcas := make([]atlas.PCA, min(x.Rows, par.Workers(c.Workers)))
	var lists [][]knn.Neighbor
	for lo := 0; lo < x.Rows && err == nil; lo += stretchRows {
		hi := min(lo+stretchRows, x.Rows)
		if lists, err = index.SearchSelf(ctx, lists, ints.Range(lo, hi), k); err != nil {
			break
		}
		err = par.Each(ctx, c.Workers, ints.CeilDiv(len(lists), rowsPerTask), func(task, worker int) error {
			for i := lo + task*rowsPerTask; i < min(hi, lo+(task+1)*rowsPerTask); i++ {
				at, ids := g.at(i), g.neighborsOf(i)
				for m, n := range lists[i-lo] {
					ids[m] = int32(n.ID)
				}
				if err := pcas[worker].Fit(at.Directions, at.Spreads, at.Mean, x, ids); err != nil {
					return err
				}
			}
			return nil
		})
		report(float64(hi) / float64(x.Rows))
	}
	return g, err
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
		gauge      atlas.Gauge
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
		values[pair] = g.peak() - math.Log(t.total) - g.fall(&b.gauge, m.rows.Row(list[rank].ID))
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
