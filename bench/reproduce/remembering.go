package main

import (
	"context"
	"hash/maphash"
	"slices"
	"unsafe"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// remembered belongs to the last row that asked, since a row's seeds run one after another.
var remembered *remembering

func remember(row string, model *ae.Model, dim int) *remembering {
	if remembered == nil || remembered.row != row {
		remembered = &remembering{model, row, dim, maphash.MakeSeed(), map[uint64]chart{}}
	}
	return remembered
}

// remembering is an auto-encoder that finds each row's tangents only once, up to dim of them.
type remembering struct {
	*ae.Model
	row    string
	dim    int
	seed   maphash.Seed
	charts map[uint64]chart
}

type chart struct {
	tangents mat.Matrix
	values   []float32
}

func (r *remembering) TangentsBatch(ctx context.Context, dst, values, x mat.Matrix) error {
	keys := make([]uint64, x.Rows)
	for i := range keys {
		keys[i] = maphash.Bytes(r.seed, unsafe.Slice((*byte)(unsafe.Pointer(&x.Row(i)[0])), 4*x.Cols))
	}
	if slices.ContainsFunc(keys, func(key uint64) bool { return r.charts[key].values == nil }) {
		tangents, strengths := mat.New(x.Rows*r.dim, x.Cols), mat.New(x.Rows, r.dim)
		if err := r.Model.TangentsBatch(ctx, tangents, strengths, x); err != nil {
			return err
		}
		for i, key := range keys {
			r.charts[key] = chart{tangents.Slice(i*r.dim, (i+1)*r.dim), strengths.Row(i)}
		}
	}
	for i, key := range keys {
		mat.Copy(dst.Slice(i*values.Cols, (i+1)*values.Cols), r.charts[key].tangents.Slice(0, values.Cols))
		copy(values.Row(i), r.charts[key].values)
	}
	return nil
}
