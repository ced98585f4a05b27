package parzen

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

// Fit estimates the density of the rows of x, which it copies and does not change.
// K, Dim and Components are lowered to what the rows and columns allow.
func Fit(ctx context.Context, x mat.Matrix, c Config) (*Model, error) {
	data, err := newTable(x, &c)
	if err != nil {
		return nil, err
	}
	if c, err = choose(ctx, data, c, nil); err != nil {
		return nil, err
	}
	models, err := fitModels(ctx, []table{{rows: x.Clone(), weights: data.weights}}, c)
	if err != nil {
		return nil, err
	}
	return models[0], nil
}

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

// values returns the size of the largest arrays that fitting needs.
func (c *Config) values(rows, cols int) float64 {
	n, dim, k := float64(rows), float64(min(c.Dim, cols)), float64(min(c.K, rows))
	switch c.Estimator {
	case Mixture:
		if n = float64(min(c.Components, rows)); c.Dim == Full {
			dim = float64(cols)
		}
		return n * max(dim*float64(cols), float64(rows))
	case NonLocal:
		// Training keeps several copies of the weights and of a batch's units.
		const copies = 8
		outputs := (max(dim, 1) + 1) * float64(cols)
		return max(n*outputs, n*k, copies*float64(c.Hidden)*max(outputs, min(n, float64(c.Batch))))
	}
	return max(n*min(dim, n)*float64(cols), n*k)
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

// A reporter hears what share of its work is done.
type reporter func(share float64)

// shape fits Gaussians to each table that has rows, with σ as finish needs it. The tables come in
// sets of one for each class. Report hears how many rows are done, on the caller's goroutine.
func shape(ctx context.Context, parts []table, classes int, c Config, report func(rows int)) ([]gaussians, error) {
	var done atomic.Int64
	shapes, together := make([]gaussians, len(parts)), 1
	if c.Estimator == NonLocal {
		together = classes
	}
	return shapes, eachRun(ctx, parts, together, c, func(lo, worker int, c Config) (err error) {
		data, counted, rows := parts[lo], 0, countRows(parts[lo:lo+together])
		hear := func(share float64) {
			now := int(share * float64(rows))
			if total := done.Add(int64(now - counted)); worker == 0 {
				report(int(total))
			}
			counted = now
		}
		switch c.Estimator {
		case Parzen:
			shapes[lo] = newGaussians(data.rows, 0, data.weights)
		case Manifold:
			shapes[lo], err = fitManifold(ctx, data, c, hear)
		case NonLocal:
			err = fitNonLocal(ctx, shapes[lo:lo+together], parts[lo:lo+together], c, hear)
		case Mixture:
			shapes[lo], err = fitMixture(ctx, data, c, hear)
		}
		return err
	})
}

// finish makes models of Gaussians that lack Sigma, so that trials of it can share one shape.
// They keep the tables' rows. A table without rows has no model.
func finish(ctx context.Context, shapes []gaussians, parts []table, c Config) ([]*Model, error) {
	models, widen := make([]*Model, len(parts)), math.Max
	if c.Estimator == Mixture {
		widen = math.Hypot
	}
	return models, eachRun(ctx, parts, 1, c, func(i, _ int, shared Config) (err error) {
		g := shapes[i].withSigma(func(own float64) float64 { return widen(own, c.Sigma) })
		if models[i], err = newModel(ctx, shared, g, parts[i].rows); err == nil {
			models[i].config.Workers = c.Workers
		}
		return err
	})
}

// eachRun calls do for each run of so many tables that has rows, and shares the settings' threads among the calls.
func eachRun(ctx context.Context, parts []table, length int, c Config, do func(first, worker int, c Config) error) error {
	var firsts []int
	for lo := 0; lo < len(parts); lo += length {
		if countRows(parts[lo:lo+length]) > 0 {
			firsts = append(firsts, lo)
		}
	}
	workers := par.Workers(c.Workers)
	c.Workers = max(1, workers/len(firsts))
	return par.Each(ctx, workers, len(firsts), func(i, worker int) error { return do(firsts[i], worker, c) })
}

func countRows(parts []table) (rows int) {
	for _, part := range parts {
		rows += part.rows.Rows
	}
	return rows
}

// fitModels fits a model to each class's table, with complete settings.
func fitModels(ctx context.Context, parts []table, c Config) ([]*Model, error) {
	total := countRows(parts)
	shapes, err := shape(ctx, parts, len(parts), c, func(rows int) { c.report(Progress{Done: min(rows, total-1), Total: total}) })
	if err != nil {
		return nil, err
	}
	models, err := finish(ctx, shapes, parts, c)
	if err != nil {
		return nil, err
	}
	c.report(Progress{Done: total, Total: total})
	return models, nil
}
