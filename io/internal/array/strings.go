package array

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// isList reports whether at most one dimension is longer than 1.
func isList(shape []int) bool {
	isLong := func(length int) bool { return length > 1 }
	return !slices.ContainsFunc(shape[slices.IndexFunc(shape, isLong)+1:], isLong)
}

// CheckList refuses a shape with more than one dimension longer than 1.
func CheckList(shape []int) error {
	if !isList(shape) {
		return fmt.Errorf("%w: want a list with one value a row, not an array of shape %v", fault.ErrFormat, shape)
	}
	return nil
}

// ReadStrings returns the remaining elements of a list as text, whole
// numbers without a decimal point.
func (r *Reader) ReadStrings() ([]string, error) {
	e := r.elements
	if err := CheckList(e.Shape); err != nil {
		return nil, err
	}
	var texts []string
	for chunk, size := make([]byte, 8<<10), e.Type.Size(); ; {
		n, err := e.ReadBytes(chunk)
		if err == io.EOF {
			return texts, nil
		} else if err != nil {
			return nil, err
		}
		for i := range n {
			texts = append(texts, Format(chunk[i*size:], e.Type))
		}
	}
}

// Format returns the shortest text that identifies the little-endian element that src starts with.
func Format(src []byte, t Type) string {
	var v [1]float64
	switch Decode(v[:], src, t); {
	case t == Uint64:
		return strconv.FormatUint(binary.LittleEndian.Uint64(src), 10)
	case t == Int64, t == Ticks && !math.IsNaN(v[0]):
		return strconv.FormatInt(int64(binary.LittleEndian.Uint64(src)), 10)
	case t.FitsFloat32():
		return strconv.FormatFloat(v[0], 'f', -1, 32)
	}
	return strconv.FormatFloat(v[0], 'f', -1, 64)
}
