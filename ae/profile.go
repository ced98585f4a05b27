package ae

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// A profile holds the statistics that defaults and initial weights follow.
type profile struct {
	rows, cols      int
	mean, low, high []float32
	// spread is the root of the columns' mean variance, or 1 if all rows are alike.
	spread float64
	// outlier is the first value outside [0, 1], if there is one.
	outlier *cell
}

type cell struct {
	row, column int
	value       float32
}

func (c *cell) notAProbability() error {
	return fmt.Errorf("%w: cross-entropy needs values in [0, 1], but row %d, column %d is %v; scale the data or use squared error",
		ErrValue, c.row, c.column, c.value)
}

// findOutlier returns the first value of x outside [0, 1].
func findOutlier(x mat.Matrix, firstRow int) *cell {
	if x.Stride == x.Cols && inUnitRange(x.Data[:x.Rows*x.Cols]) {
		return nil
	}
	for i := range x.Rows {
		if !inUnitRange(x.Row(i)) {
			j := slices.IndexFunc(x.Row(i), func(v float32) bool { return !(v >= 0 && v <= 1) })
			return &cell{firstRow + i, j, x.At(i, j)}
		}
	}
	return nil
}

func inUnitRange(x []float32) bool {
	var excess [1]float32
	asm.AddExcess(excess[:], asm.Row(x), 0, 1)
	return excess[0] == 0
}

// newProfile reads every row once, and refuses any that is not finite.
func newProfile(ctx context.Context, src Source) (*profile, error) {
	rows, cols := src.Dims()
	if rows < 1 || cols < 1 {
		return nil, fmt.Errorf("%w: the data has %d rows and %d columns", ErrShape, rows, cols)
	}
	// Sums are taken about the first row, which keeps an offset from swamping the variance.
	origin := gather(src, []int{0}, 1).Data
	p := &profile{rows: rows, cols: cols, mean: make([]float32, cols), low: slices.Clone(origin), high: slices.Clone(origin)}
	sums, squares := make([]float64, cols), 0.0
	const chunkValues = 1 << 16
	chunk := mat.New(min(rows, 1+chunkValues/cols), cols)
	numbers := make([]int, chunk.Rows)
	for lo := 0; lo < rows; lo += chunk.Rows {
		x := chunk.Slice(0, min(chunk.Rows, rows-lo))
		for i := range x.Rows {
			numbers[i] = lo + i
		}
		src.Gather(x, numbers[:x.Rows])
		if err := cmp.Or(ctx.Err(), check.FiniteFrom(x, lo)); err != nil {
			return nil, err
		}
		if p.outlier == nil {
			p.outlier = findOutlier(x, lo)
		}
		for i := range x.Rows {
			for j, v := range x.Row(i) {
				d := float64(v) - float64(origin[j])
				sums[j] += d
				squares += d * d
				if v < p.low[j] {
					p.low[j] = v
				} else if v > p.high[j] {
					p.high[j] = v
				}
			}
		}
	}
	variance := squares / float64(rows)
	for j, sum := range sums {
		shift := sum / float64(rows)
		p.mean[j] = float32(float64(origin[j]) + shift)
		variance -= shift * shift
	}
	p.spread = cmp.Or(math.Sqrt(max(variance, 0)/float64(cols)), 1)
	return p, nil
}

func (p *profile) inUnitRange() bool { return p.outlier == nil }

// intensities reports whether rows look like images, or like sigmoid codes: wide, and spread over [0, 1].
func (p *profile) intensities() bool {
	return p.inUnitRange() && p.cols >= 64 && slices.Max(p.high)-slices.Min(p.low) > 0.5
}

// unit returns the size of a typical change in one column, as the defaults reckon it.
func (p *profile) unit() float64 {
	if p.intensities() {
		return 1
	}
	return p.spread
}
