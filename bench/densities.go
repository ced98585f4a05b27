package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

func densityLines() []line {
	published := parzen.Config{Estimator: parzen.Manifold, K: 11, Dim: 11, Sigma: 0.316228}
	digits, fewerDigits := uspsCorpus(6291, 256, 2007), uspsCorpus(4999, 251, 1999)
	return []line{
		mnistCorpus(10_000, 784, 4_000).density(parzen.Config{Sigma: 0.2}, 2),
		mnistCorpus(9_973, 781, 3_989).density(parzen.Config{Sigma: 0.2}, 2),
		gaussianCorpus(100_000, 8, 2_048).density(parzen.Config{Sigma: 0.5}, 5),
		gaussianCorpus(99_991, 9, 1_999).density(parzen.Config{Sigma: 0.5}, 5),
		digits.manifoldFit(published, 3),
		fewerDigits.manifoldFit(published, 3),
		digits.density(published, 2),
		fewerDigits.density(published, 2),
		digits.mixtureFit(10, 10, 3),
		gaussianCorpus(50_021, 17, 2_000).mixtureFit(11, 10, 3),
		gaussianCorpus(20_000, 8, 20_000).densityMemory(parzen.Config{Sigma: 0.5}, 2),
		digits.densityMemory(published, 16),
	}
}

// uspsCorpus has training images as its rows, and test images as its queries.
func uspsCorpus(rows, cols, queries int) corpus {
	return corpus{fmt.Sprintf("%dx%d/usps", rows, cols), func() (x, q mat.Matrix, err error) {
		beside, err := mnistPath()
		if err != nil {
			return x, q, err
		}
		read := func(part string, rows int) (mat.Matrix, error) {
			data, err := dataset.Open(filepath.Join(beside, "..", "..", "usps", part+".csv.gz"), dataset.Options{Label: "label"})
			if err != nil {
				return mat.Matrix{}, err
			}
			return data.X.View(0, 0, rows, cols).Clone(), nil
		}
		if x, err = read("train", rows); err == nil {
			q, err = read("test", queries)
		}
		return x, q, err
	}}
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

func (s *scoring) checksum() float64 {
	narrowed := mat.New(1, len(s.values))
	for i, v := range s.values {
		narrowed.Data[i] = float32(v)
	}
	return checksum(narrowed)
}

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
		one := func() error {
			_, err := s.model.LogDensity(s.queries.Row(0))
			return err
		}
		return r.hold(contest{
			ours:   s.run,
			peer:   script{module: "densities", args: args{"work": "score", "model": s.model, "queries": s.queries, "quick": r.quick}},
			unit:   rowsPerSecond(s.queries.Rows),
			target: target,
			check:  s.checksum(), tolerance: 1e-4,
			asides: []aside{{one, func(_, rate float64) string { return "one row alone takes us " + figure(1e6/rate) + " µs" }}},
		})
	}}
}

func milliseconds(rate float64) string { return figure(1e3/rate) + " ms" }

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

// densityMemory counts every byte that a model's first batch allocates, for each thread.
func (c corpus) densityMemory(config parzen.Config, limitMB float64) line {
	return line{name: fmt.Sprintf("memory/%v/%s", config.Estimator, c.name), measure: func(run) (row, error) {
		s, err := c.scoring(config)
		if err != nil {
			return row{}, err
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err = s.run()
		runtime.ReadMemStats(&after)
		used := float64(after.TotalAlloc-before.TotalAlloc) / 1e6 / float64(runtime.GOMAXPROCS(0))
		return row{
			ours:   figure(used) + " MB",
			target: verdict(fmt.Sprintf("<%g MB", limitMB), used < limitMB),
			notes:  []string{fmt.Sprintf("allocated by each thread, for %d queries", s.queries.Rows)},
		}, err
	}}
}
