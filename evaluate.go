package pangolin

import (
	"context"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// An Evaluation measures how well a model fits some rows. The zero Evaluation
// covers none.
type Evaluation struct {
	Rows int `json:"rows"`

	// MSE is the mean squared difference between a value and its
	// reconstruction, in the input's units.
	MSE float64 `json:"reconstruction_mse"`
	// ScaledMSE is the same after scaling, where no column's units outweigh
	// the others.
	ScaledMSE float64 `json:"scaled_reconstruction_mse"`
}

// Evaluate adds the rows of data to those that e covers, so that a stream can
// be measured a batch at a time. An error leaves e as it was.
func (m *Model) Evaluate(ctx context.Context, e *Evaluation, data *dataset.Data) error {
	in, err := m.input(data)
	if err != nil || data.X.Rows == 0 {
		return err
	}
	var r mat.Matrix
	squares := make([]float64, m.Width()) // of each column's scaled errors
	err = in.each(ctx, func(z mat.Matrix, _, _ int) error {
		r.Resize(z.Rows, z.Cols)
		if err := m.encoder.ReconstructBatch(ctx, r, z); err != nil {
			return err
		}
		for i := range z.Rows {
			reconstructed := r.Row(i)
			for j, v := range z.Row(i) {
				d := float64(v)
				if m.scaler.spread[j] != 0 { // otherwise the reconstruction is the constant
					d -= float64(reconstructed[j])
				}
				squares[j] += d * d
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	sum, scaledSum := e.MSE*float64(e.Rows), e.ScaledMSE*float64(e.Rows)
	for j, s := range squares {
		s /= float64(m.Width())
		scale := float64(m.scaler.scale[j])
		sum += s / (scale * scale)
		scaledSum += s
	}
	e.Rows += data.X.Rows
	e.MSE, e.ScaledMSE = sum/float64(e.Rows), scaledSum/float64(e.Rows)
	return nil
}
