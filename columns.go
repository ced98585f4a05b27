package pangolin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// A columnView finds a model's columns in a caller's data.
type columnView struct {
	x       mat.Matrix
	names   []string  // the model's
	columns []int     // where x has each of the model's columns; nil if in place
	origin  []float64 // x's, in the model's order
}

// findColumns returns the view of data for a model of the given width, whose columns may have names.
func findColumns(data *dataset.Data, width int, names []string) (v columnView, err error) {
	if err := checkData(data); err != nil {
		return v, err
	}
	v = columnView{x: data.X, names: names, origin: make([]float64, width)}
	if names == nil || data.Columns == nil || slices.Equal(names, data.Columns) {
		err = check.Width("the data", data.X.Cols, width)
	} else {
		v.columns, err = matchColumns(data.Columns, names)
	}
	if err == nil && data.Origin != nil {
		for j := range v.origin {
			v.origin[j] = data.Origin[v.column(j)]
		}
	}
	return v, err
}

// column returns where the data has the model's column j.
func (v *columnView) column(j int) int {
	if v.columns == nil {
		return j
	}
	return v.columns[j]
}

// ordered returns as many rows as buffer has, from first on, with the columns in the
// model's order. It writes to buffer only if they are in another.
func (v *columnView) ordered(buffer mat.Matrix, first int) mat.Matrix {
	x := v.x.Slice(first, first+buffer.Rows)
	if v.columns == nil {
		return x
	}
	for i := range buffer.Rows {
		dst, src := buffer.Row(i), x.Row(i)
		for j, column := range v.columns {
			dst[j] = src[column]
		}
	}
	return buffer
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

// checkSameColumns checks that some training data has just the columns of m, which has the named role in that training.
func (m *Model) checkSameColumns(width int, names []string, role string) error {
	if width != m.Width() {
		return fmt.Errorf("%w: the data has %d columns, and %s needs %d", ErrShape, width, role, m.Width())
	}
	if names != nil && m.schema.Columns != nil {
		if columns, err := matchColumns(names, m.schema.Columns); err != nil || !slices.IsSorted(columns) {
			return fmt.Errorf("%w: the data must have the same columns, in the same order, as %s", ErrColumn, role)
		}
	}
	return nil
}

func describeColumn(names []string, j int) string {
	if names == nil {
		return fmt.Sprintf("column %d", j)
	}
	return fmt.Sprintf("column %.60q", names[j])
}
