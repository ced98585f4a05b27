package pangolin

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// Sample sets dst to n new rows, in the form that [Model.ReconstructBatch]
// gives. They come from walks along the tangents, which need no data to start
// from. One seed gives the same rows for the same n.
func (m *Model) Sample(ctx context.Context, dst *dataset.Data, n int, c ae.SampleConfig) error {
	e, err := able[encoder](m, "sample")
	if err != nil {
		return err
	}
	if most := dataset.DefaultMaxValues / m.Width(); n < 0 || n > most {
		return fmt.Errorf("%w: %d samples at once; the limit is %d", ErrConfig, n, most)
	}
	m.prepare(dst, n)
	if err := e.Sample(ctx, dst.X, mat.Matrix{}, c); err != nil {
		return err
	}
	m.scaler.invert(dst.X, m.scaler.shift)
	return nil
}
