package energy

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/mat"
)

func load(t testing.TB, file []byte) *Model {
	t.Helper()
	m, err := Load(file)
	must(t, err)
	return m
}

func TestSavedModelsAreTheSame(t *testing.T) {
	for _, method := range methods {
		m, x := small(t, method, 4, 5, 3)
		file := marshal(t, m)
		loaded := load(t, file)
		if !bytes.Equal(marshal(t, loaded), file) || !reflect.DeepEqual(loaded.Config(), m.Config()) || loaded.Curvature() != m.Curvature() {
			t.Errorf("%v changes on the way through a file", method)
		}
		draw := func(m *Model) []float32 { return sample(t, m, 3, mat.Matrix{}, SampleConfig{Moves: 3}).Data }
		if !slices.Equal(energiesOf(t, loaded, x), energiesOf(t, m, x)) || !slices.Equal(draw(loaded), draw(m)) {
			t.Errorf("%v answers differently once loaded", method)
		}
	}
}

func TestLoadRefusesUnsoundFiles(t *testing.T) {
	m, _ := small(t, Manifold, 4, 5)
	file := marshal(t, m)
	_, err := Load(file[:len(file)-1])
	wantError(t, err, ErrDamaged, "")
	other, err := modelfile.New("knn").Encode()
	must(t, err)
	_, err = Load(other)
	wantError(t, err, ErrKind, "knn")

	for name, spoil := range map[string]func(m *Model){
		"no layers":       func(m *Model) { m.config.Hidden = nil },
		"other widths":    func(m *Model) { m.config.Hidden[0]++ },
		"no sigma":        func(m *Model) { m.config.Sigma = 0 },
		"Dim over width":  func(m *Model) { m.config.Dim = 5 },
		"no spread":       func(m *Model) { m.spread = 0 },
		"no curvature":    func(m *Model) { m.curvature = 0 },
		"a short mean":    func(m *Model) { m.mean = m.mean[1:] },
		"a mean of NaN":   func(m *Model) { m.mean[0] = float32(math.NaN()) },
		"an endless bias": func(m *Model) { m.net[0].Bias[0] = float32(math.Inf(1)) },
		"an empty group":  func(m *Model) { m.landmarks.Sizes[0] = 0 },
	} {
		t.Run(name, func(t *testing.T) {
			spoilt := load(t, file)
			spoil(spoilt)
			_, err := Load(marshal(t, spoilt))
			wantError(t, err, ErrDamaged, "")
		})
	}
}
