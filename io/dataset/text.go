package dataset

import (
	"errors"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/io/csv"
)

// A textSource is the rows of a CSV file, but for those that total the others.
type textSource struct {
	*csv.Reader
	columns []int     // those read as numbers
	sums    []float64 // of each of those
	summed  int       // the rows in the sums

	// The last lines that called themselves totals, and were left out or read.
	leftOut, doubted int
}

func textTable(in *input, opts Options) (*table, error) {
	r, err := csv.NewReader(in, opts.CSV)
	if err == nil && in.whole == nil {
		r.ExpectStream()
	}
	if err == nil && opts.Fill != FillNone {
		err = r.ExpectGaps()
	}
	if err != nil {
		return nil, err
	}
	return &table{source: &textSource{Reader: r}, names: r.Names(), width: r.Width()}, nil
}

func (s *textSource) Next() error {
	for {
		if err := s.Reader.Next(); err != nil || !s.IsTotal() {
			return err
		}
		if !s.matchesSums() {
			s.doubted = s.Line()
			return nil
		}
		s.leftOut = s.Line()
	}
}

// matchesSums reports whether the row's numbers are the sums of those above it, but for rounding.
func (s *textSource) matchesSums() bool {
	matches := false
	for j, column := range s.columns {
		v, err := s.Number(column)
		if err != nil || math.IsNaN(v) {
			continue
		}
		if math.Abs(v-s.sums[j]) > 1e-3*math.Abs(v)+1e-9 {
			return false
		}
		matches = matches || v != 0
	}
	return matches && s.summed > 1
}

func (s *textSource) Notes() []string {
	notes := s.Reader.Notes()
	if s.leftOut > 0 {
		notes = append(notes, fmt.Sprintf("left out line %d, which is the total of the rows above", s.leftOut))
	}
	if s.doubted > 0 {
		notes = append(notes, fmt.Sprintf("read line %d as data; if it is a total of the others, remove it", s.doubted))
	}
	return notes
}

func (s *textSource) place(int) string { return fmt.Sprintf("line %d", s.Line()) }

func (s *textSource) numbers(dst []float64, columns []int) (int, error) {
	if s.sums == nil {
		s.columns, s.sums = columns, make([]float64, len(columns))
	}
	if j, err := s.Numbers(dst, columns); err != nil {
		return j, s.advise(err)
	}
	for j, v := range dst[:len(s.sums)] {
		if !math.IsNaN(v) {
			s.sums[j] += v
		}
	}
	s.summed++
	return 0, nil
}

// advise adds the likely remedy to the error for a cell of text.
func (s *textSource) advise(err error) error {
	if !errors.Is(err, ErrText) {
		return err
	}
	for j := range s.Width() {
		if v, bad := s.Number(j); bad == nil && !math.IsNaN(v) {
			return fmt.Errorf("%w; correct it, or give the column to the drop or label option", err)
		}
	}
	return fmt.Errorf("%w, and the line has none; remove it, or set the skip option if the table starts later, or the units option if it gives units", err)
}
