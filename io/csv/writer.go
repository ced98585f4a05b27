package csv

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/pangolin-ml/pangolin/mat"
)

// A Writer writes a comma-separated table, a cell at a time. Numbers have the
// fewest digits that read back exactly. Errors surface in EndRow and Flush.
type Writer struct {
	dst   *bufio.Writer
	row   []byte
	cells int
}

// NewWriter returns a Writer that buffers its output until Flush.
func NewWriter(dst io.Writer) *Writer { return &Writer{dst: bufio.NewWriterSize(dst, 64<<10)} }

func (w *Writer) startCell() {
	if w.cells++; w.cells > 1 {
		w.row = append(w.row, ',')
	}
}

// Text adds a cell for each string. One that a spreadsheet would run as a
// formula gets a leading apostrophe, which a [Reader] takes off again.
func (w *Writer) Text(texts ...string) {
	for _, s := range texts {
		w.startCell()
		if needsGuard(s) {
			s = "'" + s
		}
		if s == "" || strings.ContainsAny(s, "\t;,|\"\r\n#") {
			s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
		}
		w.row = append(w.row, s...)
	}
}

// Float32 adds a cell for each value.
func (w *Writer) Float32(values ...float32) {
	for _, v := range values {
		w.float(float64(v), 32)
	}
}

// Float64 adds a cell for each value.
func (w *Writer) Float64(values ...float64) {
	for _, v := range values {
		w.float(v, 64)
	}
}

func (w *Writer) float(v float64, bits int) {
	w.startCell()
	format := byte('f')
	if size := math.Abs(v); size != 0 && size < 1e-4 || size >= 1e16 {
		format = 'e'
	}
	w.row = strconv.AppendFloat(w.row, v, format, -1, bits)
}

// Int adds a cell for each value.
func (w *Writer) Int(values ...int) {
	for _, v := range values {
		w.startCell()
		w.row = strconv.AppendInt(w.row, int64(v), 10)
	}
}

// EndRow ends the current row.
func (w *Writer) EndRow() error {
	w.row = append(w.row, '\n')
	_, err := w.dst.Write(w.row)
	w.row, w.cells = w.row[:0], 0
	return err
}

// Matrix writes each row of m as a row of the table.
func (w *Writer) Matrix(m mat.Matrix) error {
	for i := range m.Rows {
		w.Float32(m.Row(i)...)
		if err := w.EndRow(); err != nil {
			return err
		}
	}
	return nil
}

// Flush sends the rows that have been ended to the destination.
func (w *Writer) Flush() error { return w.dst.Flush() }

// Write writes m as a table, under a header of names unless they are nil.
func Write(dst io.Writer, names []string, m mat.Matrix) error {
	w := NewWriter(dst)
	if names != nil {
		w.Text(names...)
		if err := w.EndRow(); err != nil {
			return err
		}
	}
	if err := w.Matrix(m); err != nil {
		return err
	}
	return w.Flush()
}
