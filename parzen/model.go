package parzen

import (
	"cmp"
	"context"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Model is a density: a weighted sum of Gaussians. It never changes, and is safe to share between goroutines.
type Model struct {
	config Config
	terms  *terms
	summer summer
	// rows holds the training rows, unless the model is a Mixture.
	rows mat.Matrix
}

func newModel(ctx context.Context, c Config, g gaussians, rows mat.Matrix) (*Model, error) {
	m := &Model{config: c.kept(), terms: newTerms(g)}
	if c.Estimator != Mixture {
		m.rows = rows
	}
	var err error
	if m.summer, err = newSummer(ctx, m.terms, c.Estimator == Parzen, c.Workers); err != nil {
		return nil, err
	}
	return m, nil
}

// Config returns the settings, with the automatic ones filled in, but without Weights and Progress.
func (m *Model) Config() Config { return m.config }

// Width returns the number of columns.
func (m *Model) Width() int { return m.terms.cols() }

// Len returns the number of Gaussians: one for each training row, unless the model is a Mixture.
func (m *Model) Len() int { return m.terms.len() }

// Gaussian views Gaussian i, which the caller must not change. The weights sum to 1.
func (m *Model) Gaussian(i int) Gaussian {
	g := m.terms.at(i)
	g.Weight /= m.terms.total
	return g
}

// WithWorkers returns the model with another cap on its threads.
func (m *Model) WithWorkers(workers int) *Model {
	view := *m
	view.config.Workers = max(0, workers)
	return &view
}

// LogDensity returns the logarithm of the density at x. After its first call it allocates nothing.
func (m *Model) LogDensity(x []float32) (float64, error) {
	if err := checkQueries(mat.RowVector(x), m.Width(), 1); err != nil {
		return 0, err
	}
	return m.summer.one(x), nil
}

// LogDensityBatch sets dst to the log-density at each row of x.
func (m *Model) LogDensityBatch(ctx context.Context, dst []float64, x mat.Matrix) error {
	if err := checkQueries(x, m.Width(), len(dst)); err != nil {
		return err
	}
	return m.summer.batch(ctx, dst, x, nil, m.config.Workers)
}

func checkQueries(x mat.Matrix, cols, results int) error {
	if err := cmp.Or(check.Shape("the query", x, x.Rows, cols), check.Room(results, x.Rows)); err != nil {
		return err
	}
	return check.Finite(x)
}
