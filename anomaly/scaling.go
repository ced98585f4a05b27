package anomaly

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Scaling maps the value v of column j to z = (v − Centre[j]) / Unit[j]. A unit of 0
// is for a column that never varies, in which any other value is very strange.
type Scaling struct {
	Centre, Unit []float64

	// jump is z for such a value: √n, as standardising gives the only one of n rows that differs.
	jump float64
}

func (s Scaling) suits(width int) bool {
	return len(s.Centre) == width && len(s.Unit) == width &&
		!slices.ContainsFunc(slices.Concat(s.Centre, s.Unit), isNotFinite) && slices.Min(s.Unit) >= 0
}

const (
	// farthest bounds z, so that its square is far from overflow.
	farthest = 1e12
	// The relative errors of rounding, with room to spare.
	noise32, noise64 = 0x1p-22, 0x1p-50
)

// fitScaling standardises the given rows of x, unless c has a scaling of its own.
func fitScaling(x mat.Matrix, rows []int, c Config) Scaling {
	n := float64(len(rows))
	s := Scaling{make([]float64, x.Cols), make([]float64, x.Cols), math.Sqrt(n)}
	if c.Scaling != nil {
		copy(s.Centre, c.Scaling.Centre)
		copy(s.Unit, c.Scaling.Unit)
		return s
	}
	copy(s.Centre, c.Origin)
	first := x.Row(rows[0])

	// Sums are taken about the first row, so that a large mean cancels nothing.
	sums, squares := make([]float64, x.Cols), make([]float64, x.Cols)
	for _, i := range rows {
		for j, v := range x.Row(i) {
			d := float64(v) - float64(first[j])
			sums[j] += d
			squares[j] += float64(d * d)
		}
	}
	for j := range sums {
		d := sums[j] / n
		s.Centre[j] += float64(first[j]) + d
		if deviation := math.Sqrt(squares[j]/n - float64(d*d)); deviation > noise64*math.Abs(s.Centre[j]) {
			s.Unit[j] = deviation
		}
	}
	return s
}

// resistOutliers keeps a few wild values from hiding all else in their column. It caps
// each unit at half the range of the middle 90%, which is 1.6 deviations of a Gaussian,
// and then moves the centre to the median, where float32 has the most to spare.
func (s Scaling) resistOutliers(x mat.Matrix, rows []int, origin []float64) {
	picks := pick.Spread(len(rows), 1000)
	values, n := make([]float32, len(picks)), len(picks)
	for j := range s.Unit {
		for k, i := range picks {
			values[k] = x.At(rows[i], j)
		}
		slices.Sort(values)
		if half := (float64(values[n-1-n/20]) - float64(values[n/20])) / 2; 0 < half && half < s.Unit[j] {
			if s.Unit[j], s.Centre[j] = half, float64(values[n/2]); origin != nil {
				s.Centre[j] += origin[j]
			}
		}
	}
}

// apply sets z to x scaled. Both hold whole rows, and origin may be nil.
func (s Scaling) apply(z, x []float32, origin []float64) {
	for width := len(s.Unit); len(x) > 0; z, x = z[width:], x[width:] {
		for j, unit := range s.Unit {
			offset := -s.Centre[j]
			if origin != nil {
				offset += origin[j]
			}
			switch d := float64(x[j]) + offset; {
			case math.Abs(d) < farthest*unit:
				z[j] = float32(d / unit)
			case unit != 0:
				z[j] = float32(math.Copysign(farthest, d))
			case math.Abs(d) <= noise32*math.Abs(offset)+noise64*math.Abs(s.Centre[j]):
				z[j] = 0
			default:
				z[j] = float32(math.Copysign(s.jump, d))
			}
		}
	}
}

// invert returns the value in column j that z stands for.
func (s Scaling) invert(j int, z float64) float64 { return s.Centre[j] + float64(z*s.Unit[j]) }
