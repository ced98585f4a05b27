package modelfile

import (
	"cmp"
	"fmt"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// MatrixOf is Matrix for one that must have the given shape, be finite and not be empty.
func (f *File) MatrixOf(name string, rows, cols int) (mat.Matrix, error) {
	m, err := f.Matrix(name)
	return m, cmp.Or(err, checkShaped(name, m, rows, cols))
}

// VectorOf is Vector for one that must have the given length, be finite and not be empty.
func (f *File) VectorOf(name string, length int) ([]float32, error) {
	v, err := f.Vector(name)
	return v, cmp.Or(err, checkShaped(name, mat.RowVector(v), 1, length))
}

func checkShaped(name string, m mat.Matrix, rows, cols int) error {
	if m.Rows != rows || m.Cols != cols || rows == 0 || cols == 0 {
		return fmt.Errorf("%w: %s is %d×%d, where its settings need %d×%d", ErrDamaged, name, m.Rows, m.Cols, rows, cols)
	}
	if _, _, found := check.NonFinite(m); found {
		return fmt.Errorf("%w: %s is not finite", ErrDamaged, name)
	}
	return nil
}
