package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/mat"
)

// FuzzEnergy checks that whatever Load accepts is a model that works.
func FuzzEnergy(f *testing.F) {
	x := mat.Of(4, 4, []float32{0, 1, 0.5, 1, 0, 0.25, 0.5, 0.5, 1, 0.75, 0, 0, 2, 1, 0, 1})
	for _, c := range []energy.Config{
		{Method: energy.ScoreMatching, Hidden: []int{2}, Epochs: 1},
		{Method: energy.Manifold, Hidden: []int{4, 2}, Dim: 1, Epochs: 1},
	} {
		m, err := energy.Fit(f.Context(), x, c)
		if err != nil {
			f.Fatal(err)
		}
		file, err := m.MarshalBinary()
		if err != nil {
			f.Fatal(err)
		}
		end := 8 + binary.LittleEndian.Uint64(file)
		header, body := string(file[8:end]), file[end:]
		if _, err := energy.Load(reseal(safetensorsFile(header, body))); err != nil {
			f.Fatalf("the seed is not a sound file: %v", err)
		}
		f.Add(header, body)
	}
	f.Fuzz(func(t *testing.T, header string, body []byte) {
		m, err := energy.Load(reseal(safetensorsFile(header, body)))
		if errors.Is(err, energy.ErrDamaged) || errors.Is(err, energy.ErrNewer) || errors.Is(err, energy.ErrKind) {
			return
		} else if err != nil {
			t.Fatalf("an error of no known kind: %v", err)
		}
		useEnergy(t, m)
	})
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
