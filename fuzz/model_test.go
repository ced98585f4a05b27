package fuzz

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

// FuzzModel checks that a file is refused by name, or gives a model that can be used.
func FuzzModel(f *testing.F) {
	rows := &dataset.Data{
		X:      mat.Of(4, 2, []float32{0, 1, 2, 3, 5, 4, 9, 9}),
		Labels: []string{"a", "b", "a", "c"},
		Shape:  dataset.Shape{Height: 1, Width: 2},
	}
	add := func(data *dataset.Data, method pangolin.Method) *pangolin.Model {
		m, err := pangolin.Train(f.Context(), data, pangolin.Config{Method: method})
		if err != nil {
			f.Fatal(err)
		}
		file, err := m.MarshalBinary()
		if err != nil {
			f.Fatal(err)
		}
		end := 8 + binary.LittleEndian.Uint64(file)
		f.Add(string(file[8:end]), file[end:])
		return m
	}
	encoder := add(rows, pangolin.AutoEncoder{Hidden: []int{2}, Epochs: 1})
	add(&dataset.Data{X: rows.X}, pangolin.KNN{})
	add(rows, pangolin.KNN{})
	energy := add(rows, pangolin.Energy{Hidden: []int{2}, Dim: 1, Epochs: 1})
	add(rows, pangolin.Density{Config: parzen.Config{Sigma: 1}})
	for _, c := range []parzen.Config{
		{Estimator: parzen.Manifold, Sigma: 1, K: 2, Dim: 1},
		{Estimator: parzen.NonLocal, Sigma: 1, K: 2, Dim: 1, Hidden: 2, Epochs: 1},
		{Estimator: parzen.Mixture, Sigma: 1, Components: 2, Dim: parzen.Full},
	} {
		add(&dataset.Data{X: mat.Of(3, 3, []float32{0, 7, 1, 2, 7, 3, 5, 7, 4})}, pangolin.Density{Config: c})
	}
	for _, source := range []pangolin.TangentSource{pangolin.ImageTangents{}, pangolin.LocalPCA{}, encoder, energy} {
		add(rows, pangolin.KNN{Tangents: source, Dim: 1})
	}

	f.Fuzz(func(t *testing.T, header string, body []byte) {
		m, err := pangolin.Load(reseal(safetensorsFile(header, body)))
		if err != nil {
			if !errors.Is(err, pangolin.ErrDamaged) && !errors.Is(err, pangolin.ErrNewer) && !errors.Is(err, pangolin.ErrKind) {
				t.Fatalf("an error of no known kind: %v", err)
			}
			return
		}
		// A query may fail, but must not panic.
		query := &dataset.Data{X: mat.New(1, m.Width()), Labels: []string{"a"}}
		_ = m.Evaluate(t.Context(), new(pangolin.Evaluation), query)
		_ = m.Tangents(mat.New(1, m.Width()), make([]float32, 1), query.X.Data)
		_, _ = m.Density()
		_ = m.Sample(t.Context(), new(dataset.Data), 1, pangolin.SampleConfig{})
		found, _ := m.Neighbors(nil, query.X.Data, 2)
		for _, n := range found {
			if n.ID >= m.TrainingRows() {
				t.Fatalf("row %d of %d is a neighbour", n.ID, m.TrainingRows())
			}
		}
		if _, err := m.MarshalBinary(); err != nil {
			t.Fatalf("the model cannot be saved again: %v", err)
		}
	})
}
