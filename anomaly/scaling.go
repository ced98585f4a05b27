package anomaly

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/mat"
)

// A Scaling maps the value v of column j to z = (v − Centre[j]) / Unit[j]. A unit of 0
// is for a column that never varies, in which any other value is very strange.
type Scaling struct{ Centre, Unit []float64 }

func (s Scaling) suits(width int) bool {
	return len(s.Centre) == width && len(s.Unit) == width &&
		!slices.ContainsFunc(slices.Concat(s.Centre, s.Unit), isNotFinite) && slices.Min(s.Unit) >= 0
}

const (
	// jump is z for any other value in a column that never varied. Standardising gives
	// as much to the only one of 1,000 rows that differs.
	jump = 32
	// farthest bounds z, so that its square is far from overflow.
	farthest = 1e12
	// The relative errors of rounding, with room to spare.
	noise32, noise64 = 0x1p-22, 0x1p-50
)

// fitScaling standardises the given rows of x, unless c has a scaling of its own.
func fitScaling(x mat.Matrix, rows []int, c Config) Scaling {
	if c.Scaling != nil {
		return Scaling{slices.Clone(c.Scaling.Centre), slices.Clone(c.Scaling.Unit)}
	}
	s := Scaling{make([]float64, x.Cols), make([]float64, x.Cols)}
	copy(s.Centre, c.Origin)
	first := x.Row(rows[0])

	// Sums are taken about the first row, so that a large mean cancels nothing.
	sums, squares, n := make([]float64, x.Cols), make([]float64, x.Cols), float64(len(rows))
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
				z[j] = float32(math.Copysign(jump, d))
			}
		}
	}
}

// invert returns the value in column j that z stands for.
func (s Scaling) invert(j int, z float64) float64 { return s.Centre[j] + float64(z*s.Unit[j]) }
