package atlas

// Cyclic Jacobi (Golub and Van Loan, section 8.5) takes the same steps whatever the matrix, so it can
// work on one in each lane. That is several times the arithmetic of QL, and far quicker while they are small.

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// A jacobi diagonalises BatchRows symmetric matrices A, whose traces are at most 1, as PAPᵀ.
type jacobi struct {
	side int
	// Column l of entries is lane l's A and P, side by side and row by row.
	entries mat.Matrix
	// off is the sum of the squares above each diagonal.
	off [BatchRows]float32
}

const settledOff, mostSweeps = 0x1p-44, 10

// reset makes every A zero, and every P the identity.
func (j *jacobi) reset(side int) {
	j.side = side
	j.entries.Resize(2*side*side, BatchRows)
	clear(j.entries.Data)
	for p := range side {
		for lane := range BatchRows {
			j.at(p, side+p)[lane] = 1
		}
	}
}

// at returns an entry of [A P], in every lane.
func (j *jacobi) at(row, col int) []float32 {
	return j.entries.Data[(2*j.side*row+col)*BatchRows:][:BatchRows]
}

// line views some entries from one on, a step apart.
func (j *jacobi) line(row, col, count, step int) asm.Block {
	return asm.Block{Rows: count, Cols: BatchRows, Stride: step * BatchRows, Data: j.entries.Data[(2*j.side*row+col)*BatchRows:]}
}

func (j *jacobi) diagonalise() {
	var cos, sin [BatchRows]float32
	n := j.side
	for sweep, worst := 0, float32(math.Inf(1)); sweep < mostSweeps && worst > settledOff; sweep++ {
		for p := range n {
			for q := p + 1; q < n; q++ {
				asm.JacobiAngles(asm.Row(cos[:]), asm.Row(sin[:]), asm.Row(j.at(p, p)), asm.Row(j.at(q, q)), asm.Row(j.at(p, q)))
				asm.TurnColumns(j.line(0, p, n, 2*n), j.line(0, q, n, 2*n), cos[:], sin[:])
				asm.TurnColumns(j.line(p, 0, 2*n, 1), j.line(q, 0, 2*n, 1), cos[:], sin[:])
			}
		}
		clear(j.off[:])
		for p := range n - 1 {
			asm.AddColumnSquares(j.off[:], j.line(p, p+1, n-p-1, 1))
		}
		worst = slices.Max(j.off[:])
	}
}

func (j *jacobi) settled(lane int) bool { return j.off[lane] <= settledOff }
