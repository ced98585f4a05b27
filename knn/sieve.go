// A sieve maps each row x to y = B·unit·(x − centre), where B has orthonormal
// rows or is the identity, and rounds y to bytes. A projection lengthens
// nothing, so if rounding moves a row by at most e(x), then
//
//	unit·‖x − q‖ ≥ ‖ỹ(x) − ỹ(q)‖ − e(x) − e(q).
//
// Here e covers float32's errors as well as those of the bytes.

package knn

import (
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A frame puts typical rows about a unit from the origin.
type frame struct {
	centre []float32
	unit   float64   // a power of two
	units  []float32 // unit, for each column
}

// place sets z to the scaled row x, as seen in the frame.
func (f *frame) place(z, x []float32, scale float64) {
	if scale != 1 {
		narrow(z, x, scale)
		x = z
	}
	asm.ShiftScale(asm.Row(z), asm.Row(x), f.centre, f.units)
}

type sieve struct {
	*frame
	basis *mat.Packed // Bᵀ, or nil for the identity
	width int         // of y
	drift float64     // float32's error in y, relative to the row's length in the frame
	codes *asm.Codes
}

// newSieve returns a sieve of g's rows. The basis may have no rows, for the identity.
func newSieve(ctx context.Context, g *segment, f *frame, basis mat.Matrix, newCodes func(rows, width int) *asm.Codes, workers int) (*sieve, error) {
	cols := g.rows.Cols
	v := &sieve{frame: f, width: cols, drift: 2 * roundoff}
	if basis.Rows > 0 {
		packed := mat.PackT(basis)
		v.basis, v.width = &packed, basis.Rows
		v.drift = 1.1 * roundoff * float64(cols+2) * math.Sqrt(float64(v.width))
	}
	v.codes = newCodes(g.rows.Rows, v.width)
	encoders := make([]encoder, par.Workers(workers))
	return v, eachRun(ctx, workers, g.rows, asm.FilterStep, func(lo, hi, worker int) {
		e, code := &encoders[worker], new(asm.Code)
		for ; lo < hi; lo += asm.FilterStep {
			n := min(hi-lo, asm.FilterStep)
			e.project(v, n, func(i int) ([]float32, float64) { return g.rows.Row(lo + i), g.scale(lo + i) })
			for i := range n {
				code.RoundRow(e.y.Row(i))
				code.Slack += e.drifts[i]
				v.codes.Set(lo+i, code)
			}
		}
	})
}

// runRows returns the length of a run that has at most so many rows and bytes of codes.
func (v *sieve) runRows(rows, bytes int) int {
	return max(asm.FilterStep, min(rows, bytes/v.width)&^(asm.FilterStep-1))
}

// An encoder takes a few rows as far as their rounding.
type encoder struct {
	placed, projected mat.Matrix

	y      mat.Matrix // one of those two
	drifts []float32  // bounds on the error in each row of y
}

func (e *encoder) project(v *sieve, n int, row func(i int) (x []float32, scale float64)) {
	e.placed.Resize(n, len(v.centre))
	for i := range n {
		x, scale := row(i)
		v.place(e.placed.Row(i), x, scale)
	}
	e.drifts = scratch.Resize(e.drifts, n)
	clear(e.drifts)
	asm.AddRowDots(e.drifts, e.placed.Block(), e.placed.Block())
	for i, square := range e.drifts {
		e.drifts[i] = roundUp(v.drift * math.Sqrt(float64(square)))
	}
	if e.y = e.placed; v.basis != nil {
		e.projected.Resize(n, v.width)
		v.basis.Affine(e.projected, e.placed, nil, asm.Linear)
		e.y = e.projected
	}
}

// stretchOf bounds how much a nearly orthonormal basis can lengthen a vector,
// by Gershgorin's theorem on its Gram matrix.
func stretchOf(basis mat.Matrix) float64 {
	greatest := 1.0
	for i := range basis.Rows {
		sum := 0.0
		for j := range basis.Rows {
			a, b := basis.Row(i), basis.Row(j)
			sum += math.Abs(asm.SquaredDistance(a, 1, b, -1, nil)-asm.SquaredDistance(a, 1, b, 1, nil)) / 4
		}
		greatest = max(greatest, sum)
	}
	return math.Sqrt(greatest) * (1 + roundoff)
}
