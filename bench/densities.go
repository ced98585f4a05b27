package main

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

var publishedManifold = parzen.Config{Estimator: parzen.Manifold, K: 11, Dim: 11, Sigma: 0.316228}

func densityLines() []line {
	digits, fewerDigits := uspsCorpus(6291, 256, 2007), uspsCorpus(4999, 251, 1999)
	return []line{
		mnistCorpus(10_000, 784, 4_000).density(parzen.Config{Sigma: 0.2}, 2),
		mnistCorpus(9_973, 781, 3_989).density(parzen.Config{Sigma: 0.2}, 2),
		gaussianCorpus(100_000, 8, 2_048).density(parzen.Config{Sigma: 0.5}, 5),
		gaussianCorpus(99_991, 9, 1_999).density(parzen.Config{Sigma: 0.5}, 5),
		digits.manifoldFit(publishedManifold, 3),
		fewerDigits.manifoldFit(publishedManifold, 3),
		digits.density(publishedManifold, 2),
		fewerDigits.density(publishedManifold, 2),
		gaussianCorpus(3_989, 199, 499).density(parzen.Config{Estimator: parzen.Manifold, K: 10, Dim: 3, Sigma: 1.1}, 1),
		digits.mixtureFit(10, 10, 3),
		gaussianCorpus(50_021, 17, 2_000).mixtureFit(11, 10, 3),
		fewerDigits.nonLocalFit(1),
		gaussianCorpus(9_973, 17, 49_999).mixtureDensity(11, 1),
		mnistCorpus(9_973, 781, 64).densityOfFew(parzen.Config{Sigma: 0.2}, 1),
		gaussianCorpus(99_991, 9, 64).densityOfFew(parzen.Config{Sigma: 0.5}, 1),
		gaussianCorpus(99_991, 9, 64).densityOfFew(parzen.Config{Sigma: 0.5}, 16),
		fewerDigits.densityOfFew(publishedManifold, 1),
		fewerDigits.densityOfFew(publishedManifold, 16),
		gaussianCorpus(99_991, 9, 1_999).density(parzen.Config{Sigma: 0.5}, 1).on(avx2),
		fewerDigits.density(publishedManifold, 1).on(oneCore),
	}
}

// A scoring is a fitted density with its queries.
type scoring struct {
	model   *parzen.Model
	queries mat.Matrix
	values  []float64
}

func (c corpus) scoring(config parzen.Config) (*scoring, error) {
	rows, queries, err := c.load()
	if err != nil {
		return nil, err
	}
	model, err := parzen.Fit(context.Background(), rows, config)
	return &scoring{model, queries, make([]float64, queries.Rows)}, err
}

func (s *scoring) run() error {
	return s.model.LogDensityBatch(context.Background(), s.values, s.queries)
}

func (s *scoring) checksum() float64 { return wideChecksum(s.values) }

// density times the log-density of all the queries.
func (c corpus) density(config parzen.Config, target float64) line {
	return line{name: fmt.Sprintf("density/%v/%s", config.Estimator, c.name), measure: func(r run) (row, error) {
		s, err := c.scoring(config)
		if err != nil {
			return row{}, err
		}
		if err := s.run(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours: s.run,
			peer: script{
				module: "densities", family: fmt.Sprint("density/", config.Estimator, s.queries.Cols > 32),
				args: args{"work": "score", "model": s.model, "queries": s.queries, "quick": r.quick},
			},
			unit:   rowsPerSecond(s.queries.Rows),
			target: target,
			check:  s.checksum(), tolerance: 1e-4,
		})
	}}
}

// densityOfFew times queries that come one or a few at a time.
func (c corpus) densityOfFew(config parzen.Config, batch int) line {
	return line{name: fmt.Sprintf("density/%v/batch%d/%s", config.Estimator, batch, c.name), measure: func(r run) (row, error) {
		s, err := c.scoring(config)
		if err != nil {
			return row{}, err
		}
		s.queries, s.values = s.queries.Slice(0, 16), s.values[:batch]
		askAll := inBatches(s.queries, batch,
			func(q []float32) (err error) { s.values[0], err = s.model.LogDensity(q); return err },
			func(q mat.Matrix) error { return s.model.LogDensityBatch(context.Background(), s.values, q) })
		if err := askAll(); err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:   askAll,
			peer:   script{module: "densities", args: args{"work": "few", "model": s.model, "queries": s.queries, "batch": batch}},
			unit:   microsecondsEach(s.queries.Rows),
			target: 1,
			check:  s.checksum(), tolerance: 1e-3,
		})
	}}
}

