package pangolin

import (
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

// A measure is the auto-encoder, density or energy that a detector rests on.
type measure struct{ model *Model }

func newMeasure(m *Model) (anomaly.Measure, error) {
	switch m.estimator.(type) {
	case encoder, gaussians, potential:
		return measure{m}, nil
	}
	return nil, check.BadConfig("a detector can rest on an auto-encoder, a density or an energy, and not on %s", m.Kind())
}

// borrowMeasure returns base as a measure of user's rows, once they have base's scaling.
func borrowMeasure(base, user *Model) (anomaly.Measure, error) {
	if err := base.checkSameColumns(user.Width(), user.schema.Columns, "the model that the detector rests on"); err != nil {
		return nil, err
	}
	units := make([]float32, base.Width())
	for j, spread := range base.scaler.spread {
		if spread != 0 {
			units[j] = 1
		}
	}
	bare := newModel(base.schema, newScaler(make([]float64, len(units)), make([]float32, len(units)), units))
	bare.estimator = base.estimator
	return newMeasure(bare)
}

func loadMeasure(f *modelfile.File, width int) (anomaly.Measure, error) {
	m, err := fromFile(f, func(m *Model, f *modelfile.File) (estimator, error) {
		if f.Kind() == parzen.Kind || f.Kind() == parzen.ClassifierKind {
			return loadGaussians(m, f)
		}
		return loadNetwork(m, f)
	})
	if err != nil {
		return nil, err
	}
	return measure{m}, damaged(check.Width("the detector's base", m.Width(), width))
}

func (s measure) MarshalBinary() ([]byte, error)    { return s.model.MarshalBinary() }
func (s measure) WithWorkers(n int) anomaly.Measure { return measure{s.model.WithWorkers(n)} }

func (s measure) Strangeness(z []float32) (float64, error) {
	switch s.model.estimator.(type) {
	case gaussians:
		logDensity, err := s.model.LogDensity(z)
		return -logDensity, err
	case potential:
		return s.model.Energy(z)
	}
	r := s.model.rows.Get()
	defer s.model.rows.Put(r)
	r.Resize(1, len(z))
	err := s.model.Reconstruct(r.Data, z)
	return distance(r.Data, z), err
}

func (s measure) StrangenessBatch(ctx context.Context, dst []float64, z mat.Matrix) error {
	data := &dataset.Data{X: z}
	switch s.model.estimator.(type) {
	case gaussians:
		err := s.model.LogDensityBatch(ctx, dst, data)
		for i := range dst {
			dst[i] = -dst[i]
		}
		return err
	case potential:
		return s.model.EnergyBatch(ctx, dst, data)
	}
	var r dataset.Data
	if err := s.model.ReconstructBatch(ctx, &r, data); err != nil {
		return err
	}
	for i := range dst {
		dst[i] = distance(r.X.Row(i), z.Row(i))
	}
	return nil
}

func distance(a, b []float32) float64 { return math.Sqrt(asm.SquaredDistance(a, 1, b, 1, nil)) }
