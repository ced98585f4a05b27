package dataset

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Reader delivers a file in batches, in constant memory. The exceptions are
// an array in Fortran order, an archive's labels, and an archive from a pipe,
// each of which is held whole.
type Reader struct {
	in       *input
	table    *table
	selected *selection
	opts     Options
	filler   filler
	plain    *arraySource // the table's source, if its rows need no selection and no origin
	common   Data         // what all batches share
	values   []float64    // the current row
	rounded  []bool       // by column: whole numbers have been rounded
	rows     int          // read so far
	noted    []string     // notes already delivered
	err      error        // what ended the reading
}

// NewReader reads src as far as its first row.
func NewReader(src io.Reader, opts Options) (*Reader, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	in, err := newInput(src)
	if err != nil {
		return nil, err
	}
	t, err := openTable(in, opts)
	if err != nil {
		return nil, err
	}
	return newReader(in, t, opts)
}

// NewFolderReader reads the PNG and JPEG files in a folder and those below it,
// in order of name, as rows of values from 0 to 255. If all are in subfolders,
// the names of those are their labels. They must be of one size, unless
// opts.Shape gives one to convert them to.
func NewFolderReader(folder fs.FS, opts Options) (*Reader, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	t, err := folderTable(folder, opts)
	if err != nil {
		return nil, err
	}
	return newReader(new(input), t, opts)
}

func (o Options) check() error {
	if o.Width < 0 || o.MaxValues < 0 || o.Workers < 0 || o.Fill > FillZero {
		return fmt.Errorf("%w: Width %d, MaxValues %d, Workers %d, Fill %d", ErrOption, o.Width, o.MaxValues, o.Workers, o.Fill)
	}
	return nil
}

func newReader(in *input, t *table, opts Options) (*Reader, error) {
	opts.MaxValues = cmp.Or(opts.MaxValues, DefaultMaxValues)
	if t.width == 0 {
		return nil, fmt.Errorf("%w: the file is empty", ErrEmpty)
	}
	s, err := selectColumns(t, opts)
	if err != nil {
		return nil, err
	}
	r := &Reader{in: in, table: t, selected: s, opts: opts, filler: filler{method: opts.Fill}, values: make([]float64, len(s.columns))}
	if a, ok := t.source.(*arraySource); ok && a.narrow != nil && r.Width() == t.width && !needsOrigin(opts.Origin) {
		r.plain = a
	}
	r.rounded = make([]bool, r.Width())
	r.common = Data{Columns: s.keptNames(), LabelColumn: t.labelName, Shape: opts.Shape}
	if s.label >= 0 {
		r.common.LabelColumn = s.ref(s.label)
	}
	for _, column := range s.carried {
		r.common.CarriedColumns = append(r.common.CarriedColumns, s.ref(column))
	}
	if !opts.Shape.IsZero() {
		r.common.Shape.Channels = cmp.Or(opts.Shape.Channels, 1)
	} else if r.Width() == t.width {
		r.common.Shape = t.shape
	}
	if err := r.checkWidth(); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Reader) checkWidth() error {
	width, shape := r.Width(), r.common.Shape
	size, _ := array.Count([]int{shape.Height, shape.Width, shape.Channels}, MaxColumns)
	switch want := cmp.Or(r.opts.Width, len(r.opts.Keep), len(r.opts.Origin), width); {
	case width == 0:
		return fmt.Errorf("%w: every column is left out", ErrEmpty)
	case width > want:
		return fmt.Errorf("%w: the data has %d columns, and %d are needed; leave the others out with the drop option", ErrShape, width, want)
	case width < want:
		return fmt.Errorf("%w: the data has %d columns, and %d are needed", ErrShape, width, want)
	case !shape.IsZero() && size != width:
		return fmt.Errorf("%w: %d columns do not make an image of %v", ErrShape, width, shape)
	case r.opts.Origin != nil && (len(r.opts.Origin) != width || slices.ContainsFunc(r.opts.Origin, overflows)):
		return fmt.Errorf("%w: Origin must hold %d finite values", ErrOption, width)
	}
	return nil
}

// Width returns the number of columns in each batch.
func (r *Reader) Width() int { return len(r.values) }

// Columns returns their names, or nil if the file has none.
func (r *Reader) Columns() []string { return r.common.Columns }

// CarriedColumns returns the names of the columns in Options.Carry, as the file spells them.
func (r *Reader) CarriedColumns() []string { return r.common.CarriedColumns }

// Shape returns the rows' shape, which is zero unless they are images.
func (r *Reader) Shape() Shape { return r.common.Shape }

// Rows returns the number of rows that an array's header promises, or 0 for text.
func (r *Reader) Rows() int { return r.table.rows }

// Next returns a batch of between 1 and n rows, or io.EOF after the last.
// From a live stream of text it returns the rows that have arrived, instead
// of waiting for n. The sound rows above a fault come before its error.
//
// Each batch has its own storage and, unless Options.Origin is set, its own Origin.
func (r *Reader) Next(n int) (*Data, error) {
	if n < 1 {
		return nil, fmt.Errorf("%w: a batch of %d rows", ErrOption, n)
	}
	if r.err == nil {
		var d *Data
		if d, r.err = r.load(n, r.in.whole == nil); d != nil {
			return d, nil
		}
	}
	return nil, r.err
}

// All returns all the rows that are left, or an error and none.
func (r *Reader) All() (*Data, error) {
	if r.err != nil {
		return nil, r.err
	}
	var d *Data
	if d, r.err = r.load(math.MaxInt, false); d == nil || r.err != io.EOF {
		return nil, r.err
	}
	return d, nil
}

