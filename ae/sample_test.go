package ae_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// arcs returns rows on the unit circle: three quarters of them within a radian
// of the angle 0, and the others within a radian of π.
func arcs(rows int) mat.Matrix {
	rng, x := seeded(), mat.New(rows, 2)
	for i := range rows {
		sin, cos := math.Sincos(2*rng.Float64() - 1 + math.Pi*float64(i%4/3))
		copy(x.Row(i), []float32{float32(cos), float32(sin)})
	}
	return x
}

func TestSamplesFollowTheData(t *testing.T) {
	skipIfShort(t)
	for name, c := range map[string]ae.Config{
		"one layer": {Kind: ae.Denoising, NoiseLevel: 0.1, Epochs: 100},
		"a stack":   {Kind: ae.Denoising, NoiseLevel: 0.1, Hidden: []int{32, 32}, Epochs: 100},
	} {
		samples := mat.New(2000, 2)
		must(t, fit(t, arcs(2000), c).Sample(t.Context(), samples, mat.Matrix{}, ae.SampleConfig{}))
		var offCircle, onRight float64
		var angles []float64
		for i := range samples.Rows {
			x, y := float64(samples.At(i, 0)), float64(samples.At(i, 1))
			offCircle += math.Abs(math.Hypot(x, y)-1) / float64(samples.Rows)
			if x > 0 {
				onRight, angles = onRight+1/float64(samples.Rows), append(angles, math.Atan2(y, x))
			}
		}
		slices.Sort(angles)
		lower, upper := angles[len(angles)/4], angles[3*len(angles)/4]
		if offCircle > 0.05 || math.Abs(onRight-0.75) > 0.05 || math.Abs(lower+0.5) > 0.1 || math.Abs(upper-0.5) > 0.1 {
			t.Errorf("%s: %.3f off the circle, %.2f on the right, with quartiles %.2f and %.2f; want 0, 0.75 and ±0.5",
				name, offCircle, onRight, lower, upper)
		}
	}
}

func TestSamplesDependOnTheSeedAlone(t *testing.T) {
	x := arcs(200)
	m := fit(t, x, ae.Config{Kind: ae.Contractive, Hidden: []int{8, 8}, Epochs: 2})
	loaded, err := ae.Load(marshal(t, m))
	must(t, err)
	for _, starts := range []mat.Matrix{{}, x.Slice(0, 50)} {
		draw := func(m *ae.Model, seed uint64) []float32 {
			dst := mat.New(130, 2)
			must(t, m.Sample(t.Context(), dst, starts, ae.SampleConfig{Seed: seed}))
			return dst.Data
		}
		want := draw(m.WithWorkers(1), 1)
		if slices.Contains(want, 0) || !slices.Equal(want, draw(loaded.WithWorkers(3), 1)) || slices.Equal(want, draw(m, 2)) {
			t.Errorf("with %d starts, samples are missing, or do not follow the seed", starts.Rows)
		}
	}
}

// With no noise, a walk of one move from x gives the reconstruction of x's reconstruction.
func TestWalksBeginAtTheirStarts(t *testing.T) {
	x := arcs(40)
	m := fit(t, x, ae.Config{Kind: ae.Contractive, Epochs: 2})
	got, once, want := mat.New(3, 2), mat.New(3, 2), mat.New(3, 2)
	must(t, m.Sample(t.Context(), got, x, ae.SampleConfig{Moves: 1, Step: 1e-30}))
	must(t, m.ReconstructBatch(t.Context(), once, x.Slice(0, 3)))
	must(t, m.ReconstructBatch(t.Context(), want, once))
	if !slices.Equal(got.Data, want.Data) {
		t.Errorf("got %v, want %v", got.Data, want.Data)
	}
}

func TestSampleRefusesBadRequests(t *testing.T) {
	m, dst := fit(t, arcs(40), ae.Config{Epochs: 1}), mat.New(3, 2)
	none, nan := mat.Matrix{}, mat.Of(1, 2, []float32{0, float32(math.NaN())})
	wantError(t, m.Sample(t.Context(), mat.New(3, 5), none, ae.SampleConfig{}), ae.ErrShape, "destination")
	wantError(t, m.Sample(t.Context(), dst, mat.New(1, 5), ae.SampleConfig{}), ae.ErrShape, "starts")
	wantError(t, m.Sample(t.Context(), dst, nan, ae.SampleConfig{}), ae.ErrValue, "row 0, column 1")
	wantError(t, m.Sample(t.Context(), dst, none, ae.SampleConfig{Moves: -1}), ae.ErrConfig, "Moves")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, m.Sample(cancelled, dst, none, ae.SampleConfig{}), context.Canceled, "")
}

// On a line a move can only go left or right, so moves of one length would give a few points only.
func TestSamplesOfALineAreContinuous(t *testing.T) {
	line := matrixOf(40, 2, func(i, _ int) float64 { return float64(i)/20 - 1 })
	m, samples := fit(t, line, ae.Config{Hidden: []int{1}, Activation: ae.Linear, Epochs: 200}), mat.New(500, 2)
	must(t, m.Sample(t.Context(), samples, mat.Matrix{}, ae.SampleConfig{}))
	tenths := map[float64]bool{}
	for i := range samples.Rows {
		tenths[math.Round(10*float64(samples.At(i, 0)))] = true
	}
	if len(tenths) < 18 {
		t.Errorf("samples reach %d of the line's 20 tenths", len(tenths))
	}
}
