// Package csv reads tables of numbers as people and programs really save
// them, and writes them so that nothing is lost.
//
// A [Reader] works out the separator, the decimal mark and whether there is a
// header, and passes over a byte-order mark, titles, padding and empty rows.
// Where text can be read in two ways, its error names the field of [Dialect]
// that settles it. Text is UTF-8.
//
// To load a table as a matrix, use package dataset.
package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// Limits on one row.
const (
	MaxRowBytes = 32 << 20
	MaxColumns  = 1 << 20
)

var (
	// ErrFormat reports text that is no table, such as rows of unequal width.
	ErrFormat = fault.ErrFormat
	// ErrLimit reports a row past MaxRowBytes or MaxColumns.
	ErrLimit = fault.ErrLimit
	// ErrAmbiguous reports text that can be read in two ways.
	ErrAmbiguous = fault.ErrAmbiguous
	// ErrText reports a cell that should hold a number and does not.
	ErrText = errors.New("not a number")
	// ErrGap reports a first row that turns out to lack its last values.
	ErrGap = fault.ErrGap
	// ErrDialect reports an invalid Dialect.
	ErrDialect = errors.New("invalid CSV dialect")
)

// A Reader steps through the rows of a table, in constant memory.
type Reader struct {
	src       *recordScanner
	pending   []record // read ahead, and not yet delivered
	separator byte
	decimal   byte // 0 until it is known
	names     []string
	width     int
	spare     int // empty cells that end the first row of a table without names
	firstLine int // of the table, with its header

	row record
	cellList

	notes      []string
	assumption string // a note on the decimal mark, while nothing bears it out
	longQuote  string // a note on the first quoted cell that seems to hold rows
	emptyRows  int
}

// NewReader reads src as far as the table's first row of data.
func NewReader(src io.Reader, d Dialect) (*Reader, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	r := &Reader{src: newRecordScanner(src), decimal: d.Decimal}
	for range d.Skip {
		if _, err := r.src.nextLine(); err == io.EOF {
			return r, nil
		} else if err != nil {
			return nil, err
		}
	}
	s, err := runSurvey(r.src, d)
	if err != nil {
		return nil, err
	}
	if len(s.rows) == 0 {
		return r, nil
	}
	if err := r.start(s); err != nil {
		return nil, err
	}
	if s.Header == HeaderNo && d.Header == HeaderAuto && countsColumns(s.cells(s.start, s.Separator)) {
		r.notes = append(r.notes, fmt.Sprintf("read line %d as data; if it numbers the columns, set the header option", r.firstLine))
	}
	return r, nil
}

// start takes up the table that a survey found, and passes its header.
func (r *Reader) start(s *survey) error {
	r.separator, r.pending, r.firstLine = s.Separator, s.rows[s.start:], s.rows[s.start].line
	if s.start > 0 {
		r.notes = append(r.notes, fmt.Sprintf("skipped the text above line %d, where the table starts", r.firstLine))
	}
	first := s.cells(s.start, r.separator)
	if len(first) > MaxColumns {
		return fmt.Errorf("%w: line %d has more than %d cells", ErrLimit, r.firstLine, MaxColumns)
	}
	// Separators at the end of every row do not make a column.
	r.width = max(usedWidth(first), min(len(first), usedWidth(s.cells(len(s.rows)-1, r.separator))))
	r.src.separator, r.src.width = r.separator, r.width
	if s.Header == HeaderNo {
		r.spare = len(first) - r.width
		return nil
	}
	if !isText(r.pending[0].text) {
		return errEncoding(fmt.Sprint("line ", r.firstLine))
	}
	for _, cell := range first[:r.width] {
		r.names = append(r.names, unguard(cell))
	}
	r.pending = r.pending[1:]
	if s.Units {
		if err := r.nextRecord(); err != io.EOF {
			return err
		}
	}
	return nil
}

// Names returns the columns' names, or nil if the table has no header.
func (r *Reader) Names() []string { return r.names }

// Width returns the number of columns.
func (r *Reader) Width() int { return r.width }

// Next advances to the next row, or returns io.EOF.
func (r *Reader) Next() error {
	for empty := 0; ; empty++ {
		if err := r.nextRecord(); err != nil {
			return err
		}
		r.cut(r.row.text, r.separator, r.decimal)
		used := usedWidth(r.cells)
		if used == 0 && len(r.cells) <= MaxColumns {
			continue
		}
		if r.row.line > r.firstLine {
			r.emptyRows += empty + r.row.emptyAbove
		}
		if !fitsWidth(r.cells, r.width) || len(r.cells) > MaxColumns {
			return r.errWidth(used)
		}
		if r.assumption != "" {
			r.confirmDecimal()
		}
		if r.row.more > 0 {
			r.noteLongQuote()
		}
		return nil
	}
}

func (r *Reader) errWidth(used int) error {
	if used > r.width && used <= r.width+r.spare {
		return fmt.Errorf("line %d, column %d: %w, where line %d has one; fill gaps with the fill option", r.firstLine, used-1, ErrGap, r.row.line)
	}
	return fmt.Errorf("%w: line %d has %d cells separated by %q, but line %d has %d; correct it, or set the skip, separator or decimal option",
		ErrFormat, r.row.line, len(r.cells), r.separator, r.firstLine, r.width)
}

// IsTotal reports whether the current row starts as the row of sums below a
// spreadsheet's table does. The word may as well be a label.
func (r *Reader) IsTotal() bool {
	cell := r.cells[0]
	if len(cell) == 0 || cell[0] < 'A' {
		return false
	}
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "sum"}, func(word string) bool {
		return len(cell) == len(word) && bytes.EqualFold(cell, []byte(word))
	})
}

func (r *Reader) nextRecord() error {
	if len(r.pending) == 0 {
		return r.src.next(&r.row)
	}
	r.row, r.pending = r.pending[0], r.pending[1:]
	return nil
}

// Ready reports whether another row has already arrived, so that Next need
// not wait for it.
func (r *Reader) Ready() bool {
	return slices.ContainsFunc(r.pending, func(rec record) bool { return len(trimEmpty(rec.text)) > 0 }) || r.src.ready()
}

// Line returns the line, from 1, on which the current row starts.
func (r *Reader) Line() int { return r.row.line }

// Text returns cell j of the current row.
func (r *Reader) Text(j int) string { return unguard(r.cells[j]) }
