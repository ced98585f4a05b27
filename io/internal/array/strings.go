package array

import (
	"fmt"
	"io"
	"strconv"

	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// CheckList refuses a shape with more than one dimension longer than 1.
func CheckList(shape []int) error {
	long := 0
	for _, length := range shape {
		if length > 1 {
			long++
		}
	}
	if long > 1 {
		return fmt.Errorf("%w: want a list with one value a row, not an array of shape %v", fault.ErrFormat, shape)
	}
	return nil
}

// ReadStrings returns the remaining elements of a list as text, whole
// numbers without a decimal point.
func (r *Reader) ReadStrings() ([]string, error) {
	if err := CheckList(r.layout.Shape); err != nil {
		return nil, err
	}
	var texts []string
	values := make([]float64, 1024)
	for {
		n, err := r.ReadFloat64s(values)
		if err == io.EOF {
			return texts, nil
		} else if err != nil {
			return nil, err
		}
		for _, v := range values[:n] {
			texts = append(texts, r.Format(v))
		}
	}
}

// Format returns the shortest text that identifies an element that was read as v.
func (r *Reader) Format(v float64) string {
	if r.FitsFloat32() {
		return strconv.FormatFloat(v, 'f', -1, 32)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
