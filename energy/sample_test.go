package energy

import (
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func sample(t *testing.T, m *Model, rows int, starts mat.Matrix, c SampleConfig) mat.Matrix {
	t.Helper()
	x := mat.New(rows, m.Width())
	must(t, m.Sample(t.Context(), x, starts, c))
	return x
}

func TestSamplesFollowTheEnergy(t *testing.T) {
	skipIfShort(t)
	// The model is trained on too few steps to match its data, so the landmarks alone would not pass.
	m := fit(t, tilted(500), Config{Method: ScoreMatching, Hidden: []int{16}, Epochs: 2})
	wantMean, want := momentsOnGrid(t, m, 14)
	for name, starts := range map[string]mat.Matrix{"landmarks": {}, "far starts": mat.Of(2, 2, []float32{100, 50, -30, 0})} {
		t.Run(name, func(t *testing.T) {
			mean, covariance := moments(sample(t, m, 3000, starts, SampleConfig{Moves: 60}), nil)
			wantNear(t, "the mean's error", distance(mean, wantMean), 0, 0.12)
			wantNear(t, "the covariance's error", distance(covariance, want), 0, 0.08*math.Sqrt(dot(want, want)))
		})
	}
}

func TestSamplesCoverARing(t *testing.T) {
	skipIfShort(t)
	const rows, sectors, sigma = 960, 6, 0.1
	m := fit(t, ring(1000, 0), Config{Hidden: []int{32, 32}, Sigma: sigma, Epochs: 150})
	offRing := func(x mat.Matrix) (rms float64) {
		for i := range rows {
			rms += math.Pow(distance(widen(x.Row(i)), []float64{0, 0})-1, 2) / rows
		}
		return math.Sqrt(rms)
	}
	x := sample(t, m, rows, mat.Matrix{}, SampleConfig{})
	wantNear(t, "the distance from the ring", offRing(x), 0, sigma/4)
	wantNear(t, "that with the noise kept", offRing(sample(t, m, rows, mat.Matrix{}, SampleConfig{KeepNoise: true})), sigma, sigma/5)
	var counts [sectors]float64
	for i := range rows {
		counts[int((math.Atan2(float64(x.At(i, 0)), float64(x.At(i, 1)))/(2*math.Pi)+1)*sectors)%sectors]++
	}
	for _, count := range counts {
		wantNear(t, "a sector's count", count, rows/sectors, 0.4*rows/sectors)
	}
}

func TestSamplesDependOnTheSeedAlone(t *testing.T) {
	m, x := small(t, Manifold, 3, 4)
	for _, starts := range []mat.Matrix{{}, x.Slice(0, partRows+2)} {
		draw := func(workers int, seed uint64) []float32 {
			return sample(t, m.WithWorkers(workers), partRows+9, starts, SampleConfig{Moves: 4, Seed: seed}).Data
		}
		if want := draw(1, 1); !slices.Equal(draw(3, 1), want) || slices.Equal(draw(1, 2), want) {
			t.Errorf("with %d starts, the samples depend on the workers or not on the seed", starts.Rows)
		}
	}
}

// nearestGap returns the distance from a point to the nearest row of x.
func nearestGap(x mat.Matrix, point []float32) float64 {
	gap := math.Inf(1)
	for i := range x.Rows {
		gap = min(gap, distance(widen(x.Row(i)), widen(point)))
	}
	return gap
}

func TestWalksKeepOutOfAFalseWell(t *testing.T) {
	x := ring(200, 0)
	m := fit(t, x, Config{Method: Denoising, Hidden: []int{4}, Epochs: 1, Sigma: 0.1})
	// The untrained energy's bowl moves far away, and takes its least value with it.
	m.mean[0] += 20
	samples := sample(t, m, 16, mat.Matrix{}, SampleConfig{Moves: 20, KeepNoise: true})
	for i := range samples.Rows {
		if gap := nearestGap(x, samples.Row(i)); gap > 3 {
			t.Fatalf("sample %d is %v from the rows", i, gap)
		}
	}
}
