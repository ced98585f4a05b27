package parzen

import (
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

// A table holds rows with their weights and, for a classifier, their labels.
type table struct {
	rows    mat.Matrix
	weights []float64
	labels  []int
}

// Weights lie between these, so that their sums and ratios are safe.
const leastWeight, mostWeight = 1e-100, 1e100

// newTable checks the settings and the data, whose rows it borrows.
func newTable(x mat.Matrix, c *Config) (table, error) {
	if err := c.check(); err != nil {
		return table{}, err
	}
	if err := check.Shape("the data", x, x.Rows, x.Cols); err != nil {
		return table{}, err
	}
	switch {
	case x.Rows < 1 || x.Cols < 1 || x.Rows > math.MaxInt32/2:
		return table{}, fmt.Errorf("%w: the data is %d×%d", ErrShape, x.Rows, x.Cols)
	case c.Estimator == Mixture && x.Cols > MaxMixtureCols:
		return table{}, fmt.Errorf("%w: the data has %d columns, and a mixture takes at most %d", ErrShape, x.Cols, MaxMixtureCols)
	case c.Weights != nil && len(c.Weights) != x.Rows:
		return table{}, fmt.Errorf("%w: there are %d weights for %d rows", ErrShape, len(c.Weights), x.Rows)
	case c.values(x.Rows, x.Cols) > MaxValues:
		return table{}, check.BadConfig("these settings need %.3g values, and the limit is %d", c.values(x.Rows, x.Cols), MaxValues)
	}
	for i, w := range c.Weights {
		if !(w >= leastWeight && w <= mostWeight) {
			return table{}, fmt.Errorf("%w: row %d has the weight %v, and weights run from %v to %v", ErrValue, i, w, leastWeight, mostWeight)
		}
	}
	data := table{rows: x, weights: slices.Clone(c.Weights)}
	if c.Weights == nil {
		data.weights = slices.Repeat([]float64{1}, x.Rows)
	}
	return data, check.Finite(x)
}

// pick copies some rows.
func (t table) pick(ids []int) table {
	some := table{rows: pick.Rows(t.rows, ids), weights: make([]float64, len(ids))}
	for i, id := range ids {
		if some.weights[i] = t.weights[id]; t.labels != nil {
			some.labels = append(some.labels, t.labels[id])
		}
	}
	return some
}

// byClass copies the rows that keep accepts into a table for each class. Without labels there is one.
func (t table) byClass(classes int, keep func(row int) bool) []table {
	ids, parts := make([][]int, classes), make([]table, classes)
	for i := range t.rows.Rows {
		if keep(i) {
			ids[t.label(i)] = append(ids[t.label(i)], i)
		}
	}
	for class := range parts {
		parts[class] = t.pick(ids[class])
	}
	return parts
}

func (t table) label(row int) int {
	if t.labels == nil {
		return 0
	}
	return t.labels[row]
}

func countRows(parts []table) (rows int) {
	for _, part := range parts {
		rows += part.rows.Rows
	}
	return rows
}
