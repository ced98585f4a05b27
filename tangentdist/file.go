package tangentdist

import (
	"cmp"
	"context"
	"encoding"
	"errors"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// Kind is the kind of a Model's file.
const Kind = "tangent-knn"

// MarshalBinary returns the model as a safetensors file. The file includes the
// source if that is an Image, local PCA or an encoding.BinaryMarshaler.
func (m *Model) MarshalBinary() ([]byte, error) {
	f, err := m.File()
	if err != nil {
		return nil, err
	}
	return f.Encode()
}

// File returns the model as a part for a larger model file.
func (m *Model) File() (*modelfile.File, error) {
	f := modelfile.New(Kind)
	f.SetJSON("config", m.config)
	f.SetMatrix("rows", m.rows)
	if m.labels != nil {
		labels := make([]float32, len(m.labels)) // exact below knn.MaxClasses
		for i, label := range m.labels {
			labels[i] = float32(label)
		}
		f.SetVector("labels", labels)
	}
	if m.image != nil {
		f.SetJSON("image", m.image.config)
		return f, nil
	}
	if m.stored.Rows > 0 {
		f.SetMatrix("tangents", m.stored)
	}
	if source, ok := m.config.Source.(encoding.BinaryMarshaler); ok {
		data, err := source.MarshalBinary()
		if err != nil {
			return nil, fmt.Errorf("saving the source: %w", err)
		}
		if inner, err := modelfile.Decode(data); err == nil {
			f.Nest("source", inner)
		} else {
			f.SetJSON("source_bytes", data)
		}
	}
	return f, nil
}

// Load reads what MarshalBinary wrote, and keeps no reference to data. A model whose
// source is neither an Image nor local PCA needs [LoadWith], unless its Sides are Rows.
func Load(data []byte) (*Model, error) { return LoadWith[Source](data, nil) }

// LoadWith is Load with a function that restores any other source, such as ae.Load.
// The function receives what the source's MarshalBinary wrote, or nil if it has none.
func LoadWith[S Source](data []byte, loadSource func([]byte) (S, error)) (*Model, error) {
	f, err := modelfile.Decode(data, Kind)
	if err != nil {
		return nil, err
	}
	return FromFile(f, 0, loadSource)
}

// FromFile undoes File as LoadWith does, for a model with the given cap on its threads.
func FromFile[S Source](f *modelfile.File, workers int, loadSource func([]byte) (S, error)) (*Model, error) {
	c := Config{Workers: workers}
	rows, err := f.Matrix("rows")
	if err := cmp.Or(err, f.JSON("config", &c)); err != nil {
		return nil, err
	}
	switch {
	case f.Has("image"):
		c.Source, err = loadImage(f)
	case c.Neighbors != 0: // local PCA, which build makes
	case loadSource != nil:
		c.Source, err = loadOther(f, loadSource)
	case c.Sides != Rows:
		err = check.BadConfig("the model's tangents come from a source that only LoadWith can restore")
	}
	if err != nil {
		return nil, err
	}
	m, err := restore(f, rows, c)
	if err != nil && !errors.Is(err, ErrDamaged) {
		err = fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	return m, err
}

func loadImage(f *modelfile.File) (Source, error) {
	var c ImageConfig
	if err := f.JSON("image", &c); err != nil {
		return nil, err
	}
	image, err := NewImage(c)
	if err != nil {
		return nil, fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	return image, nil
}

func loadOther[S Source](f *modelfile.File, load func([]byte) (S, error)) (source Source, err error) {
	var data []byte
	if f.Has("source_bytes") {
		err = f.JSON("source_bytes", &data)
	} else if f.Has("source") {
		if f, err = f.Inner("source"); err == nil {
			data, err = f.Encode()
		}
	}
	if err == nil {
		source, err = load(data)
	}
	if err != nil {
		return nil, fmt.Errorf("loading the source: %w", err)
	}
	return source, nil
}

func restore(f *modelfile.File, rows mat.Matrix, c Config) (*Model, error) {
	labels, err := loadLabels(f)
	if err := cmp.Or(err, checkData(rows, labels), c.check(rows.Cols)); err != nil {
		return nil, err
	}
	if _, ok := c.Source.(AutoEncoder); c.Step > 0 && c.Source != nil && !ok {
		return nil, errors.New("it has a Step, but its source is no AutoEncoder")
	}
	if c.Dim == 0 || c.Shortlist == 0 || c.Neighbors > rows.Rows || labels != nil && !c.Rule.Complete() {
		return nil, errors.New("its settings are incomplete or out of range")
	}
	m := newModel(rows, labels, c)
	if c.Sides != Query && !f.Has("image") {
		if m.stored, err = loadPlanes(f, rows, c.Dim); err != nil {
			return nil, err
		}
	}
	if err := m.build(context.Background()); err != nil {
		return nil, err
	}
	return m, nil
}

func loadLabels(f *modelfile.File) ([]int, error) {
	if !f.Has("labels") {
		return nil, nil
	}
	values, err := f.Vector("labels")
	labels := make([]int, len(values))
	for i, v := range values {
		if !(v >= 0 && v < knn.MaxClasses) || v != float32(int(v)) {
			return nil, fmt.Errorf("row %d has the label %v", i, v)
		}
		labels[i] = int(v)
	}
	return labels, err
}

// loadPlanes checks that each plane's rows are orthonormal or zero, which distances rely on.
func loadPlanes(f *modelfile.File, rows mat.Matrix, dim int) (mat.Matrix, error) {
	planes, err := f.Matrix("tangents")
	if err := cmp.Or(err, check.Shape("the tangents", planes, rows.Rows*dim, rows.Cols)); err != nil {
		return mat.Matrix{}, err
	}
	gram, vectors := mat.New(dim, dim), make([][]float32, dim)
	for row := range rows.Rows {
		for i := range vectors {
			vectors[i] = atlas.Part(planes, dim, row).Row(i)
		}
		asm.Dots(gram.Block(), vectors, vectors)
		for i, dot := range gram.Data {
			if i%(dim+1) == 0 && dot != 0 {
				dot--
			}
			if !(math.Abs(float64(dot)) < 1e-3) {
				return mat.Matrix{}, fmt.Errorf("the tangents of row %d are not orthonormal", row)
			}
		}
	}
	return planes, nil
}
