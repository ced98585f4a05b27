package pangolin

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestDefaultsLearnALine(t *testing.T) {
	x := mat.New(200, 2)
	for i := range x.Rows {
		v := 6*float32(i)/199 - 3
		copy(x.Row(i), []float32{v, -v})
	}
	m := train(t, &dataset.Data{X: x}, Config{})
	on, off := evaluate(t, m, read(t, "-2,2")).MSE, evaluate(t, m, read(t, "2,2")).MSE
	if on > 0.02 || off < 1 {
		t.Errorf("squared error %v on the line and %v off it", on, off)
	}
	if output := m.AutoEncoder().Config().Output; m.Scaling() != ScaleStandard || output != ae.Linear {
		t.Errorf("scaling %v and output %v", m.Scaling(), output)
	}
}

func TestConstantColumn(t *testing.T) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "%d,0.1\n", i%7)
	}
	m := train(t, read(t, text.String()), quick)
	usual, strange := evaluate(t, m, read(t, "3,0.1")), evaluate(t, m, read(t, "3,5"))
	if !(strange.ScaledMSE > 10*usual.ScaledMSE) || math.IsInf(strange.ScaledMSE, 0) {
		t.Errorf("the usual row scores %v, and one with a 5 scores %v", usual, strange)
	}
	r := make([]float32, 2)
	if must(t, m.Reconstruct(r, []float32{3, 5})); r[1] != 0.1 {
		t.Errorf("the constant comes back as %v", r[1])
	}
}

func TestImagesAreScaledAsAWhole(t *testing.T) {
	data := read(t, "0,255,10,0\n0,40,200,0\n0,0,255,90")
	data.Shape = dataset.Shape{Height: 2, Width: 2}
	m := train(t, data, quick)
	if black, white := m.PixelRange(); m.Scaling() != ScaleUnit || black != 0 || white != 255 || m.Shape().Channels != 1 {
		t.Errorf("scaling %v from %v to %v, shape %+v", m.Scaling(), black, white, m.Shape())
	}
}

func TestSmallDataGivesFiniteResults(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {2, 3}, {50, 1}, {33, 4}} {
		data := &dataset.Data{X: surface(50, mixedUnits).X.View(0, 0, size[0], size[1])}
		for _, kind := range []ae.Kind{ae.Plain, ae.Denoising, ae.Contractive, ae.HigherOrder, ae.Manifold} {
			m, err := Train(t.Context(), data, Config{Method: AutoEncoder{Kind: kind, Batch: 32, Epochs: 5}})
			if err != nil {
				t.Errorf("%v on %v: %v", kind, size, err)
			} else if e := evaluate(t, m, data); overflows(e.MSE) {
				t.Errorf("%v on %v: %+v", kind, size, e)
			}
		}
	}
}

func TestTrainRefuses(t *testing.T) {
	changed := func(change func(*dataset.Data)) *dataset.Data {
		data := surface(64, mixedUnits)
		change(data)
		return data
	}
	good := surface(64, mixedUnits)
	for name, c := range map[string]struct {
		data   *dataset.Data
		config Config
		kind   error
		words  []string
	}{
		"nil":         {nil, quick, ErrShape, nil},
		"no rows":     {&dataset.Data{X: mat.New(0, 3)}, quick, ErrShape, nil},
		"NaN":         {changed(func(d *dataset.Data) { d.X.Set(41, 2, float32(math.NaN())) }), quick, ErrValue, []string{"row 41", `"c"`}},
		"names":       {changed(func(d *dataset.Data) { d.Columns = d.Columns[:3] }), quick, ErrShape, []string{"3 names"}},
		"origin":      {changed(func(d *dataset.Data) { d.Origin = []float64{0, math.Inf(1), 0, 0} }), quick, ErrValue, []string{`"b"`}},
		"short":       {changed(func(d *dataset.Data) { d.X.Data = d.X.Data[:9] }), quick, ErrShape, nil},
		"image shape": {changed(func(d *dataset.Data) { d.Shape = dataset.Shape{Height: 3, Width: 3} }), quick, ErrShape, []string{"3x3"}},
		"scaling":     {good, Config{Scaling: 9}, ErrConfig, []string{"scaling"}},
		"huge rate":   {good, Config{Method: AutoEncoder{Rate: 1e6, Epochs: 5}}, ErrDiverged, nil},
		"cross-entropy on bytes": {
			read(t, "0,255\n255,3"), Config{Scaling: ScaleNone, Method: AutoEncoder{Loss: ae.CrossEntropy}}, ErrValue, []string{"255"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := Train(t.Context(), c.data, c.config)
			if wantError(t, err, c.kind, c.words...); m != nil {
				t.Error("there is a model too")
			}
		})
	}
}

func TestTrainNeitherCopiesNorChangesTheData(t *testing.T) {
	if testing.Short() {
		t.Skip("trains on 32 MB")
	}
	x := mat.New(40_000, 200)
	for i := range x.Data {
		x.Data[i] = float32(i % 251)
	}
	original := x.Clone()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	train(t, &dataset.Data{X: x}, Config{Method: AutoEncoder{Hidden: []int{2}, Epochs: 1}})
	runtime.ReadMemStats(&after)
	if used, size := after.TotalAlloc-before.TotalAlloc, uint64(4*len(x.Data)); used > size/4 {
		t.Errorf("training on %d bytes allocated %d", size, used)
	}
	if !slices.Equal(x.Data, original.Data) {
		t.Error("the data changed")
	}
}
