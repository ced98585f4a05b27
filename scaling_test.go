package pangolin

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

// scaled returns all of data's values as a scaler fitted to them maps them.
func scaled(t *testing.T, data *dataset.Data, kind Scaling) []float32 {
	t.Helper()
	s, err := fitScaler(t.Context(), data, nil, kind)
	if err != nil {
		t.Fatal(err)
	}
	in, err := newModel(schema{}, s).input(data)
	if err != nil {
		t.Fatal(err)
	}
	z := mat.New(data.X.Rows, data.X.Cols)
	in.read(z, 0)
	return z.Data
}

func TestScaledValues(t *testing.T) {
	const unit = 1.224745 // √1.5
	image := func(text string) *dataset.Data {
		data := read(t, text)
		data.Shape = dataset.Shape{Height: 1, Width: 2, Channels: 1}
		return data
	}
	for name, c := range map[string]struct {
		data *dataset.Data
		kind Scaling
		want []float32
	}{
		"tiny":           {read(t, "1e-12\n2e-12\n3e-12"), ScaleStandard, []float32{-unit, 0, unit}},
		"huge":           {read(t, "1e37\n2e37\n3e37"), ScaleStandard, []float32{-unit, 0, unit}},
		"times":          {read(t, "1800000001\n1800000002\n1800000003"), ScaleStandard, []float32{-unit, 0, unit}},
		"times to unit":  {read(t, "1800000002\n1800000001\n1800000003"), ScaleUnit, []float32{0.5, 0, 1}},
		"times unscaled": {read(t, "1800000001\n1800000002"), ScaleNone, []float32{1.8e9, 1.8e9}},
		"constant":       {read(t, strings.Repeat("0.1\n", 1000)), ScaleStandard, make([]float32, 1000)},
		"rounding noise": {read(t, "0.3\n0.30000000000000004"), ScaleStandard, []float32{0, 0}},
		"subnormal":      {read(t, "0\n1e-44"), ScaleUnit, []float32{0, 0}},
		"table":          {read(t, "0,10\n4,30"), ScaleUnit, []float32{0, 0, 1, 1}},
		"image":          {image("0,10\n4,40"), ScaleUnit, []float32{0, 0.25, 0.1, 1}},
		"standard image": {image("1,5\n3,11"), ScaleStandard, []float32{-1.069045, 0, -0.534522, 1.603567}},
	} {
		if got := scaled(t, c.data, c.kind); !near(got, c.want, 1e-6) {
			t.Errorf("%s: got %.7v, want %.7v", name, got, c.want)
		}
	}
}

func TestLongColumnLosesNothing(t *testing.T) {
	x := mat.New(1_000_000, 1)
	for i := range x.Data {
		x.Data[i] = float32(10000 + i%2*2)
	}
	s, err := fitScaler(t.Context(), &dataset.Data{X: x}, nil, ScaleStandard)
	if err != nil || s.shift[0] != 10001 || s.spread[0] != 1 {
		t.Errorf("mean %v and deviation %v, error %v", s.shift, s.spread, err)
	}
}

// Cross-entropy refuses a value that rounding has put just outside [0, 1].
func TestUnitScalingStaysInRange(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	data := &dataset.Data{X: mat.New(3, 5000), Origin: make([]float64, 5000)}
	for i := range data.X.Data {
		data.X.Data[i] = float32(rng.NormFloat64() * math.Exp(rng.NormFloat64()))
		data.Origin[i%5000] = float64(i%2) * 1e9 * rng.Float64()
	}
	if z := scaled(t, data, ScaleUnit); slices.Min(z) != 0 || slices.Max(z) != 1 {
		t.Errorf("values run from %v to %v", slices.Min(z), slices.Max(z))
	}
}

func TestUnscalableColumnIsNamed(t *testing.T) {
	_, err := Train(t.Context(), read(t, "a,b\n1,-3e38\n2,3e38"), Config{})
	if !errors.Is(err, ErrValue) || !strings.Contains(err.Error(), `"b"`) {
		t.Errorf("got %v", err)
	}
}

func TestAResultBeyondFloat32IsAnError(t *testing.T) {
	wide := &dataset.Data{X: mat.Of(2, 1, []float32{0, 3e38})}
	m := train(t, wide, Config{Method: Density{Config: parzen.Config{Sigma: 10}}})
	wantError(t, m.Sample(t.Context(), new(dataset.Data), 50, SampleConfig{}), ErrValue, "too large")
}
