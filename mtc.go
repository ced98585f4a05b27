package pangolin

import (
	"context"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/mtc"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// MTC is the [Method] for the Manifold Tangent Classifier. It needs labels, and its steps are in scaled units.
type MTC struct {
	// Config's Encoder and Source work on scaled rows. Base and Tangents set them from the caller's terms.
	mtc.Config
	// Base, if set, is an auto-encoder of the same columns, whose encoder is fine-tuned and whose scaling is kept.
	Base *Model
	// Tangents, if set, replaces local PCA.
	Tangents TangentSource
	// Unlabeled adds rows of the same columns, for the scaling and all of training. Any labels of theirs are ignored.
	Unlabeled *dataset.Data
}

func (c MTC) scaling(data *dataset.Data) Scaling {
	if c.Base != nil {
		return c.Base.Scaling()
	}
	return usualScaling(data)
}

func (c MTC) fit(ctx context.Context, m *Model, data *dataset.Data, consume bool) error {
	if data.Labels == nil {
		return check.BadConfig("a classifier needs labels, and the data has none")
	}
	labels, err := m.numberClasses(data)
	if err != nil {
		return err
	}
	if c.Unlabeled != nil {
		if data, err = join(data, c.Unlabeled); err != nil {
			return fmt.Errorf("the unlabelled rows: %w", err)
		}
		labels, consume = append(labels, slices.Repeat([]int{mtc.Unlabeled}, c.Unlabeled.X.Rows)...), true
		m.schema.Rows = data.X.Rows
	}
	if c.Base != nil {
		err = c.adoptBase(m, data)
	} else {
		err = m.fitScaler(ctx, data, nil)
	}
	if err != nil {
		return err
	}
	if c.Tangents != nil {
		source := tangentdist.Config{Neighbors: c.Neighbors, Workers: c.Workers}
		if err := c.Tangents.configure(&source, m); err != nil {
			return err
		}
		c.Source, c.Neighbors = source.Source, source.Neighbors
	}
	rows, err := m.scaledRows(ctx, data, consume)
	if err != nil {
		return err
	}
	fitted, err := mtc.Fit(ctx, rows, labels, c.Config)
	m.estimator, m.workers = tuned{fitted}, c.Workers
	return err
}

// adoptBase makes Base the encoder, and gives m its scaler.
func (c *MTC) adoptBase(m *Model, data *dataset.Data) error {
	if c.Encoder = c.Base.AutoEncoder(); c.Encoder == nil {
		return check.BadConfig("the encoder to start from must be an auto-encoder, and this is of the kind %s", c.Base.Kind())
	}
	if m.Scaling() != c.Base.Scaling() {
		return check.BadConfig("the encoder was trained with the scaling %v, which cannot become %v", c.Base.Scaling(), m.Scaling())
	}
	m.scaler = c.Base.scaler
	return c.Base.checkSameColumns(data.X.Cols, data.Columns, "the encoder")
}

// join returns a copy of the training rows with more below them, in the same order of columns and from the same origin.
func join(data, more *dataset.Data) (*dataset.Data, error) {
	in, err := findColumns(more, data.X.Cols, data.Columns)
	if err != nil {
		return nil, err
	}
	all := &dataset.Data{X: mat.New(data.X.Rows+more.X.Rows, data.X.Cols), Columns: data.Columns, Origin: data.Origin, Shape: data.Shape}
	added := all.X.Slice(data.X.Rows, all.X.Rows)
	mat.Copy(all.X.Slice(0, data.X.Rows), data.X)
	mat.Copy(added, in.ordered(added, 0))
	for j, gap := range in.origin {
		if data.Origin != nil {
			gap -= data.Origin[j]
		}
		for i := 0; i < added.Rows && gap != 0; i++ {
			added.Set(i, j, float32(float64(added.At(i, j))+gap))
		}
	}
	if i, j, found := check.NonFinite(added); found {
		return nil, badValue(i, describeColumn(data.Columns, j), added.At(i, j))
	}
	return all, nil
}

// MTC returns the estimator, for its settings, history and filters, or nil if it
// is of another kind. Its own queries work on scaled values.
func (m *Model) MTC() *mtc.Model {
	t, _ := m.estimator.(tuned)
	return t.Model
}

// A tuned is the estimator that an MTC fits.
type tuned struct{ *mtc.Model }

func (tuned) kind() string                     { return mtc.Kind }
func (t tuned) file() (*modelfile.File, error) { return t.File(), nil }
func (t tuned) withWorkers(n int) estimator    { return tuned{t.WithWorkers(n)} }

func loadTuned(m *Model, f *modelfile.File) (estimator, error) {
	loaded, err := mtc.FromFile(f, 0)
	if err != nil {
		return nil, err
	}
	return tuned{loaded}, damaged(check.Width("the classifier", loaded.Width(), m.Width()))
}
