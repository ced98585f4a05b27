package modelfile

import (
	"bytes"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func sample(t *testing.T) []byte {
	inner := New("ae")
	inner.SetMatrix("weights", mat.Of(2, 3, []float32{9, 1, 2, 9, 3, 4}).View(0, 1, 2, 2))
	inner.SetVector("bias", []float32{-0.5})
	f := New("model")
	f.SetJSON("columns", []string{"été", `"checksum":"`})
	f.SetFloat64s("origin", []float64{1800000001})
	f.Nest("estimator", inner)
	data, err := f.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestVersion1(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	if got := sample(t); !bytes.Equal(got, data) {
		t.Errorf("the encoding has changed:\n%q", got)
	}
	f, err := Decode(data, "other", "model")
	if err != nil {
		t.Fatal(err)
	}
	inner, err := f.Inner("estimator", "ae")
	if err != nil {
		t.Fatal(err)
	}
	var columns []string
	err0 := f.JSON("columns", &columns)
	origin, err1 := f.Float64s("origin")
	weights, err2 := inner.Matrix("weights")
	bias, err3 := inner.Vector("bias")
	if err := errors.Join(err0, err1, err2, err3); err != nil {
		t.Fatal(err)
	}
	if columns[0] != "été" || origin[0] != 1800000001 || bias[0] != -0.5 || weights.Rows != 2 || !slices.Equal(weights.Data, []float32{1, 2, 3, 4}) {
		t.Errorf("got %q, %v, %v, %v", columns, origin, bias, weights)
	}
	if !f.Has("columns") || !f.Has("origin") || !f.Has("estimator") || f.Has("bias") {
		t.Error("Has is wrong")
	}
	if again, err := f.Encode(); !bytes.Equal(again, data) {
		t.Errorf("encoding what was decoded gives %q, %v", again, err)
	}
}

func TestEveryFlipAndCutIsRefused(t *testing.T) {
	data := sample(t)
	if _, err := Decode(append(slices.Clip(data), 0)); !errors.Is(err, ErrDamaged) {
		t.Errorf("a byte too many: %v", err)
	}
	for i := range data {
		if _, err := Decode(data[:i]); !errors.Is(err, ErrDamaged) {
			t.Errorf("cut at %d: %v", i, err)
		}
		for bit := range 8 {
			data[i] ^= 1 << bit
			if _, err := Decode(data); !errors.Is(err, ErrDamaged) {
				t.Errorf("byte %d, bit %d: %v", i, bit, err)
			}
			data[i] ^= 1 << bit
		}
	}
}

func TestNewerIsRefused(t *testing.T) {
	data := bytes.Replace(sample(t), []byte(`"version":"1"`), []byte(`"version":"2"`), 1)
	field, sum := checksum(data)
	copy(field, sum)
	if _, err := Decode(data); !errors.Is(err, ErrNewer) || errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestWrongContents(t *testing.T) {
	if _, err := Decode(sample(t), "ae"); !errors.Is(err, ErrKind) {
		t.Errorf("another kind: got %v", err)
	}
	f, err := Decode(sample(t))
	if err != nil {
		t.Fatal(err)
	}
	_, absent := f.Matrix("absent")
	_, wrongType := f.Vector("origin")
	_, noInner := f.Inner("absent")
	for i, err := range []error{absent, wrongType, noInner, f.JSON("absent", new(int)), f.JSON("columns", new(int))} {
		if !errors.Is(err, ErrDamaged) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func TestEncodeReportsBadSettings(t *testing.T) {
	for key, v := range map[string]any{"kind": 1, "checksum": 1, "loss": math.NaN()} {
		inner, f := New("ae"), New("model")
		inner.SetJSON(key, v)
		f.Nest("estimator", inner)
		if _, err := f.Encode(); err == nil {
			t.Errorf("%s: no error", key)
		}
	}
}
