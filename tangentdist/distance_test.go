package tangentdist

import (
	"errors"
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestKnownDistances(t *testing.T) {
	tangents := func(values ...float32) mat.Matrix { return mat.Of(len(values)/2, 2, values) }
	x, y := []float32{0, 0}, []float32{5, 2}
	for name, c := range map[string]struct {
		a, b          mat.Matrix
		penalty, want float64
	}{
		"one tangent":          {a: tangents(1, 0), want: 2},
		"the tangent twice":    {a: tangents(1, 0, 1, 0), want: 2},
		"a zero tangent":       {a: tangents(0, 0), want: 5.385165},
		"no tangents":          {want: 5.385165},
		"parallel lines":       {a: tangents(1, 0), b: tangents(-3, 0), want: 2},
		"crossing lines":       {a: tangents(1, 0), b: tangents(1, 1)},
		"more than the width":  {a: tangents(1, 0, 0, 1, 1, 1), b: tangents(1, 2)},
		"extreme lengths":      {a: tangents(1e-40, 0), b: tangents(3e38, 0), want: 2},
		"one penalised slide":  {a: tangents(1, 0), penalty: 1, want: math.Sqrt(4 + 25./2)},
		"two penalised slides": {a: tangents(1, 0), b: tangents(2, 0), penalty: 1, want: math.Sqrt(4 + 25./3)},
	} {
		there, back := must(Distance(x, y, c.a, c.b, c.penalty))(t), must(Distance(y, x, c.b, c.a, c.penalty))(t)
		if !near(there, c.want, 2e-6) || !near(back, c.want, 2e-6) {
			t.Errorf("%s: got %v and %v, want %v", name, there, back, c.want)
		}
	}
}

func TestDistanceMatchesLeastSquares(t *testing.T) {
	// Each case bends random points x and y, with tangents a and b, into a hard shape.
	for name, bend := range map[string]func(x, y []float32, a, b mat.Matrix){
		"general": func(x, y []float32, a, b mat.Matrix) {},
		"dependent": func(x, y []float32, a, b mat.Matrix) {
			copy(a.Row(a.Rows-1), a.Row(0))
			clear(b.Row(0))
		},
		"parallel": func(x, y []float32, a, b mat.Matrix) { copy(b.Data, a.Data) },
		"nearly parallel": func(x, y []float32, a, b mat.Matrix) {
			for j, v := range a.Row(0) {
				b.Data[j] = v + b.Data[j]/200
			}
		},
		"a long slide": func(x, y []float32, a, b mat.Matrix) {
			for j := range y {
				y[j] += 100 * (a.Data[j] - b.Data[j])
			}
		},
		"offset": func(x, y []float32, a, b mat.Matrix) {
			for j := range y {
				x[j], y[j] = x[j]+20000, y[j]+20000
			}
		},
		"huge": func(x, y []float32, a, b mat.Matrix) {
			for j := range y {
				x[j], y[j] = x[j]*5e37, y[j]*5e37
			}
		},
		"tiny": func(x, y []float32, a, b mat.Matrix) {
			for j := range y {
				x[j], y[j] = x[j]*1e-35, y[j]*1e-35
			}
		},
	} {
		for i, s := range []struct{ width, a, b int }{{5, 1, 1}, {3, 2, 2}, {33, 7, 7}, {67, 3, 18}, {130, 20, 2}} {
			for _, penalty := range []float64{0, 1e-3, 0.5} {
				seed := uint64(3 * i)
				points, a, b := gaussianRows(seed, 2, s.width), gaussianRows(seed+1, s.a, s.width), gaussianRows(seed+2, s.b, s.width)
				x, y := points.Row(0), points.Row(1)
				bend(x, y, a, b)
				euclidean := leastSquares(widen(x), widen(y), nil, nil, 0)
				for _, b := range []mat.Matrix{b, {}} {
					got, want := must(Distance(x, y, a, b, penalty))(t), leastSquares(widen(x), widen(y), widenRows(a), widenRows(b), penalty)
					if !near(got, want, 1e-4*want+1e-6*euclidean) {
						t.Errorf("%s, %d and %d tangents of width %d, penalty %v: got %v, want %v", name, a.Rows, b.Rows, s.width, penalty, got, want)
					}
				}
			}
		}
	}
}

func TestDistanceRefusesBadInput(t *testing.T) {
	x, bad, none := []float32{1, 2}, []float32{1, float32(math.NaN())}, mat.Matrix{}
	for name, c := range map[string]struct {
		y        []float32
		tangents mat.Matrix
		penalty  float64
		want     error
	}{
		"a short point":      {x[:1], none, 0, ErrShape},
		"a short tangent":    {x, mat.New(1, 1), 0, ErrShape},
		"NaN in a point":     {bad, none, 0, ErrValue},
		"NaN in a tangent":   {x, mat.RowVector(bad), 0, ErrValue},
		"a negative penalty": {x, none, -0.5, ErrConfig},
		"a penalty of NaN":   {x, none, math.NaN(), ErrConfig},
	} {
		if _, err := Distance(x, c.y, none, c.tangents, c.penalty); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
