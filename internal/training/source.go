package training

import "github.com/pangolin-ml/pangolin/mat"

// A Source hands out training rows in any order, so that they can be scaled on
// the way, or kept in another form. Only the goroutine that called FitSource calls it.
type Source interface {
	Dims() (rows, cols int)
	// Gather copies row rows[i] to row i of dst.
	Gather(dst mat.Matrix, rows []int)
}

// A MatrixSource is a Source of rows in memory.
type MatrixSource mat.Matrix

func (m MatrixSource) Dims() (rows, cols int) { return m.Rows, m.Cols }

func (m MatrixSource) Gather(dst mat.Matrix, rows []int) {
	mat.Gather(dst.Slice(0, len(rows)), mat.Matrix(m), rows)
}

// Gather returns a copy of at most limit of the given rows.
func Gather(src Source, rows []int, limit int) mat.Matrix {
	_, cols := src.Dims()
	x := mat.New(min(len(rows), limit), cols)
	src.Gather(x, rows[:x.Rows])
	return x
}

// DimensionSample returns enough of the given rows to estimate their manifold's dimension from.
func DimensionSample(src Source, rows []int) mat.Matrix {
	const mostRows, mostValues = 10000, 1 << 23
	_, cols := src.Dims()
	return Gather(src, rows, min(mostRows, 1+mostValues/cols))
}
