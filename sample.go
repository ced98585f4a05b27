package pangolin

import (
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// A SampleConfig holds the settings of sampling. Zero fields are automatic, and
// one that does not apply to the model must be zero.
type SampleConfig struct {
	// Moves is the number of moves to each sample of an auto-encoder or an energy.
	Moves int
	// Step is the length of an auto-encoder's move, in radii of a cluster of training rows.
	Step float64
	// KeepNoise leaves an energy's samples as exp(−E) gives them, and not denoised.
	KeepNoise bool
	// Class is the only label to draw, from a density that was trained with labels.
	Class string
	Seed  uint64
}

// A sampler fills z with new scaled rows of m, and returns their labels if it has any.
type sampler interface {
	sample(ctx context.Context, m *Model, z mat.Matrix, c SampleConfig) (labels []string, err error)
}

// Sample sets dst to n new rows, in the form that [Model.ReconstructBatch]
// gives. One seed gives the same rows for the same n.
//
// A density's are exact draws, with dst.Labels if it has classes. An auto-encoder's
// come from walks along the tangents, and an energy's from Langevin's walk. Neither
// needs data to start from.
func (m *Model) Sample(ctx context.Context, dst *dataset.Data, n int, c SampleConfig) error {
	s, err := able[sampler](m, "sample")
	if err != nil {
		return err
	}
	if most := dataset.DefaultMaxValues / m.Width(); n < 0 || n > most {
		return check.BadConfig("%d samples at once; the limit is %d", n, most)
	}
	if c.Class != "" && !slices.Contains(m.schema.Classes, c.Class) {
		return check.BadConfig("the model has no class %.40q", c.Class)
	}
	if err := m.prepare(dst, n); err != nil {
		return err
	}
	if dst.Labels, err = s.sample(ctx, m, dst.X, c); err != nil {
		return err
	}
	return m.scaler.invert(dst.X, m.scaler.shift)
}
