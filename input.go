package pangolin

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// An input presents a caller's data as the estimator needs it: in the model's
// order of columns, and scaled. It works on a few rows at a time, so the data is
// never copied whole.
type input struct {
	columnView
	scaler *scaler
	centre centre
	chunks *scratch.Pool[mat.Matrix]
}

func (m *Model) input(data *dataset.Data) (*input, error) {
	v, err := findColumns(data, m.Width(), m.schema.Columns)
	if err != nil {
		return nil, err
	}
	return &input{v, m.scaler, m.scaler.centreFrom(v.origin), m.rows}, nil
}

// checkData checks that data's fields agree with each other.
func checkData(data *dataset.Data) error {
	if data == nil {
		return fmt.Errorf("%w: the data is nil", ErrShape)
	}
	width := data.X.Cols
	switch {
	case data.Columns != nil && len(data.Columns) != width:
		return fmt.Errorf("%w: the data has %d columns and %d names", ErrShape, width, len(data.Columns))
	case data.Labels != nil && len(data.Labels) != data.X.Rows:
		return fmt.Errorf("%w: the data has %d rows and %d labels", ErrShape, data.X.Rows, len(data.Labels))
	case data.Files != nil && len(data.Files) != data.X.Rows:
		return fmt.Errorf("%w: the data has %d rows and %d files", ErrShape, data.X.Rows, len(data.Files))
	case data.Origin != nil && len(data.Origin) != width:
		return fmt.Errorf("%w: the data has %d columns and %d origins", ErrShape, width, len(data.Origin))
	}
	if j := slices.IndexFunc(data.Origin, overflows); j >= 0 {
		return fmt.Errorf("%w: the origin of %s is %v", ErrValue, describeColumn(data.Columns, j), data.Origin[j])
	}
	return check.Shape("the data", data.X, data.X.Rows, width)
}

// overflows reports whether v has no finite float32.
func overflows(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) }

// Dims and Gather make an input an [ae.Source].
func (in *input) Dims() (rows, cols int) { return in.x.Rows, len(in.scaler.shift) }

func (in *input) Gather(z mat.Matrix, rows []int) {
	for k, i := range rows {
		in.read(z.Slice(k, k+1), i)
	}
}

// read fills z with the scaled rows from first on.
func (in *input) read(z mat.Matrix, first int) {
	in.scaler.apply(z, in.ordered(z, first), in.centre)
}

// each calls query on all the scaled rows, a chunk at a time: z holds those from lo up to hi.
func (in *input) each(ctx context.Context, query func(z mat.Matrix, lo, hi int) error) error {
	return in.eachOf(ctx, chunkValues, query)
}

// eachOf is each with chunks of about the given number of values.
func (in *input) eachOf(ctx context.Context, values int, query func(z mat.Matrix, lo, hi int) error) error {
	// A stream of batches reuses one buffer, unless it is too large for the model to keep.
	buffer := new(mat.Matrix)
	if values <= chunkValues {
		buffer = in.chunks.Get()
		defer in.chunks.Put(buffer)
	}
	return eachChunk(ctx, in.x, values, func(lo, hi int) error {
		buffer.Resize(hi-lo, len(in.scaler.shift))
		z := *buffer
		in.read(z, lo)
		return in.explain(query(z, lo, hi), z, lo)
	})
}

// explain restates an estimator's complaint about the scaled rows z in the
// caller's terms. Other errors pass through.
func (in *input) explain(err error, z mat.Matrix, first int) error {
	if !errors.Is(err, ErrValue) {
		return err
	}
	if i, j, found := check.NonFinite(z); found {
		return badValue(first+i, describeColumn(in.names, j), in.x.At(first+i, in.column(j)))
	}
	if first > 0 {
		return fmt.Errorf("counting from row %d: %w", first, err)
	}
	return err
}

func badValue(row int, column string, v float32) error {
	if overflows(float64(v)) {
		return fmt.Errorf("%w: row %d, %s is %v", ErrValue, row, column, v)
	}
	return fmt.Errorf("%w: row %d, %s is too far from the training data to scale", ErrValue, row, column)
}

// The values in a chunk of rows.
const (
	chunkValues  = 1 << 20 // enough to keep every worker busy, and few enough to stop promptly
	searchValues = 1 << 23 // more, since queries share the cost of visiting a training row
)

// eachChunk calls do on successive ranges of x's rows, until it fails or ctx ends.
func eachChunk(ctx context.Context, x mat.Matrix, values int, do func(lo, hi int) error) error {
	size := max(values/max(x.Cols, 1), 1)
	for lo := 0; lo < x.Rows; lo += size {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := do(lo, min(lo+size, x.Rows)); err != nil {
			return err
		}
	}
	return nil
}
