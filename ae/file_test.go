package ae_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/io/safetensors"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestRoundTrip(t *testing.T) {
	for _, kind := range kinds {
		m := fit(t, table(8, 5), ae.Config{Kind: kind, Hidden: []int{7, 3}, Dim: 2, Epochs: 2, Seed: math.MaxUint64})
		file := marshal(t, m)
		loaded, err := ae.Load(file)
		must(t, err)
		clear(file)
		if !bytes.Equal(marshal(t, loaded), marshal(t, m)) || !reflect.DeepEqual(loaded.Config(), m.Config()) || !slices.Equal(loaded.History(), m.History()) {
			t.Errorf("%v: the loaded model has another file, settings or history", kind)
		}
		for i, q := range queries(m) {
			if x := table(3, q.inputs); !sameBits(queries(loaded)[i].answers(t, x).Data, q.answers(t, x).Data) {
				t.Errorf("%v: the loaded model's %s differs", kind, q.name)
			}
		}
	}
}

func TestLoadRefusesACutOrAlteredFile(t *testing.T) {
	file, stride := marshal(t, fit(t, table(8, 3), ae.Config{Epochs: 1})), 1
	if testing.Short() {
		stride = 37
	}
	for i := 0; i < len(file); i += stride {
		altered := slices.Clone(file)
		altered[i] ^= 1 << (i % 8)
		if m, err := ae.Load(altered); m != nil || err == nil {
			t.Fatalf("a file with byte %d changed loads", i)
		}
		_, err := ae.Load(file[:i])
		wantError(t, err, modelfile.ErrDamaged, "")
	}
	other, err := modelfile.New("knn").Encode()
	must(t, err)
	_, err = ae.Load(other)
	wantError(t, err, modelfile.ErrKind, "knn")
}

// rewrite returns m's file with a right checksum, after a change to its settings or tensors.
func rewrite(t *testing.T, m *ae.Model, change func(c *ae.Config, f *modelfile.File)) []byte {
	saved, err := safetensors.Decode(marshal(t, m))
	must(t, err)
	f, c := modelfile.New(saved.Metadata["kind"]), m.Config()
	f.SetJSON("history", json.RawMessage(saved.Metadata["history"]))
	for name, tensor := range saved.Tensors {
		if len(tensor.Shape) == 1 {
			f.SetVector(name, tensor.Float32s())
		} else {
			f.SetMatrix(name, mat.Of(tensor.Shape[0], tensor.Shape[1], tensor.Float32s()))
		}
	}
	change(&c, f)
	f.SetJSON("config", c)
	file, err := f.Encode()
	must(t, err)
	return file
}

func TestLoadRefusesAFileThatContradictsItself(t *testing.T) {
	m := fit(t, table(8, 3), ae.Config{Kind: ae.Contractive, Hidden: []int{5}, Epochs: 1})
	_, err := ae.Load(rewrite(t, m, func(*ae.Config, *modelfile.File) {}))
	must(t, err)
	for name, change := range map[string]func(c *ae.Config, f *modelfile.File){
		"no layers":       func(c *ae.Config, _ *modelfile.File) { c.Hidden = nil },
		"a huge layer":    func(c *ae.Config, _ *modelfile.File) { c.Hidden[0] = math.MaxInt },
		"an extra layer":  func(c *ae.Config, _ *modelfile.File) { c.Hidden = []int{5, 5} },
		"no activation":   func(c *ae.Config, _ *modelfile.File) { c.Code = 0 },
		"missing weights": func(c *ae.Config, _ *modelfile.File) { c.Weights = ae.Untied },
		"a Dim too high":  func(c *ae.Config, _ *modelfile.File) { c.Dim = 4 },
		"a short bias":    func(_ *ae.Config, f *modelfile.File) { f.SetVector("encoder.0.bias", make([]float32, 4)) },
		"no columns":      func(_ *ae.Config, f *modelfile.File) { f.SetVector("decoder.0.bias", nil) },
		"transposed":      func(_ *ae.Config, f *modelfile.File) { f.SetMatrix("encoder.0.weight", mat.New(3, 5)) },
		"NaN": func(_ *ae.Config, f *modelfile.File) {
			f.SetMatrix("encoder.0.weight", with(m.Filters(), 4, 2, math.NaN()))
		},
	} {
		if _, err := ae.Load(rewrite(t, m, change)); !errors.Is(err, modelfile.ErrDamaged) {
			t.Errorf("%s: the error is %v, want a damaged file", name, err)
		}
	}
}
