package tangentdist

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestALoadedModelIsTheSame(t *testing.T) {
	rows, queries := gaussianRows(1, 10, testWidth), gaussianRows(2, 3, testWidth)
	onEverySetup(t, func(t *testing.T, c Config) {
		c.Vote = knn.Gaussian
		m := must(Fit(t.Context(), rows, classesOf(10), c))(t)
		results := func(m *Model) []any {
			shares := make([]float32, m.Classes())
			return []any{must(m.SearchBatch(t.Context(), nil, queries, 4))(t), must(m.Classify(shares, queries.Row(0)))(t), shares}
		}
		data := must(m.MarshalBinary())(t)
		loaded := must(LoadWith(data, func(saved []byte) (Source, error) {
			if saved == nil {
				return untidy, nil
			}
			return ae.Load(saved)
		}))(t)
		if !reflect.DeepEqual(results(loaded), results(m)) || !bytes.Equal(must(loaded.MarshalBinary())(t), data) {
			t.Error("the model changed")
		}

		bare, err := Load(data)
		if builtIn := c.Source == nil || m.image != nil; builtIn || c.Sides == Rows {
			if !reflect.DeepEqual(results(must(bare, err)(t)), results(m)) {
				t.Error("the model changed under Load")
			}
			if err := bare.Tangents(mat.New(1, testWidth), make([]float32, 1), rows.Row(0)); errors.Is(err, ErrConfig) == builtIn {
				t.Errorf("Tangents returns %v", err)
			}
		} else if !errors.Is(err, ErrConfig) {
			t.Errorf("without its source, Load returns %v", err)
		}
	})
}

// An ownFormat saves itself as something other than a model file.
type ownFormat struct{ sourceFunc }

func (ownFormat) MarshalBinary() ([]byte, error) { return []byte("\x00\xffown"), nil }

func TestASourceGetsItsOwnBytesBack(t *testing.T) {
	m := must(Fit(t.Context(), gaussianRows(1, 3, 5), nil, Config{Source: ownFormat{untidy}, Dim: 4}))(t)
	refusal, got := errors.New("refused"), ""
	_, err := LoadWith(must(m.MarshalBinary())(t), func(saved []byte) (Source, error) {
		got = string(saved)
		return nil, refusal
	})
	if got != "\x00\xffown" || !errors.Is(err, refusal) {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	m := must(Fit(t.Context(), gaussianRows(1, 3, 4), classesOf(3), Config{Dim: 2}))(t)
	setting := func(change func(*Config)) func(*modelfile.File) {
		c := m.Config()
		change(&c)
		return func(f *modelfile.File) { f.SetJSON("config", c) }
	}
	spoilt := m.rows.Clone()
	spoilt.Data[5] = float32(math.NaN())
	for name, damage := range map[string]func(*modelfile.File){
		"no Dim":           setting(func(c *Config) { c.Dim = 0 }),
		"another Dim":      setting(func(c *Config) { c.Dim = 1 }),
		"no K":             setting(func(c *Config) { c.K = 0 }),
		"vast Neighbors":   setting(func(c *Config) { c.Neighbors = math.MaxInt }),
		"NaN in a row":     func(f *modelfile.File) { f.SetMatrix("rows", spoilt) },
		"few labels":       func(f *modelfile.File) { f.SetVector("labels", []float32{0}) },
		"a broken label":   func(f *modelfile.File) { f.SetVector("labels", []float32{0, 1, 0.5}) },
		"skewed tangents":  func(f *modelfile.File) { f.SetMatrix("tangents", gaussianRows(1, 6, 4)) },
		"an unsized image": func(f *modelfile.File) { f.SetJSON("image", ImageConfig{}) },
	} {
		f := must(m.File())(t)
		damage(f)
		if _, err := Load(must(f.Encode())(t)); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := Load(must(modelfile.New("other").Encode())(t)); !errors.Is(err, ErrKind) {
		t.Errorf("another kind: got %v", err)
	}
}
