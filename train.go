package pangolin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// Config says what to train. The zero Config gives an auto-encoder whose
// settings suit the data.
type Config struct {
	Method  Method // nil means AutoEncoder{}
	Scaling Scaling

	// Dropped lists the columns that were left out when the data was read, as
	// in [dataset.Options]. [Model.ReadOptions] leaves them out of later files.
	Dropped []string
}

// A Method is a kind of estimator with its settings: an [AutoEncoder].
type Method interface {
	fit(ctx context.Context, m *Model, rows *input) error
}

// AutoEncoder is the [Method] for every kind of auto-encoder. Its noise levels
// and penalties apply to the scaled values.
type AutoEncoder ae.Config

func (a AutoEncoder) fit(ctx context.Context, m *Model, rows *input) (err error) {
	m.encoder, err = ae.FitSource(ctx, rows, ae.Config(a))
	return err
}

// Train fits a model to the rows of data, which it neither copies, changes nor
// keeps.
func Train(ctx context.Context, data *dataset.Data, c Config) (*Model, error) {
	if err := cmp.Or(scalings.Check(c.Scaling), checkData(data)); err != nil {
		return nil, err
	}
	if data.X.Rows == 0 || data.X.Cols == 0 {
		return nil, fmt.Errorf("%w: the data is %d×%d", ErrShape, data.X.Rows, data.X.Cols)
	}
	s := schema{
		Columns: slices.Clone(data.Columns),
		Label:   data.LabelColumn,
		Dropped: slices.Clone(c.Dropped),
		Shape:   data.Shape,
		Scaling: cmp.Or(c.Scaling, ScaleStandard),
		Rows:    data.X.Rows,
	}
	if !s.Shape.IsZero() {
		s.Shape.Channels = cmp.Or(s.Shape.Channels, 1)
		s.Scaling = cmp.Or(c.Scaling, ScaleUnit)
	}
	if err := s.check(data.X.Cols); err != nil {
		return nil, err
	}
	if i, j, found := check.NonFinite(data.X); found {
		return nil, badValue(i, describeColumn(data.Columns, j), data.X.At(i, j))
	}

	scaler, err := fitScaler(ctx, data, s.Scaling)
	if err != nil {
		return nil, err
	}
	m := newModel(s, scaler)
	rows, err := m.input(data)
	if err != nil {
		return nil, err
	}
	if c.Method == nil {
		c.Method = AutoEncoder{}
	}
	if err := c.Method.fit(ctx, m, rows); err != nil {
		return nil, err
	}
	return m, nil
}
