package dataset

import (
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/mat"
)

// An arraySource is the rows of an NPY or IDX array.
type arraySource struct {
	elements *array.Elements
	raw      []byte    // the current row
	values   []float64 // the same, if only some of its columns are wanted
	notes    []string
}

// arrayTable takes the first dimension as the rows, and flattens the others.
func arrayTable(r *array.Reader, err error) (*table, error) {
	if err != nil {
		return nil, err
	}
	dims := r.Shape()
	if r.Len() == 0 {
		return nil, fmt.Errorf("%w: the array has shape %v", ErrEmpty, dims)
	}
	if len(dims) == 0 {
		dims = []int{1}
	}
	width := r.Len() / dims[0]
	if width > MaxColumns {
		return nil, fmt.Errorf("%w: a row has %d values, and the limit is %d", ErrLimit, width, MaxColumns)
	}
	e := array.ElementsOf(r)
	if !e.Verified() {
		if err := e.Prefetch(width); err != nil {
			return nil, err
		}
	}
	s := &arraySource{elements: e, raw: make([]byte, width*e.Type.Size())}
	shape, note := imageShape(dims[1:])
	if note != "" {
		s.notes = []string{note}
	}
	return &table{source: s, width: width, rows: dims[0], verified: e.Verified(), exact: e.Type.FitsFloat32(), shape: shape}, nil
}

func (s *arraySource) Next() error {
	_, err := s.elements.ReadBytes(s.raw)
	return err
}

func (s *arraySource) Ready() bool          { return s.elements.Len() > 0 }
func (s *arraySource) Notes() []string      { return s.notes }
func (s *arraySource) place(row int) string { return fmt.Sprint("row ", row) }

func (s *arraySource) Text(column int) string {
	return array.Format(s.raw[column*s.elements.Type.Size():], s.elements.Type)
}

func (s *arraySource) numbers(dst []float64, columns []int) (int, error) {
	width := len(s.raw) / s.elements.Type.Size()
	if len(columns) == width { // without names, they cannot be in another order
		array.Decode(dst, s.raw, s.elements.Type)
		return 0, nil
	}
	s.values = slices.Grow(s.values[:0], width)[:width]
	array.Decode(s.values, s.raw, s.elements.Type)
	selectValues(dst, s.values, columns)
	return 0, nil
}

func (s *arraySource) readBlock(dst mat.Matrix, workers int) (rows int, finite bool, err error) {
	workers = min(workers, dst.Rows, len(dst.Data)/max(valuesPerWorker, s.elements.LeastSplit()))
	if workers < 2 || !s.elements.Verified() {
		return elementRows(s.elements).readBlock(dst)
	}
	return readParts(dst, workers, func(rows int) rowReader { return elementRows(s.elements.Split(rows * dst.Cols)) })
}

func elementRows(e *array.Elements) rowReader {
	return func(dst []float32) (int, error) { return array.Read(e, dst) }
}
