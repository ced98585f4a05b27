package atlas

// Local PCA stacks the differences from a point x to its k nearest other rows. Their
// right singular vectors are the directions at x, and s/√k is the spread along each
// (Vincent and Bengio 2003, Manifold Parzen Windows).

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A PCA finds the principal directions of one neighbourhood at a time. It keeps its
// buffers, and serves one goroutine. The zero value is ready.
type PCA struct {
	factoriser mat.Factoriser
	z          mat.Matrix
	centre     mat.Matrix
}

// A spread under this share of the greatest is rounding error.
const leastSpread = 1e-5

// Fit sets the rows of directions to the leading principal directions of some of the
// index's rows about the centre, or about their mean if it is nil. Spreads receives the
// root mean square along each. Past the neighbourhood's rank, both are zero.
func (p *PCA) Fit(directions mat.Matrix, spreads, centre []float32, index *knn.Index, neighbors []knn.Neighbor) error {
	directions.Zero()
	clear(spreads)
	if len(neighbors) == 0 {
		return nil
	}
	origin := centre
	if centre == nil {
		origin = index.Row(neighbors[0].ID) // so that the mean is taken of small numbers
	}
	p.z.Resize(len(neighbors), index.Cols())
	for i, n := range neighbors {
		asm.Combine(asm.Row(p.z.Row(i)), 1, asm.Row(index.Row(n.ID)), -1, asm.Row(origin))
	}
	if z := p.z.Block(); centre == nil {
		p.centre.Resize(1, z.Cols)
		p.centre.Zero()
		asm.AddColumnSums(p.centre.Data, z)
		asm.Combine(z, 1, z, -1/float32(z.Rows), asm.Repeat(p.centre.Data, z.Rows))
	}
	k := min(len(spreads), p.z.Rows, p.z.Cols)
	p.factoriser.Workers = 1
	if err := p.factoriser.SVD(mat.Matrix{}, spreads[:k], directions.Slice(0, k), p.z); errors.Is(err, mat.ErrNotFinite) {
		return fmt.Errorf("%w: the distances between rows overflow float32", check.ErrValue)
	} else if err != nil {
		return err
	}
	for j := k - 1; j >= 0; j-- {
		if spreads[j] <= leastSpread*spreads[0] {
			spreads[j] = 0
			clear(directions.Row(j))
		}
		spreads[j] /= float32(math.Sqrt(float64(len(neighbors))))
	}
	return nil
}

// A LocalPCA gives the directions at any point from its nearest rows in an index.
// A row that equals the point stands for the point itself, and is left out once.
// It is safe to share between goroutines.
type LocalPCA struct {
	Index     *knn.Index
	Neighbors int
	Workers   int

	pool scratch.Pool[localBuffers]
}

type localBuffers struct {
	pca       PCA
	neighbors []knn.Neighbor
}

// Tangents is PCA.Fit about x. After its first call it allocates nothing.
func (l *LocalPCA) Tangents(directions mat.Matrix, spreads, x []float32) error {
	if err := l.check(directions, mat.RowVector(spreads), mat.RowVector(x)); err != nil {
		return err
	}
	b := l.pool.Get()
	defer l.pool.Put(b)
	found, err := l.Index.Search(b.neighbors, x, l.Neighbors+1)
	if err != nil {
		return err
	}
	b.neighbors = found
	return b.pca.Fit(directions, spreads, x, l.Index, l.others(found))
}

// searchRows is the number of points whose neighbours are held at once.
const searchRows = 4096

// TangentsBatch is Tangents for each row of x, laid out as an Atlas's directions and weights are.
func (l *LocalPCA) TangentsBatch(ctx context.Context, directions, spreads, x mat.Matrix) (err error) {
	if err := l.check(directions, spreads, x); err != nil {
		return err
	}
	var lists [][]knn.Neighbor
	for lo := 0; lo < x.Rows && err == nil; lo += searchRows {
		if lists, err = l.Index.SearchBatch(ctx, lists, x.Slice(lo, min(lo+searchRows, x.Rows)), l.Neighbors+1); err != nil {
			return err
		}
		err = par.Each(ctx, l.Workers, len(lists), func(task, _ int) error {
			b, i := l.pool.Get(), lo+task
			defer l.pool.Put(b)
			return b.pca.Fit(Part(directions, spreads.Cols, i), spreads.Row(i), x.Row(i), l.Index, l.others(lists[task]))
		})
	}
	return err
}

// others drops the point itself from a search for one neighbour too many.
func (l *LocalPCA) others(found []knn.Neighbor) []knn.Neighbor {
	if len(found) > 0 && found[0].Distance == 0 {
		return found[1:]
	}
	return found[:min(len(found), l.Neighbors)]
}

func (l *LocalPCA) check(directions, spreads, x mat.Matrix) error {
	if err := cmp.Or(
		check.Shape("the input", x, x.Rows, l.Index.Cols()),
		check.Shape("the values", spreads, x.Rows, spreads.Cols),
		check.Shape("the destination", directions, x.Rows*spreads.Cols, x.Cols),
	); err != nil {
		return err
	}
	return check.Finite(x)
}
