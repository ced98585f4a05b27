package pangolin

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A stretch carries directions into a space whose columns have other units.
// A nil one is for units that turn no direction.
type stretch struct {
	factors     []float32 // at most 1
	factorisers scratch.Pool[mat.Factoriser]
}

// newStretch returns the stretch that multiplies each column by its factor.
func newStretch(factors []float32) *stretch {
	widest := slices.Max(factors)
	if widest == slices.Min(factors) {
		return nil
	}
	s := new(stretch)
	for _, v := range factors {
		s.factors = append(s.factors, v/widest)
	}
	return s
}

// applyEach is apply for each k rows of bases.
func (s *stretch) applyEach(ctx context.Context, bases mat.Matrix, k, workers int) error {
	if s == nil || k == 0 {
		return nil
	}
	return par.Each(ctx, workers, bases.Rows/k, func(i, _ int) error {
		s.apply(bases.Slice(i*k, (i+1)*k))
		return nil
	})
}

// apply turns orthonormal directions into orthonormal directions in the other
// units, with the same nested spans. Rows of zeros at the end stay so.
func (s *stretch) apply(basis mat.Matrix) {
	if s == nil {
		return
	}
	for i := range basis.Rows {
		row := basis.Row(i)
		if allZero(row) {
			basis = basis.Slice(0, i)
			break
		}
		for j, factor := range s.factors {
			row[j] *= factor
		}
	}
	eliminate(basis)
	f := s.factorisers.Get()
	defer s.factorisers.Put(f)
	f.Workers = 1
	f.Complete(basis, 0)
	mat.Orient(basis)
}

// eliminate clears the column of each row's largest value from the rows below.
// A column in far larger units than the rest makes all directions look parallel
// to Gram–Schmidt in float32. Elimination is blind to units, and parts them.
func eliminate(a mat.Matrix) {
	for i := range a.Rows {
		row, pivot := a.Row(i), 0
		for j, v := range row {
			if math.Abs(float64(v)) > math.Abs(float64(row[pivot])) {
				pivot = j
			}
		}
		largest := row[pivot]
		if largest == 0 {
			continue
		}
		for j := range row {
			row[j] /= largest
		}
		for k := i + 1; k < a.Rows; k++ {
			below := asm.Row(a.Row(k))
			asm.Combine(below, 1, below, -a.At(k, pivot), asm.Row(row))
		}
	}
}
