package mat

// A = RᵀR, row by row: Rᵢ = (Aᵢ − Σ RₖᵢRₖ)/Rᵢᵢ, over k < i. The rows above the current
// block enter as one product (Golub and Van Loan, Matrix Computations, §4.2).

import (
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
)

// Cholesky returns the upper triangular r with rᵀ·r = a. It reads only the upper
// triangle of a, and fails with ErrNotPositive or ErrNotFinite.
func Cholesky(a Matrix) (r Matrix, err error) {
	r = New(a.Rows, a.Cols)
	if err := new(Factoriser).Cholesky(r, a); err != nil {
		return Matrix{}, err
	}
	return r, nil
}

// Cholesky factors a into r, as the function Cholesky does. The two may be the same matrix.
func (f *Factoriser) Cholesky(r, a Matrix) error {
	n := a.Rows
	checkShape("a", a, n, n)
	Copy(r, a)
	weights := grow(&f.dots, blockRows)
	for lo := 0; lo < n; lo += blockRows {
		rows := min(blockRows, n-lo)
		if lo > 0 {
			f.subtractProduct(r.View(lo, lo, rows, n-lo), factor{r.View(0, lo, lo, rows), true}, factor{r.View(0, lo, lo, n-lo), false})
		}
		for i := lo; i < lo+rows; i++ {
			above, row := r.View(lo, i, i-lo, n-i), r.Row(i)
			for k := range above.Rows {
				weights[k] = above.At(k, 0)
			}
			asm.SubtractRows(row[i:], above.Block(), weights[:above.Rows])
			// A bad value anywhere in a column reaches that column's pivot.
			if pivot := float64(row[i]); math.IsNaN(pivot) || math.IsInf(pivot, 0) {
				return fmt.Errorf("%w: pivot %d is %v", ErrNotFinite, i, pivot)
			} else if pivot <= 0 {
				return fmt.Errorf("%w: pivot %d is %.3g", ErrNotPositive, i, pivot)
			}
			clear(row[:i])
			scale(row[i:], inverseRoot(row[i]))
		}
	}
	return nil
}

// SolveCholesky replaces each row b of x by the solution of A·x = b, given A's Cholesky factor r.
func (f *Factoriser) SolveCholesky(x, r Matrix) {
	f.SolveUpperT(x, r)
	f.SolveUpper(x, r)
}

// SolveUpperT replaces each row b of x by the solution of rᵀ·x = b, for an upper
// triangular r. With the Cholesky factor of their covariance, that whitens the rows.
func (f *Factoriser) SolveUpperT(x, r Matrix) {
	n := x.Cols
	checkShape("r", r, n, n)
	solved := grow(&f.dots, x.Rows)
	for lo := 0; lo < n; lo += blockRows {
		hi := min(lo+blockRows, n)
		if lo > 0 {
			f.subtractProduct(x.columns(lo, hi), factor{x.columns(0, lo), false}, factor{r.View(0, lo, lo, hi-lo), false})
		}
		for j := lo; j < hi; j++ {
			row := r.Row(j)
			for i := range solved {
				solved[i] = x.At(i, j) / row[j]
				x.Set(i, j, solved[i])
			}
			asm.SubtractOuter(x.columns(j+1, hi).Block(), solved, row[j+1:hi])
		}
	}
}

// SolveUpper replaces each row b of x by the solution of r·x = b, for an upper triangular r.
func (f *Factoriser) SolveUpper(x, r Matrix) {
	n := x.Cols
	checkShape("r", r, n, n)
	for hi := n; hi > 0; hi -= blockRows {
		lo := max(0, hi-blockRows)
		if hi < n {
			f.subtractProduct(x.columns(lo, hi), factor{x.columns(hi, n), false}, factor{r.View(lo, hi, hi-lo, n-hi), true})
		}
		for j := hi - 1; j >= lo; j-- {
			row := r.Row(j)
			for i, known := range f.rowDots(x.columns(j+1, hi), row[j+1:hi]) {
				x.Set(i, j, (x.At(i, j)-known)/row[j])
			}
		}
	}
}

// columns views the columns from lo up to, but not including, hi.
func (m Matrix) columns(lo, hi int) Matrix { return m.View(0, lo, m.Rows, hi-lo) }
