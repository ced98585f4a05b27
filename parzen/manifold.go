// Manifold Parzen (Vincent and Bengio 2003) stacks the differences from a row to its k
// nearest others. Their top d right singular vectors are the Gaussian's directions, and a
// singular value s gives its direction the variance σ² + s²/k.

package parzen

import (
	"context"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/knn"
)

// The neighbours of stretchRows rows are held at once.
const stretchRows = 8192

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
	pcas := make([]atlas.Batch, min(x.Rows, par.Workers(c.Workers)))
	var lists [][]knn.Neighbor
	for lo := 0; lo < x.Rows && err == nil; lo += stretchRows {
		hi := min(lo+stretchRows, x.Rows)
		if lists, err = index.SearchSelf(ctx, lists, ints.Range(lo, hi), k); err != nil {
			break
		}
		err = par.Each(ctx, c.Workers, ints.CeilDiv(len(lists), atlas.BatchRows), func(task, worker int) error {
			from, to := lo+task*atlas.BatchRows, min(hi, lo+(task+1)*atlas.BatchRows)
			for i := from; i < to; i++ {
				for m, n := range lists[i-lo] {
					g.neighbors[i*k+m] = int32(n.ID)
				}
			}
			some := g.slice(from, to, nil)
			err := pcas[worker].Fit(some.directions, some.spreads, some.centres, x, g.neighbors[from*k:to*k])
			mendLengths(some.directions)
			return err
		})
		report(float64(hi) / float64(x.Rows))
	}
	return g, err
}
