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

// A projection maps rows to their y.
type projection struct {
	*frame
	basis *mat.Packed // Bᵀ, or nil for the identity
	width int         // of y
	drift float64     // float32's error in y, relative to the row's length in the frame
}

// newProjection takes a basis without rows as the identity.
func newProjection(f *frame, basis mat.Matrix) *projection {
	if basis.Rows == 0 {
		return &projection{f, nil, len(f.centre), 2 * roundoff}
	}
	packed := mat.PackT(basis)
	return &projection{f, &packed, basis.Rows, 1.1 * roundoff * float64(basis.Cols+2) * math.Sqrt(float64(basis.Rows))}
}

// eachBlock places g's rows, in the given order or else their own. It hands take a block at a time, from any thread.
func (f *frame) eachBlock(ctx context.Context, g *segment, order []int32, workers int, take func(lo int, e *encoder)) error {
	encoders := make([]encoder, par.Workers(workers))
	return eachRun(ctx, workers, g.rows, asm.FilterStep, func(lo, hi, worker int) {
		for ; lo < hi; lo += asm.FilterStep {
			encoders[worker].place(f, min(hi-lo, asm.FilterStep), func(i int) ([]float32, float64) {
				row := listed(order, lo+i)
				return g.rows.Row(row), g.scale(row)
			})
			take(lo, &encoders[worker])
		}
	})
}

// listed returns the ith of some rows, where nil lists them all.
func listed(rows []int32, i int) int {
	if rows != nil {
		return int(rows[i])
	}
	return i
}

type sieve struct {
	*projection
	codes *asm.Codes
}

// fill sets the codes of the rows that e has placed, from row lo on.
func (v *sieve) fill(lo int, e *encoder) {
	y := e.project(v.projection)
	for i := range y.Rows {
		e.code.RoundRow(y.Row(i))
		e.code.Slack += e.drift(v.projection, i)
		v.codes.Set(lo+i, &e.code)
	}
}

// runRows returns the length of a run that has at most so many rows and bytes of codes.
func (v *sieve) runRows(rows, bytes int) int {
	return max(asm.FilterStep, min(rows, bytes/v.width)&^(asm.FilterStep-1))
}

// An encoder takes a few rows as far as their rounding.
type encoder struct {
	placed, projected mat.Matrix
	squares           []float32 // of the placed rows' lengths
	code              asm.Code
}

func (e *encoder) place(f *frame, n int, row func(i int) (x []float32, scale float64)) {
	e.placed.Resize(n, len(f.centre))
	for i := range n {
		x, scale := row(i)
		f.place(e.placed.Row(i), x, scale)
	}
	e.squares = scratch.Resize(e.squares, n)
	clear(e.squares)
	asm.AddRowDots(e.squares, e.placed.Block(), e.placed.Block())
}

// project returns the y of the placed rows.
func (e *encoder) project(v *projection) mat.Matrix {
	if v.basis == nil {
		return e.placed
	}
	e.projected.Resize(e.placed.Rows, v.width)
	v.basis.Affine(e.projected, e.placed, nil, asm.Linear)
	return e.projected
}

// drift bounds the error in the ith row of y.
func (e *encoder) drift(v *projection, i int) float32 {
	return roundUp(v.drift * math.Sqrt(float64(e.squares[i])))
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
