package pangolin

import (
	"cmp"
	"context"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// A tangentFinder gives the tangents at scaled rows.
type tangentFinder interface {
	Dim() int
	Tangents(dst mat.Matrix, values, z []float32) error
	TangentsBatch(ctx context.Context, dst, values, z mat.Matrix) error
}

const (
	findTangents = "find tangents"
	useJacobian  = "measure a Jacobian, which needs an auto-encoder"
)

// Dim returns the dimension of the data's surface as given or estimated for
// training, or 0 if training needed none.
func (m *Model) Dim() int {
	if e, ok := m.estimator.(tangentFinder); ok {
		return e.Dim()
	}
	return 0
}

// EstimateDim estimates the dimension of the surface that data lies near, once
// scaled, from up to 5,000 evenly spaced rows.
func (m *Model) EstimateDim(ctx context.Context, data *dataset.Data) (int, error) {
	in, err := m.input(data)
	if err != nil {
		return 0, err
	}
	z := mat.New(min(data.X.Rows, 5000), m.Width())
	for k := range z.Rows {
		row, i := z.Slice(k, k+1), int(int64(k)*int64(data.X.Rows)/int64(z.Rows))
		in.read(row, i)
		if err := in.explain(check.Finite(row), row, i); err != nil {
			return 0, err
		}
	}
	return ae.EstimateDim(ctx, z, m.workers)
}

// Tangents sets the K rows of dst to the directions in which the data varies at
// x, and values to their K singular values, largest first.
//
// The rows are orthonormal in the input's units, and for every k the first k
// span the encoder's k leading directions. The values are those of the
// encoder's Jacobian, so they refer to scaled units.
//
// An energy gives its flattest directions, and as values their flatness, which
// is near 1 along the surface and near 0 across it.
//
// A k-NN model gives those of its [TangentSource]. With [LocalPCA] the values are
// the neighbours' spreads, and rows past their rank are zero.
func (m *Model) Tangents(dst mat.Matrix, values, x []float32) error {
	e, err := able[tangentFinder](m, findTangents)
	if err != nil {
		return err
	}
	if err := m.withRow(x, func(z []float32) error { return e.Tangents(dst, values, z) }); err != nil {
		return err
	}
	m.scaler.stretch.apply(dst)
	return nil
}

// TangentsAbove is [Model.Tangents], but keeps only those whose singular values
// exceed the threshold, and returns their number. The other rows and values become 0.
func (m *Model) TangentsAbove(dst mat.Matrix, values, x []float32, threshold float32) (count int, err error) {
	e, err := able[encoder](m, useJacobian)
	if err != nil {
		return 0, err
	}
	err = m.withRow(x, func(z []float32) (err error) {
		count, err = e.TangentsAbove(dst, values, z, threshold)
		return err
	})
	if err != nil {
		return 0, err
	}
	m.scaler.stretch.apply(dst)
	return count, nil
}

// TangentsBatch is [Model.Tangents] for each of the n rows of data. The matrix
// values is n×K, and the tangents of row i are rows i·K to i·K+K−1 of dst.
func (m *Model) TangentsBatch(ctx context.Context, dst, values mat.Matrix, data *dataset.Data) error {
	e, err := able[tangentFinder](m, findTangents)
	if err != nil {
		return err
	}
	return m.tangentsBatch(ctx, dst, values, data, e.TangentsBatch)
}

// TangentsAboveBatch is [Model.TangentsAbove] for each row of data, laid out as
// by [Model.TangentsBatch].
func (m *Model) TangentsAboveBatch(ctx context.Context, dst, values mat.Matrix, data *dataset.Data, threshold float32) error {
	e, err := able[encoder](m, useJacobian)
	if err != nil {
		return err
	}
	return m.tangentsBatch(ctx, dst, values, data, func(ctx context.Context, dst, values, z mat.Matrix) error {
		return e.TangentsAboveBatch(ctx, dst, values, z, threshold)
	})
}

func (m *Model) tangentsBatch(ctx context.Context, dst, values mat.Matrix, data *dataset.Data, find func(ctx context.Context, dst, values, z mat.Matrix) error) error {
	in, err := m.input(data)
	if err != nil {
		return err
	}
	n, k := data.X.Rows, values.Cols
	if err := cmp.Or(check.Shape("the values", values, n, k), check.Shape("the destination", dst, n*k, m.Width())); err != nil {
		return err
	}
	return in.each(ctx, func(z mat.Matrix, lo, hi int) error {
		if err := find(ctx, dst.Slice(lo*k, hi*k), values.Slice(lo, hi), z); err != nil {
			return err
		}
		return m.scaler.stretch.applyEach(ctx, dst.Slice(lo*k, hi*k), k, m.workers)
	})
}

// JacobianNorms sets dst[i] to ‖J‖² at row i of data: the sum of the squares of
// all the singular values, of which [Model.Tangents] gives the largest.
func (m *Model) JacobianNorms(ctx context.Context, dst []float32, data *dataset.Data) error {
	e, err := able[encoder](m, useJacobian)
	if err != nil {
		return err
	}
	in, err := m.input(data)
	if err != nil {
		return err
	}
	if err := check.Room(len(dst), data.X.Rows); err != nil {
		return err
	}
	return in.each(ctx, func(z mat.Matrix, lo, hi int) error { return e.JacobianNorms(ctx, dst[lo:hi], z) })
}
