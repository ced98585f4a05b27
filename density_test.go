package pangolin

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/sharedtest"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

// quickDensities leave nothing to choose.
var quickDensities = []parzen.Config{
	{Sigma: 0.3},
	{Estimator: parzen.Manifold, Sigma: 0.3, K: 4, Dim: 1},
	{Estimator: parzen.NonLocal, Sigma: 0.3, K: 4, Dim: 1, Hidden: 4, Epochs: 2},
	{Estimator: parzen.Mixture, Sigma: 0.3, Components: 2, Dim: parzen.Full},
}

func fitDensity(t *testing.T, data *dataset.Data, c parzen.Config, scaling Scaling) *Model {
	t.Helper()
	return train(t, data, Config{Method: Density{Config: c}, Scaling: scaling})
}

func logDensities(t *testing.T, m *Model, data *dataset.Data) []float64 {
	t.Helper()
	values := make([]float64, data.X.Rows)
	must(t, m.LogDensityBatch(t.Context(), values, data))
	return values
}

func sigmaOf(m *Model) float64 {
	d, _ := m.Density()
	return d.Sigma
}

// agree reports whether two log-densities are within the estimators' stated tolerance.
func agree(got, want float64) bool { return math.Abs(got-want) <= 1e-3+1e-5*math.Abs(want) }

func reload(t *testing.T, m *Model) *Model {
	t.Helper()
	file, err := m.MarshalBinary()
	must(t, err)
	loaded, err := Load(file)
	must(t, err)
	return loaded
}

// withConstant returns data with a column k of 0.1 after its first.
func withConstant(data *dataset.Data) *dataset.Data {
	wider := &dataset.Data{Columns: slices.Insert(slices.Clone(data.Columns), 1, "k"), Labels: data.Labels, X: mat.New(data.X.Rows, data.X.Cols+1)}
	for i := range data.X.Rows {
		copy(wider.X.Row(i), slices.Insert(slices.Clone(data.X.Row(i)), 1, 0.1))
	}
	return wider
}

func TestKnownLogDensities(t *testing.T) {
	wide := strings.Repeat("7,", 999) + "7"
	// These rows have variances 1 and 0, to which a mixture adds σ².
	flat := parzen.Config{Estimator: parzen.Mixture, Components: 1, Dim: parzen.Full, Sigma: 0.1}
	for _, c := range []struct {
		rows, query string
		config      parzen.Config
		scaling     Scaling
		want        float64
	}{
		{"0\n1", "100", parzen.Config{Sigma: 1}, ScaleNone, -4902.112086},
		{"0\n1", "100", parzen.Config{Sigma: 2}, ScaleStandard, -4902.112086},
		{"1800000001\n1800000002", "1800000101", parzen.Config{Sigma: 1}, ScaleNone, -4902.112086},
		{wide, wide, parzen.Config{Sigma: 1}, ScaleNone, -918.938533},
		{wide, wide, parzen.Config{Sigma: 0.1}, ScaleStandard, 1383.646560},
		{"0,5\n1,5\n2,5", "1,5", parzen.Config{Sigma: 1}, ScaleNone, -2.142113},
		{"0,5\n1,5\n2,5", "1,5", parzen.Config{Sigma: 0.5}, ScaleUnit, -2.142113 + math.Ln2},
		{"0\n2", "0", parzen.Config{Sigma: 1, Weights: []float64{3, 1}}, ScaleNone, -1.162497},
		{"0\n0\n0\n2", "0", parzen.Config{Sigma: 1}, ScaleNone, -1.162497},
		{"-1,0\n1,0", "1,0", flat, ScaleNone, -0.035317},
		{"-1,0\n1,0", "0,1", flat, ScaleNone, -49.540267},
		{"-1,0\n1,0", "0,1", flat, ScaleStandard, -49.540267},
	} {
		m := fitDensity(t, read(t, c.rows), c.config, c.scaling)
		if got := logDensities(t, m, read(t, c.query))[0]; !agree(got, c.want) {
			t.Errorf("%.20q, scaled by %v, at %.20q: got %v, want %v", c.rows, c.scaling, c.query, got, c.want)
		}
	}
}

func TestLogDensityFollowsTheUnits(t *testing.T) {
	small, large := read(t, "0\n1\n2\n3\n4"), read(t, "0\n20\n40\n60\n80")
	for _, scaling := range []Scaling{ScaleNone, ScaleStandard, ScaleUnit} {
		before := logDensities(t, fitDensity(t, small, parzen.Config{}, scaling), small)
		for i, after := range logDensities(t, fitDensity(t, large, parzen.Config{}, scaling), large) {
			if !agree(before[i]-after, 2.995732) {
				t.Errorf("scaled by %v, row %d falls from %v to %v", scaling, i, before[i], after)
			}
		}
	}
}

func TestAutomaticSigmaSurvivesRepeats(t *testing.T) {
	for _, rows := range []string{"0,5\n1,5\n2,5", strings.Repeat("0\n", 9) + "4", "0\n0\n1\n1\n2\n2"} {
		for _, scaling := range []Scaling{ScaleNone, ScaleStandard} {
			if sigma := sigmaOf(fitDensity(t, read(t, rows), parzen.Config{}, scaling)); !(sigma > 0.2 && sigma < 8) {
				t.Errorf("%q, scaled by %v: σ is %v", rows, scaling, sigma)
			}
		}
	}
}

