package tangentdist

import (
	"cmp"
	"context"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// Tangents gives the tangents that the model uses at x, after any smoothing or
// Step. For local PCA the values are the neighbours' spreads along them.
func (m *Model) Tangents(dst mat.Matrix, values, x []float32) error {
	w := m.workers.Get()
	defer m.workers.Put(w)
	if err := cmp.Or(m.checkSource(), m.prepareQuery(w, x)); err != nil {
		return err
	}
	return m.source.Tangents(dst, values, w.query.Data)
}

// TangentsBatch is Tangents for each of the n rows of x. Values is n×K, and dst has
// n·K rows, with each point's together.
func (m *Model) TangentsBatch(ctx context.Context, dst, values, x mat.Matrix) error {
	if err := cmp.Or(
		m.checkSource(), m.checkQueries(x),
		check.Shape("the values", values, x.Rows, values.Cols),
		check.Shape("the destination", dst, x.Rows*values.Cols, x.Cols),
	); err != nil || values.Cols == 0 {
		return err
	}
	if batch, ok := m.source.(batchSource); ok {
		return batch.TangentsBatch(ctx, dst, values, x)
	}
	return m.each(ctx, x.Rows, func(i int, w *worker) error {
		w.query.Resize(1, x.Cols)
		if err := m.prepare(w.query.Data, x.Row(i), i); err != nil {
			return err
		}
		return m.source.Tangents(atlas.Part(dst, values.Cols, i), values.Row(i), w.query.Data)
	})
}

func (m *Model) checkSource() error {
	if m.source == nil {
		return check.BadConfig("the model was loaded without its source")
	}
	return nil
}
