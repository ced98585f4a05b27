package ae

import "github.com/pangolin-ml/pangolin/mat"

// A Source hands out training rows in any order, so that they can be scaled on
// the way, or kept in another form. Only the goroutine that called FitSource calls it.
type Source interface {
	Dims() (rows, cols int)
	// Gather copies row rows[i] to row i of dst.
	Gather(dst mat.Matrix, rows []int)
}

type matrixSource mat.Matrix

func (m matrixSource) Dims() (rows, cols int) { return m.Rows, m.Cols }

func (m matrixSource) Gather(dst mat.Matrix, rows []int) {
	for i, row := range rows {
		copy(dst.Row(i), mat.Matrix(m).Row(row))
	}
}

// gather returns a copy of at most limit of the given rows.
func gather(src Source, rows []int, limit int) mat.Matrix {
	_, cols := src.Dims()
	x := mat.New(min(len(rows), limit), cols)
	src.Gather(x, rows[:x.Rows])
	return x
}