func TestDensityIntegratesToOneInTheInputsUnits(t *testing.T) {
	data := surface(20, mixedUnits)
	data.X, data.Columns = data.X.View(0, 1, 20, 2), nil
	const side, reach = 64, 8 // in deviations
	grid, area := &dataset.Data{X: mat.New(side*side, 2)}, 1.0
	for j, stride := range []int{1, side} {
		mean, deviation := moments(data, j)
		step := 2 * reach * deviation / side
		for i := range grid.X.Rows {
			grid.X.Set(i, j, float32(mean+step*float64(i/stride%side-side/2)))
		}
		area *= step
	}
	for i, c := range quickDensities {
		if data.Labels = nil; i%2 == 1 {
			data.Labels = slices.Repeat([]string{"a", "b", "b", "b"}, 5)
		}
		total := 0.0
		for _, v := range logDensities(t, fitDensity(t, data, c, ScaleAuto), grid) {
			total += area * math.Exp(v)
		}
		if math.Abs(total-1) > 0.01 {
			t.Errorf("%v integrates to %v", c.Estimator, total)
		}
	}
}

func TestAConstantColumnChangesNothingElse(t *testing.T) {
	data := surface(30, mixedUnits)
	wider := withConstant(data)
	plain, m := fitDensity(t, data, parzen.Config{}, ScaleAuto), reload(t, fitDensity(t, wider, parzen.Config{}, ScaleAuto))
	sigma := sigmaOf(plain)
	wider.X.Set(0, 1, 5)
	got := logDensities(t, m, wider)
	for i, want := range logDensities(t, plain, data) {
		want -= math.Log(sigma*math.Sqrt(2*math.Pi)) + math.Pow((wider.At(i, 1)-0.1)/sigma, 2)/2
		if !agree(got[i], want) {
			t.Errorf("row %d: got %v, want %v", i, got[i], want)
		}
	}

	var want, samples dataset.Data
	must(t, plain.Sample(t.Context(), &want, 9, SampleConfig{Seed: 1}))
	must(t, m.Sample(t.Context(), &samples, 9, SampleConfig{Seed: 1}))
	if !slices.Equal(samples.X.Data, withConstant(&want).X.Data) {
		t.Errorf("samples %v, want %v with the constant", samples.X.Data, want.X.Data)
	}
	for j, name := range wider.Columns {
		row := slices.Clone(wider.X.Row(1))
		row[j] = float32(math.NaN())
		_, err := m.LogDensity(row)
		wantError(t, err, ErrValue, fmt.Sprintf("%q", name))
	}
}

