package ae

import (
	"context"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/mat"
)

// A profile holds the statistics that defaults and initial weights follow.
type profile struct {
	*training.Profile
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

func newProfile(ctx context.Context, src Source) (p *profile, err error) {
	p = new(profile)
	p.Profile, err = training.NewProfile(ctx, src, func(x mat.Matrix, firstRow int) {
		if p.outlier == nil {
			p.outlier = findOutlier(x, firstRow)
		}
	})
	return p, err
}