func (c corpus) mixtureDensity(components int, target float64) line {
	return line{name: fmt.Sprintf("density/gmm%d/%s", components, c.name), measure: func(r run) (row, error) {
		s, err := c.scoring(parzen.Config{Estimator: parzen.Mixture, Components: components, Dim: parzen.Full, Sigma: 0.1, Epochs: 5})
		if err == nil {
			err = s.run()
		}
		if err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours:   s.run,
			peer:   script{module: "densities", args: args{"work": "score-mixture", "model": s.model, "queries": s.queries}},
			unit:   rowsPerSecond(s.queries.Rows),
			target: target,
			check:  s.checksum(), tolerance: 1e-4,
		})
	}}
}

// nonLocalFit times a short training, from the rows to their Gaussians. Each side has its own
// first weights and noise, and must end with as much variance along its Gaussians' directions.
func (c corpus) nonLocalFit(target float64) line {
	return line{name: "density/fit-nlparzen/" + c.name, measure: func(r run) (row, error) {
		rows, _, err := c.load()
		if err != nil {
			return row{}, err
		}
		config := parzen.Config{Estimator: parzen.NonLocal, K: 10, Dim: 7, Sigma: 0.22, Hidden: 256, Batch: 128, Rate: 0.002, Epochs: 3}
		var model *parzen.Model
		fit := func() (err error) {
			model, err = parzen.Fit(context.Background(), rows, config)
			return err
		}
		if err := fit(); err != nil {
			return row{}, err
		}
		variance := 0.0
		for i := range rows.Rows {
			for _, spread := range model.Gaussian(i).Spreads {
				variance += float64(spread*spread) / float64(rows.Rows)
			}
		}
		return r.hold(contest{
			ours:   fit,
			peer:   script{module: "non_local", args: args{"rows": rows, "config": config}},
			unit:   milliseconds,
			target: target,
			check:  variance, tolerance: 0.08, // seeds differ by up to 5%
		})
	}}
}

// manifoldFit times Manifold Parzen's fitting, from the rows to a model that can score.
func (c corpus) manifoldFit(config parzen.Config, target float64) line {
	return line{name: "density/fit-mparzen/" + c.name, measure: func(r run) (row, error) {
		rows, _, err := c.load()
		if err != nil {
			return row{}, err
		}
		var model *parzen.Model
		fit := func() (err error) {
			model, err = parzen.Fit(context.Background(), rows, config)
			return err
		}
		if err := fit(); err != nil {
			return row{}, err
		}
		spreads := mat.New(rows.Rows, config.Dim)
		for i := range spreads.Rows {
			copy(spreads.Row(i), model.Gaussian(i).Spreads)
		}
		return r.hold(contest{
			ours:   fit,
			peer:   script{module: "densities", args: args{"work": "manifold", "rows": rows, "k": config.K, "dim": config.Dim}},
			unit:   milliseconds,
			target: target,
			check:  checksum(spreads), tolerance: 1e-3,
		})
	}}
}

// mixtureFit times passes with full covariances. The peer is handed our model after one
// pass as its start, and must end where we do one pass later. Our time includes our start.
func (c corpus) mixtureFit(components, passes int, target float64) line {
	return line{name: fmt.Sprintf("density/fit-gmm%d/%s", components, c.name), measure: func(r run) (row, error) {
		const sigma = 0.1
		rows, queries, err := c.load()
		if err != nil {
			return row{}, err
		}
		fit := func(passes int) (*parzen.Model, error) {
			return parzen.Fit(context.Background(), rows, parzen.Config{
				Estimator: parzen.Mixture, Components: components, Dim: parzen.Full, Sigma: sigma, Epochs: passes,
			})
		}
		start, err := fit(1)
		if err != nil {
			return row{}, err
		}
		end := scoring{queries: queries, values: make([]float64, queries.Rows)}
		if end.model, err = fit(1 + passes); err == nil {
			err = end.run()
		}
		if err != nil {
			return row{}, err
		}
		return r.hold(contest{
			ours: func() error {
				_, err := fit(passes)
				return err
			},
			peer: script{module: "densities", args: args{
				"work": "mixture", "rows": rows, "queries": queries, "start": start, "sigma": sigma, "passes": passes,
			}},
			unit:   milliseconds,
			target: target,
			check:  end.checksum(), tolerance: 1e-3,
		})
	}}
}
