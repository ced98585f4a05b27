package fuzz

import (
	"bytes"
	"errors"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// FuzzAutoEncoder checks that whatever Load accepts is a model that works.
func FuzzAutoEncoder(f *testing.F) {
	x := mat.Of(4, 3, []float32{0, 1, 0.5, 1, 0, 0.25, 0.5, 0.5, 1, 0.75, 0, 0})
	var seeds []*ae.Model
	for _, c := range []ae.Config{
		{Kind: ae.Contractive, Hidden: []int{2}, Loss: ae.CrossEntropy, Epochs: 1},
		{Kind: ae.Manifold, Hidden: []int{4, 2}, Dim: 1, Epochs: 1},
	} {
		m, err := ae.Fit(f.Context(), x, c)
		if err != nil {
			f.Fatal(err)
		}
		seeds = append(seeds, m)
	}
	fuzzLoader(f, seeds, ae.Load, useAutoEncoder)
}

func useAutoEncoder(t *testing.T, m *ae.Model) {
	row, code, k := make([]float32, m.InputWidth()), make([]float32, m.CodeWidth()), max(1, m.Dim())
	for _, err := range []error{
		m.Encode(code, row),
		m.Decode(make([]float32, len(row)), make([]float32, len(code))),
		m.ReconstructBatch(t.Context(), mat.New(2, len(row)), mat.New(2, len(row))),
		m.Tangents(mat.New(k, len(row)), make([]float32, k), row),
	} {
		// Finite weights can still overflow.
		if err != nil && !errors.Is(err, ae.ErrValue) {
			t.Fatalf("a loaded model fails a sound query: %v", err)
		}
	}
	file, err := m.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	again, err := ae.Load(file)
	if err != nil {
		t.Fatalf("a saved model does not load: %v", err)
	}
	if second, err := again.MarshalBinary(); err != nil || !bytes.Equal(second, file) {
		t.Fatalf("saving again gives another file, with error %v", err)
	}
}
