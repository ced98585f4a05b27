package parzen

import (
	"context"
	"math"
	"sync/atomic"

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
