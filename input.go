package pangolin

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// An input presents a caller's data as the estimator needs it: in the model's
// order of columns, and scaled. It works on a few rows at a time, so the data is
// never copied whole.
type input struct {
	x       mat.Matrix
	names   []string  // the model's
	columns []int     // where x has each of the model's columns; nil if in place
	origin  []float64 // x's, in the model's order
	scaler  *scaler
	centre  centre
	chunks  *scratch.Pool[mat.Matrix]
}

// input matches data's columns with the model's.
func (m *Model) input(data *dataset.Data) (*input, error) {
	if err := checkData(data); err != nil {
		return nil, err
	}
	in := &input{x: data.X, names: m.schema.Columns, scaler: m.scaler, chunks: m.rows}
	var err error
	if in.names == nil || data.Columns == nil || slices.Equal(in.names, data.Columns) {
		err = check.Width("the data", data.X.Cols, m.Width())
	} else {
		in.columns, err = matchColumns(data.Columns, in.names)
	}
	if err != nil {
		return nil, err
	}
	in.origin = make([]float64, m.Width())
	if data.Origin != nil {
		for j := range in.origin {
			in.origin[j] = data.Origin[in.column(j)]
		}
	}
	in.centre = m.scaler.centreFrom(in.origin)
	return in, nil
}

// matchColumns returns where each wanted name is among those had. As in a file,
// case and spacing matter only between rivals, and repeated names match in order.
func matchColumns(have, want []string) ([]int, error) {
	fold := func(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }
	exact, loose := map[string][]int{}, map[string][]int{}
	for j, name := range have {
		exact[name], loose[fold(name)] = append(exact[name], j), append(loose[fold(name)], j)
	}
	columns, taken := make([]int, len(want)), make([]bool, len(have))
	for j, name := range want {
		found := exact[name]
		if found == nil {
			found = loose[fold(name)]
		}
		i := slices.IndexFunc(found, func(column int) bool { return !taken[column] })
		if i < 0 {
			return nil, fmt.Errorf("%w: the data lacks %s", ErrColumn, describeColumn(want, j))
		}
		columns[j], taken[found[i]] = found[i], true
	}
	return columns, nil
}

// checkSameColumns checks that m's rows are also those of a model that it leans on, in the named role.
func (m *Model) checkSameColumns(other *Model, role string) error {
	if other.Width() != m.Width() {
		return fmt.Errorf("%w: the data has %d columns, and %s needs %d", ErrShape, m.Width(), role, other.Width())
	}
	if have, want := m.schema.Columns, other.schema.Columns; have != nil && want != nil {
		if columns, err := matchColumns(have, want); err != nil || !slices.IsSorted(columns) {
			return fmt.Errorf("%w: the data must have the same columns, in the same order, as %s", ErrColumn, role)
		}
	}
	return nil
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

// column returns where the data has the model's column j.
func (in *input) column(j int) int {
	if in.columns == nil {
		return j
	}
	return in.columns[j]
}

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

// ordered returns as many rows as buffer has, from first on, with the columns in the
// model's order. It writes to buffer only if they are in another.
func (in *input) ordered(buffer mat.Matrix, first int) mat.Matrix {
	x := in.x.Slice(first, first+buffer.Rows)
	if in.columns == nil {
		return x
	}
	for i := range buffer.Rows {
		dst, src := buffer.Row(i), x.Row(i)
		for j, column := range in.columns {
			dst[j] = src[column]
		}
	}
	return buffer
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

func describeColumn(names []string, j int) string {
	if names == nil {
		return fmt.Sprintf("column %d", j)
	}
	return fmt.Sprintf("column %.60q", names[j])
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
