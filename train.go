package pangolin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// Config says what to train. The zero Config gives an auto-encoder whose
// settings suit the data.
type Config struct {
	Method  Method // nil means AutoEncoder{}
	Scaling Scaling

	// Dropped lists the columns that were left out when the data was read, as
	// in [dataset.Options]. [Model.ReadOptions] leaves them out of later files.
	Dropped []string

	// Consume lets Train overwrite and keep the storage of data.X, which the
	// caller must then leave alone. It saves k-NN and densities a copy of the rows.
	Consume bool
}

// Train fits a model to the rows of data, which it neither changes nor keeps,
// unless c.Consume is set. An auto-encoder never copies them, and ignores their labels.
func Train(ctx context.Context, data *dataset.Data, c Config) (*Model, error) {
	if err := cmp.Or(scalings.Check(c.Scaling), checkData(data)); err != nil {
		return nil, err
	}
	if data.X.Rows == 0 || data.X.Cols == 0 {
		return nil, fmt.Errorf("%w: the data is %d×%d", ErrShape, data.X.Rows, data.X.Cols)
	}
	if c.Method == nil {
		c.Method = AutoEncoder{}
	}
	s := schema{
		Columns: slices.Clone(data.Columns),
		Label:   data.LabelColumn,
		Dropped: slices.Clone(c.Dropped),
		Shape:   data.Shape,
		Scaling: cmp.Or(c.Scaling, c.Method.scaling(data)),
		Rows:    data.X.Rows,
	}
	if !s.Shape.IsZero() {
		s.Shape.Channels = cmp.Or(s.Shape.Channels, 1)
	}
	if err := s.check(data.X.Cols); err != nil {
		return nil, err
	}
	if i, j, found := check.NonFinite(data.X); found {
		return nil, badValue(i, describeColumn(data.Columns, j), data.X.At(i, j))
	}
	m := newModel(s, nil)
	if !s.centresOnMeans() {
		m.means = sampleMeans(data)
	}
	if err := c.Method.fit(ctx, m, data, c.Consume); err != nil {
		return nil, err
	}
	return m, nil
}

// fitScaler gives m the scaler of data. Nil weights count each row once.
func (m *Model) fitScaler(ctx context.Context, data *dataset.Data, weights []float64) (err error) {
	m.scaler, err = fitScaler(ctx, data, weights, m.Scaling())
	return err
}

// keepOrigin is for a method that gives the same results from any origin. It
// measures an unscaled table from the data's own, which keeps times apart.
func (m *Model) keepOrigin() {
	if m.Scaling() == ScaleNone && m.Shape().IsZero() {
		m.scaler = newScaler(m.scaler.origin, make([]float32, m.Width()), m.scaler.spread)
	}
}

// scaledRows returns all the training rows scaled, in their own storage if they may be consumed.
func (m *Model) scaledRows(ctx context.Context, data *dataset.Data, consume bool) (mat.Matrix, error) {
	in, err := m.input(data)
	if err != nil {
		return mat.Matrix{}, err
	}
	rows := data.X
	if !consume {
		rows = mat.New(in.Dims())
	}
	return rows, eachChunk(ctx, rows, chunkValues, func(lo, hi int) error {
		in.read(rows.Slice(lo, hi), lo)
		return nil
	})
}
