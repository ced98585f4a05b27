package fuzz

import (
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/mat"
)

// FuzzTraining gives any kind of model any rows.
func FuzzTraining(f *testing.F) {
	for i := range kinds {
		f.Add(uint8(i), must(binary.Append(nil, binary.LittleEndian, kernelSeeds[i%2]))(f), uint8(i), uint8(i), uint16(0))
	}
	f.Fuzz(func(t *testing.T, choice uint8, data []byte, height, width uint8, seed uint16) {
		rng, values := rand.New(rand.NewPCG(uint64(seed), 0)), float32s(data)
		if len(values) == 0 {
			return
		}
		x := mat.New(1+int(height)%48, 2+int(width)%4*2)
		for n := copy(x.Data, values); n < len(x.Data); n++ {
			x.Data[n] = nearOneOf(rng, values)
		}
		checkTraining(t, kinds[int(choice)%len(kinds)], x)
	})
}

func TestEveryKindOnAwkwardRows(t *testing.T) {
	if testing.Short() {
		t.Skip("trains hundreds of models")
	}
	for _, k := range kinds {
		for name, c := range clouds {
			t.Run(k.name+"/"+name, func(t *testing.T) {
				for _, shape := range [][2]int{{1, 2}, {2, 4}, {53, 6}} {
					checkTraining(t, k, c.draw(rand.New(rand.NewPCG(6, 0)), shape[0], shape[1]))
				}
			})
		}
	}
}

// checkTraining requires that rows are refused by name, or give a model that loads and works.
func checkTraining(t *testing.T, k kind, x mat.Matrix) {
	m, err := k.fit(t.Context(), x, 1)
	if isAny(err, pangolin.ErrValue, pangolin.ErrShape, pangolin.ErrConfig, pangolin.ErrDiverged) {
		return
	}
	loaded := must(k.load(must(must(m, err)(t).MarshalBinary())(t)))(t)
	checkQueries(t, loaded, func(width int) mat.Matrix {
		if width != x.Cols {
			return sheets(2, 2, width)
		}
		return x.Slice(0, min(x.Rows, 3))
	})
}

// Units are powers of two, so that they change no rounding.
func TestDetectorsIgnoreUnitsAndFlagMoreAtHigherRates(t *testing.T) {
	names, rows := slices.Sorted(maps.Keys(clouds)), 200
	if testing.Short() {
		names, rows = []string{"smooth"}, 30
	}
	for _, name := range names {
		rng := rand.New(rand.NewPCG(7, 0))
		x := clouds[name].draw(rng, 2*rows, 5)
		d, results := detect(t, x)
		if largest := max(slices.Max(x.Data), -slices.Min(x.Data)); name != "constant" && 1e-20 < largest && largest < 1e30 {
			for j := range x.Cols {
				unit := float32(math.Ldexp(1, rng.IntN(41)-20))
				for i := range x.Rows {
					x.Set(i, j, unit*x.At(i, j))
				}
			}
			if _, scaled := detect(t, x); !slices.EqualFunc(scaled, results, func(a, b anomaly.Result) bool { return a.Score == b.Score && a.Anomaly == b.Anomaly }) {
				t.Errorf("%s: the units change the scores", name)
			}
		}
		if i := slices.IndexFunc(results, func(r anomaly.Result) bool { return r.Anomaly != (r.Score > d.Threshold()) }); i >= 0 {
			t.Errorf("%s: %+v at a threshold of %v", name, results[i], d.Threshold())
		}
		last := math.Inf(1)
		for rate := 1e-4; rate < 1; rate *= 1.5 {
			threshold := must(d.WithFalseAlarmRate(rate))(t).Threshold()
			if !(threshold <= last) {
				t.Errorf("%s: at a rate of %v the threshold rises from %v to %v", name, rate, last, threshold)
			}
			last = threshold
		}
	}
}

// detect trains on the first half of the rows, and scores the second.
func detect(t *testing.T, x mat.Matrix) (*anomaly.Detector, []anomaly.Result) {
	d, results := must(anomaly.Fit(t.Context(), x.Slice(0, x.Rows/2), anomaly.Config{}))(t), make([]anomaly.Result, x.Rows/2)
	return d, must(results, d.ScoreBatch(t.Context(), results, x.Slice(x.Rows/2, x.Rows), nil))(t)
}
