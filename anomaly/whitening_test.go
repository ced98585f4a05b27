package anomaly

import (
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// tanks returns three levels that wander slowly, and a noisy gauge of the sum of the first two.
func tanks(seed uint64, rows int) mat.Matrix {
	rng, levels := newRand(seed), [3]float64{}
	return table(rows, 4, func(_, j int) float64 {
		if j == 3 {
			return levels[0] + levels[1] + 0.5*rng.NormFloat64()
		}
		levels[j] = 0.97*levels[j] + rng.NormFloat64()
		return levels[j]
	})
}

func TestWhiteningMatchesItsDefinition(t *testing.T) {
	x := plant(1, 50, 5)
	w, err := fitWhitening(t.Context(), x, 1)
	must(t, err)
	var covariance [5][5]float64
	variance := 0.0
	for a := range 5 {
		for b := range 5 {
			for i := range 50 {
				for k := range i {
					covariance[a][b] += (float64(x.At(i, a)) - float64(x.At(k, a))) * (float64(x.At(i, b)) - float64(x.At(k, b))) / (50 * 50)
				}
			}
		}
		variance += covariance[a][a] / 5
	}
	y, z, want := make([]float32, 5), x.Row(0), 0.0
	for a := range 5 {
		covariance[a][a] += variance * (ridge + 5.0/50)
		for b := range 5 {
			if got := dot(covariance[a][:], w.precision[5*b:]); a == b && math.Abs(got-1) > 1e-9 || a != b && math.Abs(got) > 1e-9 {
				t.Errorf("the covariance times the precision is %v at %d, %d", got, a, b)
			}
			want += float64(z[a]) * w.precision[5*a+b] * float64(z[b])
		}
	}
	w.apply(y, z, new([]float64))
	if got := squaredDistance(y, make([]float32, 5)); math.Abs(got/want-1) > 1e-6 {
		t.Errorf("the squared length is %v, and zᵀPz is %v", got, want)
	}
}

// The figures that this logs are those of docs/anomalies.md.
func TestASpikeStandsOutOfAWanderingSeries(t *testing.T) {
	skipIfShort(t)
	const window, trials = 8, 200
	train, series := tanks(1, 3000), tanks(2, window*trials)
	whitened, plain := fit(t, train, Config{Window: window}), fit(t, train, Config{Window: window, Plain: true})
	found, foundPlain, blamed := 0, 0, 0
	for i := range trials {
		x, j, lag := series.Slice(i*window, (i+1)*window).Clone(), i%4, i%3
		was, size := float64(x.At(window-1-lag, j)), deviation(train, j)
		x.Row(window - 1 - lag)[j] += float32(2 * size)
		r := score(t, whitened, x.Data...)
		if b := r.Blamed[0]; b.Column == j && b.Lag == lag && math.Abs(b.Expected-was) < size {
			blamed++
		}
		if r.Anomaly {
			found++
		}
		if score(t, plain, x.Data...).Anomaly {
			foundPlain++
		}
	}
	t.Logf("of %d spikes, %d are flagged and %d blamed; plain distance flags %d", trials, found, blamed, foundPlain)
	if found < 0.9*trials || blamed < 0.9*trials {
		t.Error("that is too few")
	}
}

func TestBlameInAWindowFindsAnOffsetAndAWildValue(t *testing.T) {
	d := fit(t, sensors(1, 300), Config{Window: 6})
	for _, fault := range []struct {
		from int
		size float32
	}{{0, 0.7}, {5, 1e9}} {
		x := sensors(2, 6)
		was := float64(x.At(5, 1))
		for i := fault.from; i < 6; i++ {
			x.Row(i)[1] += fault.size
		}
		r := score(t, d, x.Data...)
		if b := r.Blamed[0]; !r.Anomaly || b.Column != 1 || b.Lag != 0 || math.Abs(b.Expected-was) > 0.5 {
			t.Errorf("%+v on %v gives %+v", fault, was, r)
		}
	}
}

// A thousand rows of tanks hold only a few dozen independent states, so new ones are often
// flagged, with or without a whitening. This checks that fitting one does not add much to that.
func TestFalseAlarmsWithFewLongWindows(t *testing.T) {
	skipIfShort(t)
	rate := 0.0
	for seed := range uint64(8) {
		rate += flagRate(t, fit(t, tanks(seed, 1000), Config{Window: 25}), tanks(seed+9, 1000)) / 8
	}
	if t.Logf("%.2f%%", 100*rate); rate > 0.06 {
		t.Errorf("the false-alarm rate is %v", rate)
	}
}
