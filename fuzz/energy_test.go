package fuzz

import (
	"bytes"
	"errors"
	"testing"

	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/mat"
)

// FuzzEnergy checks that whatever Load accepts is a model that works.
func FuzzEnergy(f *testing.F) {
	x := mat.Of(4, 4, []float32{0, 1, 0.5, 1, 0, 0.25, 0.5, 0.5, 1, 0.75, 0, 0, 2, 1, 0, 1})
	var seeds []*energy.Model
	for _, c := range []energy.Config{
		{Method: energy.ScoreMatching, Hidden: []int{2}, Epochs: 1},
		{Method: energy.Manifold, Hidden: []int{4, 2}, Dim: 1, Epochs: 1},
	} {
		m, err := energy.Fit(f.Context(), x, c)
		if err != nil {
			f.Fatal(err)
		}
		seeds = append(seeds, m)
	}
	fuzzLoader(f, seeds, energy.Load, useEnergy)
}

func useEnergy(t *testing.T, m *energy.Model) {
	cols := m.InputWidth()
	row := make([]float32, cols)
	_, energyErr := m.Energy(row)
	for _, err := range []error{
		energyErr,
		m.Gradient(make([]float32, cols), row),
		m.DenoiseBatch(t.Context(), mat.New(2, cols), mat.New(2, cols)),
		m.Tangents(mat.New(m.Dim(), cols), make([]float32, m.Dim()), row),
		m.Sample(t.Context(), mat.New(2, cols), mat.Matrix{}, energy.SampleConfig{Moves: 2}),
	} {
		// Finite weights can still overflow.
		if err != nil && !errors.Is(err, energy.ErrValue) {
			t.Fatalf("a loaded model fails a sound query: %v", err)
		}
	}
	file, err := m.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	again, err := energy.Load(file)
	if err != nil {
		t.Fatalf("a saved model does not load: %v", err)
	}
	if second, err := again.MarshalBinary(); err != nil || !bytes.Equal(second, file) {
		t.Fatalf("saving again gives another file, with error %v", err)
	}
}
