package dataset

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/io/idx"
	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/io/npy"
)

// A source steps through the rows of a file in one of the formats.
type source interface {
	// Next advances to the next row, or returns io.EOF.
	Next() error
	// Ready reports whether it is worth calling Next before handing over a batch.
	Ready() bool
	// Text returns a cell of the current row.
	Text(column int) string
	// Notes tells what has been skipped or assumed so far.
	Notes() []string

	// numbers sets dst[j] from columns[j]. An error comes with the j at fault.
	numbers(dst []float64, columns []int) (int, error)
	// place names the current row.
	place() string
}

// A table is a source and what is known of it before its rows are read.
type table struct {
	source
	names []string // nil if the columns have none
	width int
	rows  int // 0 if unknown
	shape Shape

	labels    []string // from another array of an archive, or a folder's subfolders
	labelName string
	files     []string
}

func openTable(in *input, opts Options) (*table, error) {
	switch in.format {
	case formatNPY:
		return arrayTable(npy.NewReader(in))
	case formatIDX:
		return arrayTable(idx.NewReader(in))
	case formatNPZ:
		return archiveTable(in, opts)
	case formatImage:
		return imageTable(in, opts)
	}
	return textTable(in, opts)
}

type arraySource struct {
	r *array.Reader
	// The current row is in narrow if float32 holds every value of its type, and otherwise in wide.
	narrow []float32
	wide   []float64
	index  int
	notes  []string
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
	if err := r.Prefetch(width); err != nil {
		return nil, err
	}
	s := &arraySource{r: r, index: -1}
	if r.FitsFloat32() {
		s.narrow = make([]float32, width)
	} else {
		s.wide = make([]float64, width)
	}
	shape, note := imageShape(dims[1:])
	if note != "" {
		s.notes = []string{note}
	}
	return &table{source: s, width: width, rows: dims[0], shape: shape}, nil
}

func (s *arraySource) Next() (err error) {
	if s.index++; s.narrow != nil {
		_, err = s.r.ReadFloat32s(s.narrow)
	} else {
		_, err = s.r.ReadFloat64s(s.wide)
	}
	return err
}

func (s *arraySource) at(column int) float64 {
	if s.narrow != nil {
		return float64(s.narrow[column])
	}
	return s.wide[column]
}

func (s *arraySource) Ready() bool     { return s.r.Len() > 0 }
func (s *arraySource) Notes() []string { return s.notes }
func (s *arraySource) place() string   { return fmt.Sprintf("row %d", s.index) }

func (s *arraySource) Text(column int) string { return s.r.Format(s.at(column)) }

func (s *arraySource) numbers(dst []float64, columns []int) (int, error) {
	dst = dst[:len(columns)]
	for j, column := range columns {
		dst[j] = s.at(column)
	}
	return 0, nil
}
