package pangolin

import (
	"context"

	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// Energy is the [Method] for a density that is known only up to a factor. Its
// Sigma is in scaled units. It never copies the rows, and ignores their labels.
type Energy energy.Config

func (Energy) scaling(data *dataset.Data) Scaling { return usualScaling(data) }

func (e Energy) fit(ctx context.Context, m *Model, data *dataset.Data, _ bool) error {
	if err := m.fitScaler(ctx, data, nil); err != nil {
		return err
	}
	m.keepOrigin()
	rows, err := m.input(data)
	if err != nil {
		return err
	}
	fitted, err := energy.FitSource(ctx, rows, energy.Config(e))
	m.estimator, m.workers = potential{fitted}, e.Workers
	return err
}

// EnergyModel returns the estimator, for its settings and history, or nil if it
// is of another kind. Its own queries work on scaled values.
func (m *Model) EnergyModel() *energy.Model {
	p, _ := m.estimator.(potential)
	return p.Model
}

const giveEnergy = "give an energy"

// Energy returns −log p(x) plus a constant that is unknown, and differs from
// model to model. It ranks rows under one model: lower is more likely.
func (m *Model) Energy(x []float32) (e float64, err error) {
	p, err := able[potential](m, giveEnergy)
	if err != nil {
		return 0, err
	}
	err = m.withRow(x, func(z []float32) (err error) {
		e, err = p.Energy(z)
		return err
	})
	return e, err
}

// EnergyBatch is [Model.Energy] for each row of data.
func (m *Model) EnergyBatch(ctx context.Context, dst []float64, data *dataset.Data) error {
	p, err := able[potential](m, giveEnergy)
	if err != nil {
		return err
	}
	return m.measureRows(ctx, dst, data, p.EnergyBatch)
}

// Curvatures sets each row of dst to the least eigenvalues of the energy's Hessian
// at that row of data, in rising order. They refer to scaled units, and are near 0
// along the data's surface and near [energy.Model.Curvature] across it.
func (m *Model) Curvatures(ctx context.Context, dst mat.Matrix, data *dataset.Data) error {
	p, err := able[potential](m, "measure a Hessian, which needs an energy")
	if err != nil {
		return err
	}
	in, err := m.input(data)
	if err != nil {
		return err
	}
	if err := check.Shape("the destination", dst, data.X.Rows, dst.Cols); err != nil {
		return err
	}
	return in.each(ctx, func(z mat.Matrix, lo, hi int) error {
		return p.SpectrumBatch(ctx, mat.Matrix{}, dst.Slice(lo, hi), z)
	})
}

// A potential is the estimator that an Energy fits.
type potential struct{ *energy.Model }

func (potential) kind() string                     { return energy.Kind }
func (p potential) file() (*modelfile.File, error) { return p.File(), nil }
func (p potential) withWorkers(n int) estimator    { return potential{p.WithWorkers(n)} }

func (p potential) Reconstruct(dst, z []float32) error { return p.Denoise(dst, z) }

func (p potential) ReconstructBatch(ctx context.Context, dst, z mat.Matrix) error {
	return p.DenoiseBatch(ctx, dst, z)
}

func (p potential) sample(ctx context.Context, _ *Model, z mat.Matrix, c SampleConfig) ([]string, error) {
	if c.Step != 0 {
		return nil, check.BadConfig("Step does not apply to an energy")
	}
	return nil, p.Sample(ctx, z, mat.Matrix{}, energy.SampleConfig{Moves: c.Moves, KeepNoise: c.KeepNoise, Seed: c.Seed})
}

func loadPotential(m *Model, f *modelfile.File) (estimator, error) {
	loaded, err := energy.FromFile(f, 0)
	if err != nil {
		return nil, err
	}
	return potential{loaded}, damaged(check.Width("the energy", loaded.Width(), m.Width()))
}
