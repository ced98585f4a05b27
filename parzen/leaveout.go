package parzen

import (
	"context"
	"fmt"
	"math"
)

// LeaveOneOut sets dst to each training row's log-density under the model of all the other
// rows, with the same settings. A copy of the row counts as another. Manifold's Gaussians are
// shaped anew without the row, which takes about K times as long as fitting did; NonLocal's
// network is not trained anew. A Mixture keeps no rows, and returns [ErrKind].
func (m *Model) LeaveOneOut(ctx context.Context, dst []float64) error {
	t := m.terms
	switch {
	case m.config.Estimator == Mixture:
		return fmt.Errorf("%w: a mixture has no Gaussian for each row to leave out", ErrKind)
	case t.len() < 2:
		return fmt.Errorf("%w: leaving one row out needs at least two", ErrShape)
	}
	if err := checkRoom(len(dst), t.len()); err != nil {
		return err
	}
	omit, reshaped := make(omissions, t.len()), make([]float64, t.len())
	for i := range omit {
		omit[i], reshaped[i] = []int32{int32(i)}, math.Inf(-1)
	}
	if m.config.Estimator == Manifold {
		if err := m.reshape(ctx, reshaped, omit); err != nil {
			return err
		}
	}
	if err := m.summer.batch(ctx, dst, m.rows, omit, m.config.Workers); err != nil {
		return err
	}
	// The others' weight is summed from both ends, since a subtraction could lose it.
	after := make([]float64, t.len())
	for i := t.len() - 1; i > 0; i-- {
		after[i-1] = after[i] + t.weights[i]
	}
	before := 0.0
	for i, weight := range t.weights {
		dst[i] = logAdd(dst[i], reshaped[i]) + math.Log(t.total) - math.Log(before+after[i])
		before += weight
	}
	return nil
}
