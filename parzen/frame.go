package parzen

import (
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/mat"
)

// A frame sees rows from an origin, in a unit that is a power of two.
type frame struct {
	origin []float32
	unit   float64
	scales []float32 // 1/unit, for each column
}

// newFrame returns the frame about some rows' mean whose unit is within a factor of two of size.
func newFrame(x mat.Matrix, size float64) frame {
	const mostRows = 1024 // any origin is right, and one near the mean is as good as the mean
	step := ints.CeilDiv(x.Rows, mostRows)
	sums := make([]float64, x.Cols)
	for i := 0; i < x.Rows; i += step {
		for j, v := range x.Row(i) {
			sums[j] += float64(v)
		}
	}
	origin := make([]float32, x.Cols)
	for j, total := range sums {
		origin[j] = float32(total / float64(ints.CeilDiv(x.Rows, step)))
	}
	return frameAt(origin, size)
}

func frameAt(origin []float32, size float64) frame {
	_, exponent := math.Frexp(min(max(size, MinSigma), MaxSigma))
	unit := math.Ldexp(1, exponent)
	return frame{origin, unit, slices.Repeat([]float32{float32(1 / unit)}, len(origin))}
}

// farthest is the greatest length whose products are safe in float32.
const farthest = 1e15

// place sets dst to x as the frame sees it, and returns its length, which is infinite past farthest.
func (f *frame) place(dst, x []float32) (radius float64) {
	asm.ShiftScale(asm.Row(dst), asm.Row(x), f.origin, f.scales)
	if radius = math.Sqrt(asm.SquaredDistance(dst, 1, dst, 0, nil)); radius <= farthest {
		return radius
	}
	return math.Inf(1)
}

// placeAll sets dst, which has no gaps, to x as the frame sees it. It reports whether the rows are together within farthest.
func (f *frame) placeAll(dst, x mat.Matrix) bool {
	asm.ShiftScale(dst.Block(), x.Block(), f.origin, f.scales)
	return asm.SquaredDistance(dst.Data, 1, dst.Data, 0, nil) <= farthest*farthest
}

// sharpnessOf returns h = 1/2σ², in the frame's unit.
func (f *frame) sharpnessOf(sigma float64) float64 { return 1 / (2 * square(sigma/f.unit)) }

// standardise returns a copy of x in a frame where its values are about 1 in size.
func standardise(x mat.Matrix) (mat.Matrix, frame, error) {
	origin, squares := newFrame(x, 1).origin, 0.0
	for i := range x.Rows {
		squares += asm.SquaredDistance(x.Row(i), 1, origin, 1, nil)
	}
	f, placed := newFrame(x, math.Sqrt(squares/float64(x.Rows)/float64(x.Cols))), mat.New(x.Rows, x.Cols)
	asm.ShiftScale(placed.Block(), x.Block(), f.origin, f.scales)
	if squares > square(MaxSigma)*float64(x.Rows) {
		return placed, f, fmt.Errorf("%w: the rows are more than %v from their mean; scale them down", ErrValue, MaxSigma)
	}
	return placed, f, nil
}
