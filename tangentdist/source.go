package tangentdist

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Source gives the tangents at a point. An *Image, an *ae.Model and a *Model are
// sources. Goroutines call it at once, and it must always give a point the same answer.
type Source interface {
	// Tangents sets the rows of dst to the leading tangents at x, and values to
	// their strengths. The rows may have any length and be dependent. One whose
	// strength is 0, or negligible beside the greatest, is no tangent.
	// A source that has no strengths to give sets them to 1.
	Tangents(dst mat.Matrix, values, x []float32) error
}

// A batchSource is faster on many points at once.
type batchSource interface {
	TangentsBatch(ctx context.Context, dst, values, x mat.Matrix) error
}

// plane sets dst to an orthonormal basis of the tangent plane at x, filled out with zero rows.
func (m *Model) plane(dst mat.Matrix, x []float32, w *worker) error {
	w.values = scratch.Resize(w.values, dst.Rows)
	if err := m.source.Tangents(dst, w.values, x); err != nil || m.image != nil {
		return err // an Image's are orthonormal already
	}
	return w.ruler.makeBasis(dst, w.values)
}

// makeBasis drops the tangents of no strength, and makes the rest orthonormal.
func (r *ruler) makeBasis(tangents mat.Matrix, values []float32) error {
	if _, i, found := check.NonFinite(mat.RowVector(values)); found {
		return fmt.Errorf("%w: the source gives tangent %d the strength %v", ErrValue, i, values[i])
	}
	least := atlas.Negligible(values)
	for i, value := range values {
		if value <= least {
			clear(tangents.Row(i))
		}
	}
	if i, _, found := check.NonFinite(tangents); found {
		return fmt.Errorf("%w: tangent %d from the source is not finite", ErrValue, i)
	}
	r.orthonormalise(tangents)
	return nil
}

// planes is plane for each row of x, whose first is row number first of the caller's.
func (m *Model) planes(ctx context.Context, dst, x mat.Matrix, first int) error {
	if dst.Rows == 0 {
		return nil
	}
	k := m.config.Dim
	batch, batched := m.source.(batchSource)
	var values mat.Matrix
	if batched {
		values = mat.New(x.Rows, k)
		if err := batch.TangentsBatch(ctx, dst, values, x); err != nil {
			return fmt.Errorf("in the rows from %d on: %w", first, err)
		}
	}
	return m.each(ctx, x.Rows, func(i int, w *worker) (err error) {
		if batched {
			err = w.ruler.makeBasis(atlas.Part(dst, k, i), values.Row(i))
		} else {
			err = m.plane(atlas.Part(dst, k, i), x.Row(i), w)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", first+i, err)
		}
		return nil
	})
}