func TestWeightsCountAsRepeatsInTheScalingToo(t *testing.T) {
	queries := read(t, "0\n1.5\n7")
	got := logDensities(t, fitDensity(t, read(t, "0\n2"), parzen.Config{Sigma: 1, Weights: []float64{3, 1}}, ScaleAuto), queries)
	want := logDensities(t, fitDensity(t, read(t, "0\n0\n0\n2"), parzen.Config{Sigma: 1}, ScaleAuto), queries)
	if !slices.EqualFunc(got, want, agree) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBayesRule(t *testing.T) {
	data := withConstant(read(t, "x\n0\n0\n0\n2"))
	data.Labels = []string{"10", "10", "10", "9"}
	for _, c := range []struct {
		priors map[string]float64
		label  string
		want   []float32
	}{
		{nil, "10", []float32{0.25, 0.75}},
		{map[string]float64{"9": 4, "10": 1}, "9", []float32{0.8, 0.2}},
	} {
		m := reload(t, train(t, data, Config{Method: Density{parzen.Config{Sigma: 0.1}, c.priors}}))
		got := make([]float32, 2)
		label, err := m.Classify(got, []float32{1, 99}) // halfway, so only the priors tell
		if d, _ := m.Density(); err != nil || label != c.label || !near(got, c.want, 1e-3) || float32(d.Priors["9"]) != c.want[0] {
			t.Errorf("priors %v give %q, %v, error %v, and are kept as %v", c.priors, label, got, err, d.Priors)
		}

		var samples dataset.Data
		must(t, m.Sample(t.Context(), &samples, 400, SampleConfig{}))
		if e := evaluate(t, m, &samples); e.Errors != 0 || math.Abs(float64(e.Classes[0].Rows)/400-float64(c.want[0])) > 0.08 {
			t.Errorf("priors %v give samples of %+v", c.priors, e.Classification)
		}
		must(t, m.Sample(t.Context(), &samples, 20, SampleConfig{Class: "9"}))
		if mean, _ := moments(&samples, 0); math.Abs(mean-2) > 0.1 || slices.Contains(samples.Labels, "10") {
			t.Errorf("samples of one class have the mean %v and labels %v", mean, samples.Labels)
		}
	}
}

func TestEveryDensitySavesAndAnswersOneRow(t *testing.T) {
	for _, c := range quickDensities {
		for _, data := range []*dataset.Data{surface(24, mixedUnits), withConstant(labelled(24))} {
			m := fitDensity(t, data, c, ScaleAuto)
			want, loaded := logDensities(t, m, data), reload(t, m).WithWorkers(1)
			if !reflect.DeepEqual(evaluate(t, loaded, data), evaluate(t, m, data)) || loaded.Kind() != c.Estimator.String() {
				t.Errorf("%v loads as another model", c.Estimator)
			}
			n := testing.AllocsPerRun(5, func() {
				runtime.GC()
				got, err := loaded.LogDensity(data.X.Row(3))
				if err == nil && data.Labels != nil {
					_, err = loaded.Classify(nil, data.X.Row(3))
				}
				if err != nil || got != want[3] {
					t.Errorf("%v: one row gives %v, error %v, and a batch %v", c.Estimator, got, err, want[3])
				}
			})
			if n != 0 {
				t.Errorf("%v: %v allocations", c.Estimator, n)
			}
		}
	}
}

func TestLikelihoodAddsUpOverBatches(t *testing.T) {
	data := labelled(30)
	m, want := fitDensity(t, data, quickDensities[0], ScaleAuto), 0.0
	for _, v := range logDensities(t, m, data) {
		want += v / 30
	}
	head, tail := &dataset.Data{X: data.X.Slice(0, 7)}, &dataset.Data{X: data.X.Slice(7, 30), Labels: data.Labels[7:]}
	if e := evaluate(t, m, head, tail); !agree(e.MeanLogDensity, want) || e.Classification != nil || e.Elevation != nil {
		t.Errorf("got %+v and %+v, want just a mean of %v", e, e.Likelihood, want)
	}
	e := evaluate(t, m, tail)
	wantError(t, m.Evaluate(t.Context(), &e, head), ErrColumn, "labels")
}

func TestManifoldParzenOnUSPS(t *testing.T) {
	if testing.Short() {
		t.Skip("trains on 6,291 images")
	}
	open := func(name string) *dataset.Data {
		data, err := dataset.Open(sharedtest.Path(t, "usps/"+name), dataset.Options{Label: "label", Shape: dataset.Shape{Height: 16, Width: 16, Channels: 1}})
		must(t, err)
		return data
	}
	m := fitDensity(t, open("train.csv.gz"), parzen.Config{Estimator: parzen.Manifold, K: 11, Dim: 11, Sigma: math.Sqrt(0.1)}, ScaleAuto)
	if e := evaluate(t, reload(t, m), open("test.csv.gz")); e.Errors != 82 {
		t.Errorf("%d errors, and the published number is 82", e.Errors)
	}
}

func TestDensityRefuses(t *testing.T) {
	ctx, plain, classes := t.Context(), read(t, "0\n1"), read(t, "0\n1")
	classes.Labels = []string{"a", "b"}
	for _, c := range []struct {
		data   *dataset.Data
		method Density
		kind   error
		says   string
	}{
		{plain, Density{Priors: map[string]float64{"a": 1}}, ErrConfig, "labels"},
		{classes, Density{Priors: map[string]float64{"a": 1}}, ErrConfig, `"b"`},
		{classes, Density{Priors: map[string]float64{"a": 1, "b": 1, "c": 1}}, ErrConfig, `"c"`},
		{classes, Density{Priors: map[string]float64{"a": 1, "b": -1}}, ErrConfig, "prior"},
		{plain, Density{Config: parzen.Config{K: 1}}, ErrConfig, "K"},
		{plain, Density{Config: parzen.Config{Weights: []float64{1}}}, ErrShape, "1 weights"},
		{plain, Density{Config: parzen.Config{Weights: []float64{1, -1}}}, ErrValue, "row 1"},
		{plain, Density{Config: parzen.Config{Weights: []float64{math.NaN(), 1}}}, ErrValue, "row 0"},
	} {
		_, err := Train(ctx, c.data, Config{Method: c.method})
		wantError(t, err, c.kind, c.says)
	}

	m, row := fitDensity(t, plain, parzen.Config{}, ScaleAuto), []float32{0}
	_, err := m.Classify(nil, row)
	wantError(t, err, ErrKind, "labels")
	_, err = m.Energy(row)
	wantError(t, err, ErrKind, "parzen")
	wantError(t, m.LogDensityBatch(ctx, make([]float64, 1), plain), ErrShape)
	wantError(t, m.Sample(ctx, new(dataset.Data), 1, SampleConfig{Moves: 1}), ErrConfig, "Moves")
	wantError(t, m.Sample(ctx, new(dataset.Data), 1, SampleConfig{Class: "a"}), ErrConfig, `"a"`)
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, err = Train(cancelled, plain, Config{Method: Density{}})
	wantError(t, err, context.Canceled)

	// The file's checksum is sound, and its scaling leaves the density a column short.
	forged := fitDensity(t, read(t, "0,5\n1,5"), parzen.Config{}, ScaleAuto)
	forged.scaler.spread[1] = 1
	file, err := forged.MarshalBinary()
	must(t, err)
	_, err = Load(file)
	wantError(t, err, ErrDamaged)
}
