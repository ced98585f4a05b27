package dataset

// This file moves rows from a source into a batch: one by one, or in blocks
// where every column is wanted as it is.

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/pangolin-ml/pangolin/internal/hugepage"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/mat"
)

// A batch is the rows being gathered.
type batch struct {
	Data
	most     int // rows
	narrower *narrower
}

// appendRow adds the next row to b.
func (r *Reader) appendRow(b *batch) error {
	if err := r.table.Next(); err != nil {
		return err
	}
	if len(b.X.Data) > r.opts.MaxValues-r.Width() {
		return r.errTooMany()
	}
	if j, err := r.readValues(); err != nil {
		return r.errAt(r.rows, r.selected.columns[j], err)
	}
	if r.selected.label >= 0 || r.selected.carried != nil {
		if column, err := r.appendTexts(b); err != nil {
			return r.errAt(r.rows, column, err)
		}
	}
	r.grow(b, 1)
	b.narrower.setLastRow(&b.X, r.values)
	r.rows++
	return nil
}

// readValues reads the current row's numbers. An error comes with the index at fault.
func (r *Reader) readValues() (int, error) {
	if j, err := r.table.numbers(r.values, r.selected.columns); err != nil {
		return j, err
	}
	return firstFault(r.values, &r.opts)
}

// appendTexts adds the current row's label and carried cells to b. An error comes with the column at fault.
func (r *Reader) appendTexts(b *batch) (int, error) {
	var cells []string
	for _, c := range r.selected.carried {
		if c.cells != nil {
			cells = append(cells, c.cells[r.rows])
		} else if text := r.table.Text(c.column); utf8.ValidString(text) {
			cells = append(cells, text)
		} else {
			return c.column, errEncoding(text)
		}
	}
	if column := r.selected.label; column >= 0 {
		label, err := cleanLabel(r.table.Text(column))
		if err != nil {
			return column, err
		}
		b.Labels = append(b.Labels, label)
	}
	if cells != nil {
		b.Carried = append(b.Carried, cells)
	}
	return 0, nil
}

// blockRows returns how many rows can be added to b as a block, which may be none.
func (r *Reader) blockRows(b *batch) int {
	if r.blocks == nil || !b.narrower.isIdle() {
		return 0
	}
	rows := min(b.most-b.X.Rows, r.table.rows-r.rows)
	if !r.table.verified {
		return min(rows, max(1, cachedValues/r.Width(), r.rows)) // trust as many as have arrived
	}
	return rows
}

// appendBlock adds the next n rows to b, or those above a fault.
func (r *Reader) appendBlock(b *batch, n int) error {
	first := b.X.Rows
	r.grow(b, n)
	block := b.X.Slice(first, first+n)
	n, finite, err := r.blocks.readBlock(block, par.Workers(r.opts.Workers))
	for i := 0; i < n && !finite; i++ {
		if j, fault := firstFault(block.Row(i), &r.opts); fault != nil {
			n, err = i, r.errAt(r.rows+i, j, fault)
		}
	}
	b.X = mat.Of(first+n, r.Width(), b.X.Data[:(first+n)*r.Width()])
	r.rows += n
	return err
}

// firstFault finds a value that float32 cannot hold, or a gap that will not be filled.
func firstFault[F float32 | float64](row []F, opts *Options) (int, error) {
	for j, v := range row {
		switch {
		case !overflows(float64(v)):
		case !math.IsNaN(float64(v)):
			return j, fmt.Errorf("%w: infinite, or too large for float32; correct it%s", ErrRange, opts.ifDroppable(orDrop))
		case opts.Fill == FillNone:
			return j, fmt.Errorf("%w; fill gaps with the fill option%s", ErrGap, opts.ifDroppable(orDrop))
		}
	}
	return 0, nil
}

const orDrop = ", or leave the column out with the drop option"

// ifDroppable returns the advice unless the caller, such as a model, needs every column that is read.
func (o *Options) ifDroppable(advice string) string {
	if len(o.Keep) > 0 || o.Width > 0 {
		return ""
	}
	return advice
}

// overflows reports whether v is NaN, or would round to an infinite float32.
func overflows(v float64) bool { return !(math.Abs(v) < 0x1p128-0x1p103) }

// grow lengthens b by n rows.
func (r *Reader) grow(b *batch, n int) {
	x, more := &b.X, n*r.Width()
	if len(x.Data)+more <= cap(x.Data) {
		x.Data = x.Data[:len(x.Data)+more]
	} else if expected := min(x.Rows+r.rowsLeft(), b.most, r.maxRows()) * r.Width(); r.table.verified && x.Rows == 0 {
		x.Data = hugepage.Make[float32](more, max(more, expected))
	} else {
		x.Data = array.Grow(x.Data, more, expected)
	}
	x.Rows += n
}

// rowsLeft guesses the rows to come, generously because memory that is never
// touched costs nothing, while a second copy doubles the peak.
func (r *Reader) rowsLeft() int {
	share := r.in.progress()
	if r.table.rows > 0 || share == 0 {
		return max(r.table.rows-r.rows, 0)
	}
	return int(min((1.125/share-1)*float64(r.rows+1)+1, math.MaxInt32/2))
}

// maxRows returns the most rows that may be held at once.
func (r *Reader) maxRows() int { return r.opts.MaxValues / r.Width() }

func (r *Reader) errAt(row, column int, err error) error {
	return fmt.Errorf("%s, %s: %w", r.table.place(row), r.selected.describe(column), err)
}

func (r *Reader) errTooMany() error {
	return fmt.Errorf("%w: more than %d values at once; read the data in batches", ErrLimit, r.opts.MaxValues)
}
