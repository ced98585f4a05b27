package mat

// Classical Gram–Schmidt: v ← v − Qᵀ(Qv), repeated while a pass takes more than
// half of ‖v‖² (Daniel, Gragg, Kaufman and Stewart 1976). Many rows go in blocks,
// each projected and orthonormalised twice (Barlow and Smoktunowicz 2013).

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
)

// A row is dependent if projection leaves it less than this share of its squared length.
const dependentShare = 0x1p-40

// QR factors a as q·r. With k the lesser of a's sides, q has k orthonormal columns,
// whatever a's rank, and r has k rows and is upper triangular.
func QR(a Matrix) (q, r Matrix) {
	k := min(a.Rows, a.Cols)
	q, r, qt := New(a.Rows, k), New(k, a.Cols), New(k, a.Rows)
	new(Factoriser).QR(qt, r, a)
	Transpose(q, qt)
	return q, r
}

// QR factors a as qtᵀ·r, as the function QR does.
func (f *Factoriser) QR(qt, r, a Matrix) {
	k := min(a.Rows, a.Cols)
	checkShape("qt", qt, k, a.Rows)
	Transpose(qt, a.View(0, 0, a.Rows, k))
	f.Complete(qt, 0)
	f.Mul(r, qt, a)
	for i := range k {
		clear(r.Row(i)[:i])
	}
}

// Orthonormalise makes each row of a, from row done on, a unit vector orthogonal to
// those above it. The first done rows must be orthonormal or zero already. A row that
// lies in the span of those above it, to about a millionth of its length, becomes
// zero. The result is the number of rows from done on that did not.
func (f *Factoriser) Orthonormalise(a Matrix, done int) (rank int) {
	if a.Rows-done <= blockRows {
		for i := done; i < a.Rows; i++ {
			if f.orthonormaliseLast(a.Slice(0, i+1), relative) {
				rank++
			}
		}
		return rank
	}
	for lo := done; lo < a.Rows; lo += blockRows {
		rank += f.orthonormaliseBlock(a.Slice(lo, min(lo+blockRows, a.Rows)), a.Slice(0, lo))
	}
	return rank
}

// Complete is Orthonormalise, except that a dependent row becomes a unit vector
// orthogonal to all the others, in a direction that looks random but is always the
// same. The matrix must have no more rows than columns.
func (f *Factoriser) Complete(a Matrix, done int) {
	checkCount(a.Rows, a)
	v := grow(&f.vector, a.Cols)
	missing := a.Rows - done - f.Orthonormalise(a, done)
	for i := done; i < a.Rows && missing > 0; i++ {
		if dot(a.Row(i), a.Row(i)) != 0 {
			continue
		}
		missing--
		for key, length := [1]uint32{uint32(i)}, float32(0); length == 0; key[0] += uint32(a.Rows) {
			clear(v)
			asm.AddGaussian(asm.Row(v), asm.Row(v), key[:], 1)
			for range 2 {
				asm.SubtractRows(v, a.Block(), f.rowDots(a, v))
			}
			copy(a.Row(i), v)
			if length = dot(v, v); length < leastDrawn {
				clear(a.Row(i))
				length = 0
			} else {
				scale(a.Row(i), inverseRoot(length))
			}
		}
	}
}

// A Gaussian draw that projection leaves with a squared length under leastDrawn is drawn again.
const leastDrawn = 0x1p-8

// relative, as the least squared length, stands for dependentShare of the row's own.
const relative = -1

// orthonormaliseLast treats the last row of a. It zeroes the row, and returns
// false, if its squared length falls to least.
func (f *Factoriser) orthonormaliseLast(a Matrix, least float32) bool {
	last := a.Rows - 1
	v, above := a.Row(last), a.Slice(0, last).Block()
	dots := f.rowDots(a, v)
	if least == relative {
		if square := dots[last]; square < leastSafeSquare || square > mostSafeSquare {
			balance(RowVector(v))
			dots = f.rowDots(a, v)
		}
		least = dependentShare * dots[last]
	}
	for ; !(dots[last] <= least); dots = f.rowDots(a, v) {
		var removed float32
		for _, d := range dots[:last] {
			removed += d * d
		}
		asm.SubtractRows(v, above, dots[:last])
		if !(removed > dots[last]/2) {
			scale(v, inverseRoot(dots[last]-removed))
			return true
		}
	}
	clear(v)
	return false
}

func (f *Factoriser) orthonormaliseBlock(block, above Matrix) (rank int) {
	for i := range block.Rows {
		f.orthonormaliseLast(block.Slice(i, i+1), relative)
	}
	f.overlap.Resize(block.Rows, above.Rows)
	// A row that the second pass shortens much was rounding error after the first.
	for _, least := range [...]float32{dependentShare, 1. / 16} {
		f.MulNT(f.overlap, block, above)
		f.subtractProduct(block, factor{f.overlap, false}, factor{above, false})
		rank = 0
		for i := range block.Rows {
			if f.orthonormaliseLast(block.Slice(0, i+1), least) {
				rank++
			}
		}
	}
	return rank
}

func inverseRoot(x float32) float32 { return float32(1 / math.Sqrt(float64(x))) }