// load reads up to n rows and returns them, or nil if there are none, together
// with any error that stopped it. If live, it does not wait for a second row.
func (r *Reader) load(n int, live bool) (*Data, error) {
	if rows := min(n, r.table.rows-r.rows); rows > r.opts.MaxValues/r.Width() {
		return nil, r.errTooMany()
	}
	d := r.common
	d.X = mat.Of(0, r.Width(), nil)
	narrow := newNarrower(r.Width(), r.opts.Origin)
	if r.plain != nil {
		narrow = newNarrower(r.Width(), make([]float64, r.Width()))
	}
	var err error
	for err == nil && d.X.Rows < n && (!live || d.X.Rows == 0 || r.table.Ready()) {
		err = r.appendRow(&d, narrow, n)
	}
	if r.rows == 0 && err == io.EOF {
		err = fmt.Errorf("%w: the table has no rows below its header", ErrEmpty)
	}
	if d.X.Rows == 0 {
		return nil, err
	}
	d.Origin = narrow.finish(d.X)
	if j, ok := r.filler.fill(&d); !ok {
		if err == nil || err == io.EOF {
			err = fmt.Errorf("%s: %w, and no others to fill it from; leave the column out with the drop option", r.selected.describe(r.selected.columns[j]), ErrGap)
		}
		return nil, err
	}
	notes := slices.Concat(r.table.Notes(), r.selected.notes, r.filler.notes(), r.roundingNotes(&d))
	d.Notes = slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return slices.Contains(r.noted, note) })
	r.noted = notes
	return &d, err
}

// roundingNotes names the columns, such as times in milliseconds, that have
// strayed so far from their origin that whole numbers no longer stay apart.
func (r *Reader) roundingNotes(d *Data) []string {
	for j, origin := range d.Origin {
		for i := 0; i < d.X.Rows && math.Abs(origin) >= wholeLimit && !r.rounded[j]; i++ {
			r.rounded[j] = math.Abs(float64(d.X.At(i, j))) > wholeLimit
		}
	}
	var notes []string
	for j, rounded := range r.rounded {
		if rounded {
			notes = append(notes, fmt.Sprintf("%s spans more than %d, so its values are rounded, by up to 1/%[2]d of that span; if it is a time or an id, leave it out with the drop option",
				r.selected.describe(r.selected.columns[j]), wholeLimit))
		}
	}
	return notes
}

// appendRow adds the next row to d, which will hold at most n.
func (r *Reader) appendRow(d *Data, narrow *narrower, n int) error {
	if err := r.table.Next(); err != nil {
		return err
	}
	width := r.Width()
	if len(d.X.Data) > r.opts.MaxValues-width {
		return r.errTooMany()
	}
	row, plain := r.plainRow()
	if !plain {
		if j, err := r.readValues(); err != nil {
			return r.errAt(r.selected.columns[j], err)
		}
	}
	if column := r.selected.label; column >= 0 {
		label, err := cleanLabel(r.table.Text(column))
		if err != nil {
			return r.errAt(column, err)
		}
		d.Labels = append(d.Labels, label)
	} else if r.table.labels != nil {
		d.Labels = append(d.Labels, r.table.labels[r.rows])
	}
	if r.selected.carried != nil {
		d.Carried = append(d.Carried, r.carriedCells())
	}
	if r.table.files != nil {
		d.Files = append(d.Files, r.table.files[r.rows])
	}
	r.rows++

	expected := 0
	if len(d.X.Data)+width > cap(d.X.Data) {
		expected = min(r.expectedRows(), n, r.opts.MaxValues/width) * width
	}
	d.X = mat.Of(d.X.Rows+1, width, array.Grow(d.X.Data, width, expected))
	if plain {
		copy(d.X.Row(d.X.Rows-1), row)
	} else {
		narrow.setLastRow(d.X, r.values)
	}
	return nil
}

func (r *Reader) carriedCells() []string {
	cells := make([]string, len(r.selected.carried))
	for k, column := range r.selected.carried {
		cells[k] = r.table.Text(column)
	}
	return cells
}

// plainRow returns the current row if it can be stored just as it is.
func (r *Reader) plainRow() (row []float32, ok bool) {
	if r.plain == nil {
		return nil, false
	}
	return r.plain.narrow, asm.Finite(r.plain.narrow)
}

// readValues reads the current row's numbers. An error comes with the index at fault.
func (r *Reader) readValues() (int, error) {
	if j, err := r.table.numbers(r.values, r.selected.columns); err != nil {
		return j, err
	}
	for j, v := range r.values {
		switch {
		case !overflows(v):
		case !math.IsNaN(v):
			return j, fmt.Errorf("%g is %w for float32", v, ErrRange)
		case r.opts.Fill == FillNone:
			return j, fmt.Errorf("%w; fill gaps with the fill option, or leave the column out with the drop option", ErrGap)
		}
	}
	return 0, nil
}

// overflows reports whether v is NaN, or would round to an infinite float32.
func overflows(v float64) bool { return !(math.Abs(v) < 0x1p128-0x1p103) }

// expectedRows guesses the file's rows, generously because memory that is
// never touched costs nothing, while a second copy doubles the peak.
func (r *Reader) expectedRows() int {
	share := r.in.progress()
	if r.table.rows > 0 || share == 0 {
		return r.table.rows
	}
	return int(min(1.125*float64(r.rows)/share+1, math.MaxInt32))
}

func (r *Reader) errAt(column int, err error) error {
	return fmt.Errorf("%s, %s: %w", r.table.place(), r.selected.describe(column), err)
}

func (r *Reader) errTooMany() error {
	return fmt.Errorf("%w: more than %d values at once; read the data in batches", ErrLimit, r.opts.MaxValues)
}
