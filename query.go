package pangolin

import (
	"context"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// withRow calls query on x scaled.
func (m *Model) withRow(x []float32, query func(z []float32) error) error {
	if err := check.Width("the row", len(x), m.Width()); err != nil {
		return err
	}
	z := m.rows.Get()
	defer m.rows.Put(z)
	z.Resize(1, len(x))
	in := input{columnView: columnView{x: mat.RowVector(x), names: m.schema.Columns}, scaler: m.scaler, centre: m.scaler.bare}
	in.read(*z, 0)
	return in.explain(query(z.Data), *z, 0)
}

// measureRows has query set dst to a number for each scaled row of data.
func (m *Model) measureRows(ctx context.Context, dst []float64, data *dataset.Data, query func(context.Context, []float64, mat.Matrix) error) error {
	in, err := m.input(data)
	if err != nil {
		return err
	}
	if err := check.Room(len(dst), data.X.Rows); err != nil {
		return err
	}
	return in.eachOf(ctx, searchValues, func(z mat.Matrix, lo, hi int) error { return query(ctx, dst[lo:hi], z) })
}

// A coder gives scaled rows their codes.
type coder interface {
	CodeWidth() int
	Encode(dst, z []float32) error
	EncodeBatch(ctx context.Context, dst, z mat.Matrix) error
}

// Encode sets dst, of length [Model.CodeWidth], to the code of x.
func (m *Model) Encode(dst, x []float32) error {
	e, err := able[coder](m, "encode")
	if err != nil {
		return err
	}
	return m.withRow(x, func(z []float32) error { return e.Encode(dst, z) })
}

// EncodeBatch sets each row of dst to the code of that row of data.
func (m *Model) EncodeBatch(ctx context.Context, dst mat.Matrix, data *dataset.Data) error {
	e, err := able[coder](m, "encode")
	if err != nil {
		return err
	}
	in, err := m.input(data)
	if err != nil {
		return err
	}
	if err := check.Shape("the destination", dst, data.X.Rows, m.CodeWidth()); err != nil {
		return err
	}
	return in.each(ctx, func(z mat.Matrix, lo, hi int) error {
		return e.EncodeBatch(ctx, dst.Slice(lo, hi), z)
	})
}

// Decode sets dst, of length [Model.Width], to the row that code stands for.
func (m *Model) Decode(dst, code []float32) error {
	e, err := able[encoder](m, "decode")
	if err != nil {
		return err
	}
	if err := e.Decode(dst, code); err != nil {
		return err
	}
	return m.scaler.invert(mat.RowVector(dst), m.scaler.bare.shift)
}

// DecodeBatch sets dst to the rows that codes stand for, as
// [Model.ReconstructBatch] does.
func (m *Model) DecodeBatch(ctx context.Context, dst *dataset.Data, codes mat.Matrix) error {
	e, err := able[encoder](m, "decode")
	if err != nil {
		return err
	}
	if err := check.Shape("the codes", codes, codes.Rows, m.CodeWidth()); err != nil {
		return err
	}
	if err := m.prepare(dst, codes.Rows); err != nil {
		return err
	}
	if err := e.DecodeBatch(ctx, dst.X, codes); err != nil {
		return err
	}
	return m.scaler.invert(dst.X, m.scaler.shift)
}

// A reconstructor moves scaled rows onto the data's surface.
type reconstructor interface {
	Reconstruct(dst, z []float32) error
	ReconstructBatch(ctx context.Context, dst, z mat.Matrix) error
}

// Reconstruct sets dst to x denoised: an auto-encoder decodes its code, and an
// energy takes one step downhill.
func (m *Model) Reconstruct(dst, x []float32) error {
	e, err := able[reconstructor](m, "reconstruct")
	if err != nil {
		return err
	}
	if err := m.withRow(x, func(z []float32) error { return e.Reconstruct(dst, z) }); err != nil {
		return err
	}
	return m.scaler.invert(mat.RowVector(dst), m.scaler.bare.shift)
}

// ReconstructBatch sets dst to the reconstruction of each row of data. It has
// the model's columns and shape, and the training data's Origin. The storage of
// dst.X is reused if it is large enough.
func (m *Model) ReconstructBatch(ctx context.Context, dst, data *dataset.Data) error {
	e, err := able[reconstructor](m, "reconstruct")
	if err != nil {
		return err
	}
	in, err := m.input(data)
	if err != nil {
		return err
	}
	if err := m.prepare(dst, data.X.Rows); err != nil {
		return err
	}
	return in.each(ctx, func(z mat.Matrix, lo, hi int) error {
		r := dst.X.Slice(lo, hi)
		if err := e.ReconstructBatch(ctx, r, z); err != nil {
			return err
		}
		return m.scaler.invert(r, m.scaler.shift)
	})
}
