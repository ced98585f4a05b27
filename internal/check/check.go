// Package check holds the errors and input checks that all models share. Each
// public package exports the errors under its own name, so errors.Is works with any.
package check

import (
	"errors"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// The kinds of failure.
var (
	ErrConfig   = errors.New("invalid setting")
	ErrShape    = errors.New("wrong shape")
	ErrValue    = errors.New("invalid value")
	ErrDiverged = errors.New("training diverged")
)

// BadConfig reports a setting that cannot be used.
func BadConfig(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrConfig, fmt.Sprintf(format, args...))
}

// Diverged reports the symptom of training that ran away at the given rate.
func Diverged(symptom string, steps int, rate float64) error {
	return fmt.Errorf("%w: %s after %d steps; try a rate below %.3g", ErrDiverged, symptom, steps, rate)
}

// Width checks that the named operand has as many columns as the model needs.
func Width(name string, got, want int) error {
	if got != want {
		return fmt.Errorf("%w: %s has %d columns, and the model needs %d", ErrShape, name, got, want)
	}
	return nil
}

// Shape checks that the named matrix is rows×cols, and that its data holds it.
func Shape(name string, m mat.Matrix, rows, cols int) error {
	if err := Width(name, m.Cols, cols); err != nil {
		return err
	}
	if m.Rows != rows {
		return fmt.Errorf("%w: %s has %d rows, and needs %d", ErrShape, name, m.Rows, rows)
	}
	if rows < 0 || cols < 0 || rows > 0 && cols > 0 && (m.Stride < cols || len(m.Data) < cols || (len(m.Data)-cols)/m.Stride < rows-1) {
		return fmt.Errorf("%w: %s is %d×%d with stride %d, but holds %d values", ErrShape, name, rows, cols, m.Stride, len(m.Data))
	}
	return nil
}

// Finite returns an error that names the first NaN or infinity in x.
func Finite(x mat.Matrix) error { return FiniteFrom(x, 0) }

// FiniteFrom is Finite for a part of the data that starts at the given row.
func FiniteFrom(x mat.Matrix, firstRow int) error {
	if i, j, found := NonFinite(x); found {
		return BadValue(firstRow+i, j, x.At(i, j))
	}
	return nil
}

// BadValue reports a value that is not finite.
func BadValue(row, column int, v float32) error {
	return fmt.Errorf("%w: row %d, column %d is %v", ErrValue, row, column, v)
}

// NonFinite finds the first NaN or infinity in x.
func NonFinite(x mat.Matrix) (row, column int, found bool) {
	if x.Stride == x.Cols && asm.Finite(x.Data[:x.Rows*x.Cols]) {
		return 0, 0, false
	}
	var marks [32]float32
	for lo := 0; lo < x.Rows; lo += len(marks) {
		n := min(len(marks), x.Rows-lo)
		asm.MarkNonFinite(marks[:n], x.Slice(lo, lo+n).Block())
		for i, mark := range marks[:n] {
			if mark == 0 {
				continue
			}
			for j, v := range x.Row(lo + i) {
				if !(math.Abs(float64(v)) <= math.MaxFloat32) {
					return lo + i, j, true
				}
			}
		}
	}
	return 0, 0, false
}
