package tangentdist

import (
	"cmp"
	"context"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// localPCA is the Source of the principal directions of a point's nearest rows.
// A row that equals the point stands for the point itself, and is left out once.
type localPCA struct {
	rows               mat.Matrix
	index              *knn.Index // of the rows
	neighbors, workers int

	pool scratch.Pool[localBuffers]
}

type localBuffers struct {
	pca    atlas.PCA
	found  []knn.Neighbor
	others []int32
}

func (l *localPCA) Tangents(directions mat.Matrix, spreads, x []float32) (err error) {
	if err := l.check(directions, mat.RowVector(spreads), mat.RowVector(x)); err != nil {
		return err
	}
	b := l.pool.Get()
	defer l.pool.Put(b)
	if b.found, err = l.index.Search(b.found, x, l.neighbors+1); err != nil {
		return err
	}
	return l.fit(b, directions, spreads, x, b.found)
}

// searchRows is the number of points whose neighbours are held at once.
const searchRows = 4096

func (l *localPCA) TangentsBatch(ctx context.Context, directions, spreads, x mat.Matrix) (err error) {
	if err := l.check(directions, spreads, x); err != nil {
		return err
	}
	var lists [][]knn.Neighbor
	for lo := 0; lo < x.Rows && err == nil; lo += searchRows {
		if lists, err = l.index.SearchBatch(ctx, lists, x.Slice(lo, min(lo+searchRows, x.Rows)), l.neighbors+1); err != nil {
			return err
		}
		err = par.Each(ctx, l.workers, len(lists), func(task, _ int) error {
			b, i := l.pool.Get(), lo+task
			defer l.pool.Put(b)
			return l.fit(b, atlas.Part(directions, spreads.Cols, i), spreads.Row(i), x.Row(i), lists[task])
		})
	}
	return err
}

// fit takes what a search for one neighbour too many found.
func (l *localPCA) fit(b *localBuffers, directions mat.Matrix, spreads, x []float32, found []knn.Neighbor) error {
	if found[0].Distance == 0 {
		found = found[1:]
	}
	b.others = b.others[:0]
	for _, n := range found[:min(len(found), l.neighbors)] {
		b.others = append(b.others, int32(n.ID))
	}
	return b.pca.Fit(directions, spreads, x, l.rows, b.others)
}

func (l *localPCA) check(directions, spreads, x mat.Matrix) error {
	if err := cmp.Or(
		check.Shape("the input", x, x.Rows, l.index.Width()),
		check.Shape("the values", spreads, x.Rows, spreads.Cols),
		check.Shape("the destination", directions, x.Rows*spreads.Cols, x.Cols),
	); err != nil {
		return err
	}
	return check.Finite(x)
}
