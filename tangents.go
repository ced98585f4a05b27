package pangolin

import (
	"cmp"
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// Dim returns the dimension of the data's surface as given or estimated for
// training, or 0 if training needed none.
func (m *Model) Dim() int { return m.encoder.Dim() }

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
	return ae.EstimateDim(ctx, z, m.encoder.Config().Workers)
}

// Tangents sets the K rows of dst to the directions in which the data varies at
// x, and values to their K singular values, largest first.
//
// The rows are orthonormal in the input's units, and for every k the first k
// span the encoder's k leading directions. The values are those of the
// encoder's Jacobian, so they refer to scaled units.
func (m *Model) Tangents(dst mat.Matrix, values, x []float32) error {
	if err := m.withRow(x, func(z []float32) error { return m.encoder.Tangents(dst, values, z) }); err != nil {
		return err
	}
	m.scaler.invertBasis(dst)
	return nil
}

// TangentsAbove is [Model.Tangents], but keeps only those whose singular values
// exceed the threshold, and returns their number. The other rows and values become 0.
func (m *Model) TangentsAbove(dst mat.Matrix, values, x []float32, threshold float32) (count int, err error) {
	err = m.withRow(x, func(z []float32) (err error) {
		count, err = m.encoder.TangentsAbove(dst, values, z, threshold)
		return err
	})
	if err != nil {
		return 0, err
	}
	m.scaler.invertBasis(dst)
	return count, nil
}

// TangentsBatch is [Model.Tangents] for each of the n rows of data. The matrix
// values is n×K, and the tangents of row i are rows i·K to i·K+K−1 of dst.
func (m *Model) TangentsBatch(ctx context.Context, dst, values mat.Matrix, data *dataset.Data) error {
	return m.tangentsBatch(ctx, dst, values, data, m.encoder.TangentsBatch)
}

// TangentsAboveBatch is [Model.TangentsAbove] for each row of data, laid out as
// by [Model.TangentsBatch].
func (m *Model) TangentsAboveBatch(ctx context.Context, dst, values mat.Matrix, data *dataset.Data, threshold float32) error {
	return m.tangentsBatch(ctx, dst, values, data, func(ctx context.Context, dst, values, z mat.Matrix) error {
		return m.encoder.TangentsAboveBatch(ctx, dst, values, z, threshold)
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
		return par.Each(ctx, m.encoder.Config().Workers, hi-lo, func(i, _ int) error {
			m.scaler.invertBasis(dst.Slice((lo+i)*k, (lo+i+1)*k))
			return nil
		})
	})
}

// JacobianNorms sets dst[i] to ‖J‖² at row i of data: the sum of the squares of
// all the singular values, of which [Model.Tangents] gives the largest.
func (m *Model) JacobianNorms(ctx context.Context, dst []float32, data *dataset.Data) error {
	in, err := m.input(data)
	if err != nil {
		return err
	}
	if err := check.Shape("the destination", mat.Of(len(dst), 1, dst), data.X.Rows, 1); err != nil {
		return err
	}
	return in.each(ctx, func(z mat.Matrix, lo, hi int) error { return m.encoder.JacobianNorms(ctx, dst[lo:hi], z) })
}

// invertBasis turns orthonormal directions among scaled rows into orthonormal
// directions in the input's units, with the same nested spans. Rows of zeros at
// the end stay so.
func (s *scaler) invertBasis(basis mat.Matrix) {
	if s.stretch == nil {
		return
	}
	for i := range basis.Rows {
		row := basis.Row(i)
		if allZero(row) {
			basis = basis.Slice(0, i)
			break
		}
		for j, stretch := range s.stretch {
			row[j] *= stretch
		}
	}
	eliminate(basis)
	f := s.factorisers.Get()
	defer s.factorisers.Put(f)
	f.Workers = 1
	f.Complete(basis, 0)
	mat.Orient(basis)
}

// eliminate clears the column of each row's largest value from the rows below.
// A column in far larger units than the rest makes all directions look parallel
// to Gram–Schmidt in float32. Elimination is blind to units, and parts them.
func eliminate(a mat.Matrix) {
	for i := range a.Rows {
		row, pivot := a.Row(i), 0
		for j, v := range row {
			if math.Abs(float64(v)) > math.Abs(float64(row[pivot])) {
				pivot = j
			}
		}
		largest := row[pivot]
		if largest == 0 {
			continue
		}
		for j := range row {
			row[j] /= largest
		}
		for k := i + 1; k < a.Rows; k++ {
			below := asm.Row(a.Row(k))
			asm.Combine(below, 1, below, -a.At(k, pivot), asm.Row(row))
		}
	}
}
