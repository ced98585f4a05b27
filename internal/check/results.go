package check

import (
	"cmp"
	"fmt"

	"github.com/pangolin-ml/pangolin/mat"
)

// Room checks that a destination has one place for each row.
func Room(places, rows int) error {
	if places != rows {
		return fmt.Errorf("%w: the destination has room for %d results, and there are %d rows", ErrShape, places, rows)
	}
	return nil
}

// Probabilities checks a destination for one row's probabilities, which may be nil.
func Probabilities(dst []float32, classes int) error {
	if dst == nil {
		return nil
	}
	return Width("the probabilities", len(dst), classes)
}

// Verdicts checks the destinations for some rows' classes and their probabilities, which may be the zero Matrix.
func Verdicts(dst []int, probabilities mat.Matrix, rows, classes int) error {
	if probabilities.Rows == 0 && probabilities.Cols == 0 {
		return Room(len(dst), rows)
	}
	return cmp.Or(Room(len(dst), rows), Shape("the probabilities", probabilities, rows, classes))
}

// OptionalRow returns row i of a destination that Verdicts has passed, or nil if it is the zero Matrix.
func OptionalRow(probabilities mat.Matrix, i int) []float32 {
	if probabilities.Rows == 0 {
		return nil
	}
	return probabilities.Row(i)
}
