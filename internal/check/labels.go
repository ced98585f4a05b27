package check

import "fmt"

// MaxClasses is one more than the greatest label.
const MaxClasses = 1 << 24

// Labels checks that each of some rows, of which there is at least one, has a class number.
func Labels(labels []int, rows int) error { return LabelsBelow(labels, rows, MaxClasses) }

// LabelsBelow is Labels for a classifier that takes fewer classes.
func LabelsBelow(labels []int, rows, classes int) error {
	if rows < 1 || len(labels) != rows {
		return fmt.Errorf("%w: there are %d labels for %d rows, and a classifier needs one for each of at least one row", ErrShape, len(labels), rows)
	}
	for i, label := range labels {
		if label < 0 || label >= classes {
			return fmt.Errorf("%w: row %d has the label %d, and labels run from 0 to %d", ErrValue, i, label, classes-1)
		}
	}
	return nil
}
