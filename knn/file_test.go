package knn

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestIndexRoundTrip(t *testing.T) {
	rows := gaussian(1, 50, 4)
	x := must(Fit(t.Context(), rows, Config{Metric: Cosine, Strategy: Filter}))
	if err := x.Remove(t.Context(), 0, 20, 49); err != nil {
		t.Fatal(err)
	}
	data := must(x.MarshalBinary())
	loaded := must(Load(data))
	if !bytes.Equal(must(loaded.MarshalBinary()), data) || loaded.Strategy() != Filter {
		t.Errorf("the loaded index, a %v, saves differently", loaded.Strategy())
	}
	expect(t, must(loaded.Search(nil, rows.Row(0), 50)), must(x.Search(nil, rows.Row(0), 50)))
	if id := must(loaded.Add(t.Context(), rows)); id != 50 {
		t.Errorf("the next id is %d, which has been used", id)
	}
}

func TestClassifierRoundTrip(t *testing.T) {
	rows, labels := noisyClasses(50)
	c := must(FitClassifier(t.Context(), rows, labels, ClassifierConfig{Rule: Rule{Vote: Gaussian}}))
	loaded := must(LoadClassifier(must(c.MarshalBinary())))
	got, want := make([]float32, 3), make([]float32, 3)
	for i := range rows.Rows {
		if must(loaded.Classify(got, rows.Row(i))) != must(c.Classify(want, rows.Row(i))) || !slices.Equal(got, want) {
			t.Fatalf("row %d has the probabilities %v, want %v", i, got, want)
		}
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	c := must(FitClassifier(t.Context(), column(1, 2, 3), []int{0, 1, 0}, ClassifierConfig{}))
	data := must(c.MarshalBinary())
	if _, err := Load(data); !errors.Is(err, ErrKind) {
		t.Errorf("a classifier loads as an index with the error %v", err)
	}
	for i := 0; i < len(data); i += 7 {
		flipped := slices.Clone(data)
		flipped[i] ^= 0x40
		for _, bad := range [][]byte{data[:i], flipped} {
			if _, err := LoadClassifier(bad); !errors.Is(err, ErrDamaged) {
				t.Errorf("damage at byte %d gives %v", i, err)
			}
		}
	}
}

// These files have sound checksums.
func TestInconsistentFilesAreRefused(t *testing.T) {
	c := must(FitClassifier(t.Context(), column(1, 2, 3), []int{0, 1, 0}, ClassifierConfig{}))
	withIDs := func(next int, ids ...float64) func(*modelfile.File) {
		return func(f *modelfile.File) {
			f.SetJSON("next_id", next)
			f.SetFloat64s("ids", ids)
		}
	}
	for name, change := range map[string]func(*modelfile.File){
		"NaN":             func(f *modelfile.File) { f.SetMatrix("rows", column(1, float32(math.NaN()), 3)) },
		"no columns":      func(f *modelfile.File) { f.SetMatrix("rows", mat.New(3, 0)) },
		"unknown metric":  func(f *modelfile.File) { f.SetJSON("config", map[string]string{"metric": "taxi"}) },
		"no ids":          func(f *modelfile.File) { f.SetJSON("next_id", 4) },
		"too few ids":     withIDs(4, 0, 1),
		"repeated id":     withIDs(4, 0, 1, 1),
		"id past the end": withIDs(4, 0, 1, 4),
		"fractional id":   withIDs(4, 0, 1.5, 2),
		"too few labels":  func(f *modelfile.File) { f.SetFloat64s("labels", []float64{0, 1}) },
		"negative label":  func(f *modelfile.File) { f.SetFloat64s("labels", []float64{0, -1, 0}) },
		"huge label":      func(f *modelfile.File) { f.SetFloat64s("labels", []float64{0, MaxClasses, 0}) },
		"no K":            func(f *modelfile.File) { f.SetJSON("rule", Rule{}) },
	} {
		f := c.File()
		change(f)
		if _, err := LoadClassifier(must(f.Encode())); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
