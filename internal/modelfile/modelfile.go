// Package modelfile is the container that every model is saved in: one
// safetensors file whose metadata holds a format version, the model's kind,
// its settings as JSON, and a checksum of the whole file.
//
// Setters cannot fail: [File.Encode] reports the first mistake. They copy what
// they are given, but for matrices, which may be large. Getters return copies,
// unless the file came from [Adopt] or [File.Viewing]. The checksum guards against accidents,
// not forgery, so a loader still checks that the shapes it reads agree.
package modelfile

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pangolin-ml/pangolin/io/safetensors"
	"github.com/pangolin-ml/pangolin/mat"
)

var (
	// ErrDamaged reports a file that is cut short, altered, or no model at all.
	ErrDamaged = errors.New("not a model file, or a damaged one")
	// ErrNewer reports a file whose format is later than [Version].
	ErrNewer = errors.New("model file from a newer version of Pangolin")
	// ErrKind reports a sound file that holds another kind of model.
	ErrKind = errors.New("wrong kind of model")
)

// A File is a model's settings and tensors. Their names must not contain a
// slash, which marks those of a nested file.
type File struct {
	metadata map[string]string
	tensors  map[string]safetensors.Tensor
	adopted  bool
	err      error
}

// New returns an empty file for a model of the given kind.
func New(kind string) *File {
	return &File{metadata: map[string]string{kindKey: kind}, tensors: map[string]safetensors.Tensor{}}
}

// Kind returns the kind of model that f holds.
func (f *File) Kind() string { return f.metadata[kindKey] }

// Has reports whether f holds a setting, tensor or nested file of that name.
func (f *File) Has(name string) bool {
	_, setting := f.metadata[name]
	_, tensor := f.tensors[name]
	_, nested := f.metadata[name+separator+kindKey]
	return setting || tensor || nested
}

// SetJSON stores v as JSON. The keys "format", "version", "kind" and
// "checksum" are reserved.
func (f *File) SetJSON(key string, v any) {
	text, err := json.Marshal(v)
	if key == kindKey || isEnvelope(key) {
		err = errors.New("the key is reserved")
	}
	if err == nil {
		f.metadata[key] = string(text)
	} else if f.err == nil {
		f.err = fmt.Errorf("cannot save setting %q: %w", key, err)
	}
}

// JSON decodes the setting stored under key into v.
func (f *File) JSON(key string, v any) error {
	text, ok := f.metadata[key]
	if !ok {
		return fmt.Errorf("%w: no setting %q", ErrDamaged, key)
	}
	if err := json.Unmarshal([]byte(text), v); err != nil {
		return fmt.Errorf("%w: setting %q: %v", ErrDamaged, key, err)
	}
	return nil
}

// SetMatrix stores m as a float32 tensor of two dimensions. It must not change
// while f is in use.
func (f *File) SetMatrix(name string, m mat.Matrix) {
	if len(m.Data) != m.Rows*m.Cols {
		m = m.Clone()
	}
	f.tensors[name] = safetensors.OverFloat32s(m.Data, m.Rows, m.Cols)
}

// Matrix returns what SetMatrix stored.
func (f *File) Matrix(name string) (mat.Matrix, error) {
	t, err := f.tensor(name, safetensors.F32, 2)
	if err != nil {
		return mat.Matrix{}, err
	}
	if f.adopted {
		return mat.Of(t.Shape[0], t.Shape[1], t.SharedFloat32s()), nil
	}
	return mat.Of(t.Shape[0], t.Shape[1], t.Float32s()), nil
}

// Viewing returns f with matrices that are views of its bytes, for a loader that keeps none of them.
func (f *File) Viewing() *File {
	viewing := *f
	viewing.adopted = true
	return &viewing
}

// SetVector stores v as a float32 tensor of one dimension.
func (f *File) SetVector(name string, v []float32) {
	f.tensors[name] = safetensors.FromFloat32s(v, len(v))
}

// Vector returns what SetVector stored.
func (f *File) Vector(name string) ([]float32, error) {
	t, err := f.tensor(name, safetensors.F32, 1)
	if err != nil {
		return nil, err
	}
	return t.Float32s(), nil
}

// SetFloat64s stores v as a float64 tensor of one dimension.
func (f *File) SetFloat64s(name string, v []float64) {
	f.tensors[name] = safetensors.FromFloat64s(v, len(v))
}

// Float64s returns what SetFloat64s stored.
func (f *File) Float64s(name string) ([]float64, error) {
	t, err := f.tensor(name, safetensors.F64, 1)
	if err != nil {
		return nil, err
	}
	return t.Float64s(), nil
}

func (f *File) tensor(name string, dtype safetensors.DType, dims int) (safetensors.Tensor, error) {
	t := f.tensors[name]
	if t.DType != dtype || len(t.Shape) != dims {
		return t, fmt.Errorf("%w: no %d-dimensional %s tensor %q", ErrDamaged, dims, dtype, name)
	}
	return t, nil
}
