package fuzz

import (
	"encoding/binary"
	"errors"
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// FuzzTangentModel checks that whatever LoadWith accepts is a model that works.
func FuzzTangentModel(f *testing.F) {
	x := mat.Of(3, 4, []float32{0, 1, 0.5, 1, 0, 0.25, 0.5, 0.5, 1, 0.75, 0, 0})
	image, imageErr := tangentdist.NewImage(tangentdist.ImageConfig{Height: 2, Width: 2})
	encoder, err := ae.Fit(f.Context(), x, ae.Config{Hidden: []int{2}, Epochs: 1})
	if err := errors.Join(imageErr, err); err != nil {
		f.Fatal(err)
	}
	for _, c := range []tangentdist.Config{{Source: image}, {Dim: 1}, {Dim: 2, Sides: tangentdist.Query}, {Source: encoder, Dim: 1}} {
		m, err := tangentdist.Fit(f.Context(), x, []int{0, 1, 0}, c)
		if err != nil {
			f.Fatal(err)
		}
		file, err := m.MarshalBinary()
		if err != nil {
			f.Fatal(err)
		}
		end := 8 + binary.LittleEndian.Uint64(file)
		header, body := string(file[8:end]), file[end:]
		if _, err := tangentdist.LoadWith(reseal(safetensorsFile(header, body)), ae.Load); err != nil {
			f.Fatalf("the seed is not a sound file: %v", err)
		}
		f.Add(header, body)
	}
	f.Fuzz(func(t *testing.T, header string, body []byte) {
		m, err := tangentdist.LoadWith(reseal(safetensorsFile(header, body)), ae.Load)
		if errors.Is(err, tangentdist.ErrDamaged) || errors.Is(err, tangentdist.ErrNewer) || errors.Is(err, tangentdist.ErrKind) {
			return
		} else if err != nil {
			t.Fatalf("an error of no known kind: %v", err)
		}
		useTangentModel(t, m)
	})
}

func useTangentModel(t *testing.T, m *tangentdist.Model) {
	query := make([]float32, m.Cols())
	query[0] = 1
	found, err := m.Search(nil, query, 2)
	if errors.Is(err, tangentdist.ErrValue) {
		return // finite values can still overflow in the source
	}
	if err != nil || len(found) != min(2, m.Len()) {
		t.Fatalf("a loaded model finds %v, with error %v", found, err)
	}
	for _, n := range found {
		if !(n.Distance >= 0 && n.Distance <= math.MaxFloat64) {
			t.Fatalf("row %d is at %v", n.ID, n.Distance)
		}
	}
	if m.Classes() > 0 {
		if class, err := m.Classify(nil, query); err != nil || class >= m.Classes() {
			t.Fatalf("class %d of %d, with error %v", class, m.Classes(), err)
		}
	}
}
