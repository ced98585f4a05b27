package pangolin

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/atomicfile"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
)

// The model file's kind, and the names within it.
const (
	fileKind     = "model"
	keySchema    = "data"
	keyOrigin    = "scaling.origin"
	keyShift     = "scaling.shift"
	keySpread    = "scaling.spread"
	keyEstimator = "estimator"
)

// MarshalBinary returns the model as one safetensors file, which [Load] reads.
func (m *Model) MarshalBinary() ([]byte, error) {
	data, err := m.encoder.MarshalBinary()
	if err != nil {
		return nil, err
	}
	estimator, err := modelfile.Decode(data)
	if err != nil {
		return nil, err
	}
	f := modelfile.New(fileKind)
	f.SetJSON(keySchema, m.schema)
	f.SetFloat64s(keyOrigin, m.scaler.origin)
	f.SetVector(keyShift, m.scaler.shift)
	f.SetVector(keySpread, m.scaler.spread)
	f.Nest(keyEstimator, estimator)
	return f.Encode()
}

// Save writes the model to path. If it fails, a file already there is unharmed.
func (m *Model) Save(path string) error {
	data, err := m.MarshalBinary()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// LoadFile reads the model that [Model.Save] wrote to path.
func LoadFile(path string) (*Model, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := Load(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Load reads a model from the bytes of its file, such as those of a go:embed
// variable. It does not keep them.
func Load(data []byte) (*Model, error) {
	f, err := modelfile.Decode(data, fileKind)
	if err != nil {
		return nil, err
	}
	var s schema
	if err := f.JSON(keySchema, &s); err != nil {
		return nil, err
	}
	encoder, err := loadEncoder(f)
	if err != nil {
		return nil, err
	}
	if err := s.check(encoder.InputWidth()); err != nil {
		return nil, fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	scaler, err := loadScaler(f, encoder.InputWidth())
	if err != nil {
		return nil, err
	}
	m := newModel(s, scaler)
	m.encoder = encoder
	return m, nil
}

func loadEncoder(f *modelfile.File) (*ae.Model, error) {
	estimator, err := f.Inner(keyEstimator)
	if err != nil {
		return nil, err
	}
	data, err := estimator.Encode()
	if err != nil {
		return nil, err
	}
	return ae.Load(data)
}

func loadScaler(f *modelfile.File, width int) (*scaler, error) {
	origin, errOrigin := f.Float64s(keyOrigin)
	shift, errShift := f.Vector(keyShift)
	spread, errSpread := f.Vector(keySpread)
	if err := cmp.Or(errOrigin, errShift, errSpread); err != nil {
		return nil, err
	}
	if len(origin) != width || len(shift) != width || len(spread) != width {
		return nil, fmt.Errorf("%w: the scaling is not for %d columns", ErrDamaged, width)
	}
	for j, v := range spread {
		if overflows(origin[j]) || overflows(float64(shift[j])) || overflows(float64(v)) || v != 0 && v < leastSpread {
			return nil, fmt.Errorf("%w: the scaling of column %d is invalid", ErrDamaged, j)
		}
	}
	return newScaler(origin, shift, spread), nil
}
