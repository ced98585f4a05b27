package pangolin

import (
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/mat"
)

// A summary describes one column's values, relative to its origin.
type summary struct{ least, greatest, mean, variance float64 }

// summarise describes each column of x, in one pass. Nil weights count each row once.
func summarise(ctx context.Context, x mat.Matrix, weights []float64) ([]summary, error) {
	// Sums are taken about the first row, so that a large mean cancels nothing.
	type sums struct {
		least, greatest float32
		first, d, d2    float64
	}
	totals := make([]sums, x.Cols)
	for j, v := range x.Row(0) {
		totals[j] = sums{least: v, greatest: v, first: float64(v)}
	}
	n := 0.0
	err := eachChunk(ctx, x, chunkValues, func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			w := 1.0
			if weights != nil {
				w = weights[i]
			}
			n += w
			for j, v := range x.Row(i) {
				t := &totals[j]
				if v < t.least {
					t.least = v
				} else if v > t.greatest {
					t.greatest = v
				}
				d := float64(v) - t.first
				t.d += w * d
				t.d2 += w * d * d
			}
		}
		return nil
	})

	columns := make([]summary, x.Cols)
	for j, t := range totals {
		d := t.d / n
		columns[j] = summary{float64(t.least), float64(t.greatest), t.first + d, max(t.d2/n-d*d, 0)}
	}
	return columns, err
}

// pool replaces each column's summary with that of all their values together.
func pool(columns []summary, origin []float64) {
	all, n := summary{least: math.Inf(1), greatest: math.Inf(-1)}, float64(len(columns))
	for j, c := range columns {
		all.least = min(all.least, origin[j]+c.least)
		all.greatest = max(all.greatest, origin[j]+c.greatest)
		all.mean += (origin[j] + c.mean) / n
	}
	for j, c := range columns {
		d := origin[j] + c.mean - all.mean
		all.variance += (c.variance + d*d) / n
	}
	for j, o := range origin {
		columns[j] = summary{all.least - o, all.greatest - o, all.mean - o, all.variance}
	}
}

// isRoundingNoise reports whether the values differ only in the last bits of a
// float64, as 0.3 and 0.1+0.2 do. Scaling would make much of nothing.
func (c summary) isRoundingNoise(origin float64) bool {
	return c.greatest-c.least <= 0x1p-50*math.Abs(origin+c.mean)
}
