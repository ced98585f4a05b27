package pangolin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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

	// Consume lets Train overwrite and keep the storage of data.X, which the
	// caller must then leave alone. It saves k-NN a copy of the rows.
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

	scaler, err := fitScaler(ctx, data, s.Scaling)
	if err != nil {
		return nil, err
	}
	m := newModel(s, scaler)
	if err := c.Method.fit(ctx, m, data, c.Consume); err != nil {
		return nil, err
	}
	return m, nil
}
