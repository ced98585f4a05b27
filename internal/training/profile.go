package training

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Profile holds the statistics that defaults and initial weights follow.
type Profile struct {
	Rows, Cols      int
	Mean, Low, High []float32
	// Spread is the root of the columns' mean variance, or 1 if all rows are alike.
	Spread float64
	// InUnitRange says that every value is in [0, 1]. Intensities says that rows also
	// look like images, or like sigmoid codes: wide, and spread over that range.
	InUnitRange, Intensities bool
}

// Unit returns the size of a typical change in one column, as defaults reckon it.
func (p *Profile) Unit() float64 {
	if p.Intensities {
		return 1
	}
	return p.Spread
}

// FarMean returns the mean if any column's lies more than a few units from 0, and otherwise nil.
func (p *Profile) FarMean() []float32 {
	if float64(max(slices.Max(p.Mean), -slices.Min(p.Mean))) > 2*p.Unit() {
		return p.Mean
	}
	return nil
}

// NewProfile reads every row once, and refuses any that is not finite. Visit, if not nil, sees them too, a part at a time.
func NewProfile(ctx context.Context, src Source, visit func(x mat.Matrix, firstRow int)) (*Profile, error) {
	rows, cols := src.Dims()
	if rows < 1 || cols < 1 {
		return nil, fmt.Errorf("%w: the data has %d rows and %d columns", check.ErrShape, rows, cols)
	}
	// Sums are taken about the first row, which keeps an offset from swamping the variance.
	origin := Gather(src, []int{0}, 1).Data
	p := &Profile{Rows: rows, Cols: cols, Mean: make([]float32, cols), Low: slices.Clone(origin), High: slices.Clone(origin)}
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
		if visit != nil {
			visit(x, lo)
		}
		for i := range x.Rows {
			for j, v := range x.Row(i) {
				d := float64(v) - float64(origin[j])
				sums[j] += d
				squares += d * d
				if v < p.Low[j] {
					p.Low[j] = v
				} else if v > p.High[j] {
					p.High[j] = v
				}
			}
		}
	}
	variance := squares / float64(rows)
	for j, sum := range sums {
		shift := sum / float64(rows)
		p.Mean[j] = float32(float64(origin[j]) + shift)
		variance -= shift * shift
	}
	p.Spread = cmp.Or(math.Sqrt(max(variance, 0)/float64(cols)), 1)
	low, high := slices.Min(p.Low), slices.Max(p.High)
	p.InUnitRange = low >= 0 && high <= 1
	p.Intensities = p.InUnitRange && cols >= 64 && high-low > 0.5
	return p, nil
}
