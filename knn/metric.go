// Both metrics are searched as the squared Euclidean distance
//
//	‖a·x − b·q‖²
//
// between scaled rows. Euclidean takes a = b = 1. Cosine takes a = 1/‖x‖ and
// b = 1/‖q‖, which gives 2(1 − cos θ) without cancellation at small angles.

package knn

import (
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// scale returns the factor that the metric applies to x.
func (m Metric) scale(x []float32) float64 {
	if m == Euclidean {
		return 1
	}
	return 1 / math.Sqrt(asm.SquaredDistance(x, 1, x, 0, nil))
}

// distance turns a squared distance between scaled rows into the metric's own.
func (m Metric) distance(squared float64) float64 {
	if m == Euclidean {
		return math.Sqrt(squared)
	}
	return min(squared/2, 2)
}

// squaredLimit returns a squared distance that no row within the radius exceeds.
func (m Metric) squaredLimit(radius float64) float64 {
	if m == Euclidean {
		return radius * radius * wideRounding
	}
	return 2 * radius * wideRounding
}

// checkValues returns an error unless the metric can measure each row of x, whose first has the given number.
func (m Metric) checkValues(x mat.Matrix, firstRow int) error {
	if err := check.FiniteFrom(x, firstRow); err != nil {
		return err
	}
	for i := 0; m == Cosine && i < x.Rows; i++ {
		if allZero(x.Row(i)) {
			return fmt.Errorf("%w: row %d is all zeros, and so has no cosine with another", ErrValue, firstRow+i)
		}
	}
	return nil
}

func allZero(x []float32) bool {
	for _, v := range x {
		if v != 0 {
			return false
		}
	}
	return true
}

// narrow sets dst to scale·x, rounded to float32.
func narrow(dst, x []float32, scale float64) {
	if scale == 1 {
		copy(dst, x)
		return
	}
	for j, v := range x {
		dst[j] = float32(scale * float64(v))
	}
}

// narrowingError bounds how far narrow moves a row and a query together.
func (m Metric) narrowingError() float64 {
	if m == Euclidean {
		return 0
	}
	return 4 * roundoff
}

// wideRounding is a factor that outweighs the error of a distance measured in float64.
const wideRounding = 1 + 0x1p-30

// roundoff is the greatest relative error of rounding to a normal float32.
const roundoff = 0x1p-24
