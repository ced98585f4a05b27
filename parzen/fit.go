package parzen

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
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
		return table{}, fmt.Errorf("%w: these settings need %.3g values, and the limit is %d; lower Dim", ErrConfig, c.values(x.Rows, x.Cols), MaxValues)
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

// values returns the size of the largest array that fitting needs.
func (c *Config) values(rows, cols int) float64 {
	n, dim, k := float64(rows), float64(min(c.Dim, cols)), float64(min(c.K, rows))
	switch c.Estimator {
	case Mixture:
		if n = float64(min(c.Components, rows)); c.Dim == Full {
			dim = float64(cols)
		}
		return n * max(dim*float64(cols), float64(rows))
	case NonLocal:
		return max(max(n, float64(c.Hidden))*(dim+1)*float64(cols), n*max(k, float64(c.Hidden)))
	}
	return max(n*min(dim, n)*float64(cols), n*k)
}

// pick copies some rows.
func (t table) pick(ids []int) table {
	some := table{rows: mat.New(len(ids), t.rows.Cols), weights: make([]float64, len(ids))}
	for i, id := range ids {
		copy(some.rows.Row(i), t.rows.Row(id))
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

// A reporter hears what share of one density is fitted.
type reporter func(share float64)

// shape fits the Gaussians of one table. Their σ is as finish needs it.
func shape(ctx context.Context, data table, c Config, report reporter) (gaussians, error) {
	switch c.Estimator {
	case Manifold:
		return fitManifold(ctx, data, c, report)
	case NonLocal:
		return fitNonLocal(ctx, data, c, report)
	case Mixture:
		return fitMixture(ctx, data, c, report)
	}
	return newGaussians(data.rows, 0, data.weights), nil
}

// finish makes a model of Gaussians that lack Sigma, so that trials of it can share one shape.
func finish(ctx context.Context, g gaussians, data table, c Config) (*Model, error) {
	widen := math.Max
	if c.Estimator == Mixture {
		widen = math.Hypot
	}
	return newModel(ctx, c, g.withSigma(func(own float64) float64 { return widen(own, c.Sigma) }), data.rows)
}

// eachPart calls do for each table that has rows, with the settings' threads shared among the calls.
func eachPart(ctx context.Context, parts []table, c Config, do func(part, worker int, c Config) error) error {
	workers, filled := par.Workers(c.Workers), 0
	for _, part := range parts {
		filled += min(1, part.rows.Rows)
	}
	c.Workers = max(1, workers/max(1, filled))
	return par.Each(ctx, min(workers, max(1, filled)), len(parts), func(i, worker int) error {
		if parts[i].rows.Rows == 0 {
			return nil
		}
		return do(i, worker, c)
	})
}

// fitModels fits a model to each table that has rows, and keeps those rows.
func fitModels(ctx context.Context, parts []table, c Config) ([]*Model, error) {
	var done atomic.Int64
	models, total := make([]*Model, len(parts)), 0
	for _, part := range parts {
		total += part.rows.Rows
	}
	err := eachPart(ctx, parts, c, func(i, worker int, shared Config) error {
		counted := 0
		g, err := shape(ctx, parts[i], shared, func(share float64) {
			rows := int(share * float64(parts[i].rows.Rows))
			now := int(done.Add(int64(rows - counted)))
			if counted = rows; worker == 0 && now < total && c.Progress != nil {
				c.Progress(Progress{Done: now, Total: total})
			}
		})
		if err != nil {
			return err
		}
		if models[i], err = finish(ctx, g, parts[i], shared); err == nil {
			models[i].config.Workers = c.Workers
		}
		return err
	})
	if err == nil && c.Progress != nil {
		c.Progress(Progress{Done: total, Total: total})
	}
	return models, err
}
