package pangolin

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// A Method is a kind of estimator with its settings: an [AutoEncoder], a [KNN], an [MTC],
// a [Density], an [Energy] or a [Detector].
type Method interface {
	// scaling returns what ScaleAuto stands for on the data.
	scaling(data *dataset.Data) Scaling
	// fit gives m, which has its schema, its scaler, its estimator and any classes.
	fit(ctx context.Context, m *Model, data *dataset.Data, consume bool) error
}

// An estimator does a model's mathematics, on scaled rows. What more it can do
// is found out by [able].
type estimator interface {
	kind() string
	file() (*modelfile.File, error)
	withWorkers(n int) estimator
}

// able returns m's estimator as a T, or an error that says what it cannot do.
func able[T any](m *Model, to string) (T, error) {
	e, ok := m.estimator.(T)
	if !ok {
		return e, m.errCannot(to)
	}
	return e, nil
}

func (m *Model) errCannot(what string) error {
	return fmt.Errorf("%w: this %s model cannot %s", ErrKind, m.Kind(), what)
}
