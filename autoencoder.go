package pangolin

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// AutoEncoder is the [Method] for every kind of auto-encoder. Its noise levels
// and penalties apply to the scaled values.
type AutoEncoder ae.Config

func (AutoEncoder) scaling(data *dataset.Data) Scaling { return usualScaling(data) }

func (a AutoEncoder) fit(ctx context.Context, m *Model, data *dataset.Data, _ bool) error {
	if err := m.fitScaler(ctx, data, nil); err != nil {
		return err
	}
	rows, err := m.input(data)
	if err != nil {
		return err
	}
	fitted, err := ae.FitSource(ctx, rows, ae.Config(a))
	m.estimator, m.workers = encoder{fitted}, a.Workers
	return err
}

// AutoEncoder returns the estimator, for its settings, history and filters, or
// nil if it is of another kind. Its own queries work on scaled values.
func (m *Model) AutoEncoder() *ae.Model {
	e, _ := m.estimator.(encoder)
	return e.Model
}

// An encoder is the estimator that an AutoEncoder fits.
type encoder struct{ *ae.Model }

func (e encoder) kind() string                { return e.Config().Kind.String() }
func (e encoder) withWorkers(n int) estimator { return encoder{e.WithWorkers(n)} }

func (e encoder) file() (*modelfile.File, error) { return e.File(), nil }

func (e encoder) sample(ctx context.Context, _ *Model, z mat.Matrix, c SampleConfig) ([]string, error) {
	if c.KeepNoise {
		return nil, fmt.Errorf("%w: KeepNoise does not apply to an auto-encoder", ErrConfig)
	}
	return nil, e.Sample(ctx, z, mat.Matrix{}, ae.SampleConfig{Moves: c.Moves, Step: c.Step, Seed: c.Seed})
}

func loadEncoder(m *Model, f *modelfile.File) (estimator, error) {
	loaded, err := ae.FromFile(f, 0)
	if err != nil {
		return nil, err
	}
	return encoder{loaded}, damaged(check.Width("the encoder", loaded.Width(), m.Width()))
}
