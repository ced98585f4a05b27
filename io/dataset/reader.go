package dataset

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Reader delivers a file in batches, in constant memory. The exceptions are
// an archive's labels, an archive from a pipe, and an array in Fortran order
// that is compressed or piped, each of which is held whole.
type Reader struct {
	in       *input
	table    *table
	selected *selection
	opts     Options
	filler   filler
	blocks   blockSource // the table's source, if it has blocks and no column is set apart
	common   Data        // what all batches share
	values   []float64   // the current row
	rounded  []bool      // by column: whole numbers have been rounded
	rows     int         // read so far
	noted    []string    // notes already delivered
	err      error       // what ended the reading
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
	r := &Reader{in: in, table: t, selected: s, opts: opts, filler: filler{method: opts.Fill, means: opts.Means}, values: make([]float64, len(s.columns))}
	if r.Width() == t.width && s.carried == nil {
		r.blocks, _ = t.source.(blockSource)
	}
	r.rounded = make([]bool, r.Width())
	r.common = Data{Columns: s.keptNames(), LabelColumn: t.labelName, Shape: opts.Shape}
	if s.label >= 0 {
		r.common.LabelColumn = s.ref(s.label)
	}
	for _, c := range s.carried {
		r.common.CarriedColumns = append(r.common.CarriedColumns, c.name)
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
	}
	return cmp.Or(checkPerColumn("Origin", r.opts.Origin, width), checkPerColumn("Means", r.opts.Means, width))
}

func checkPerColumn(option string, values []float64, width int) error {
	if values != nil && (len(values) != width || slices.ContainsFunc(values, overflows)) {
		return fmt.Errorf("%w: %s must hold %d finite values", ErrOption, option, width)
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

// Rows returns the number of rows that the file promises, or 0 if it does not say.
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
	if min(n, r.table.rows-r.rows) > r.maxRows() {
		return nil, r.errTooMany()
	}
	b := &batch{Data: r.common, most: n, narrower: newNarrower(r.Width(), r.opts.Origin, r.table.exact)}
	b.X = mat.Of(0, r.Width(), nil)
	var err error
	for err == nil && b.X.Rows < n && (!live || b.X.Rows == 0 || r.table.Ready()) {
		if rows := r.blockRows(b); rows > 0 {
			err = r.appendBlock(b, rows)
		} else {
			err = r.appendRow(b)
		}
	}
	if r.rows == 0 && err == io.EOF {
		err = fmt.Errorf("%w: the table has no rows below its header", ErrEmpty)
	}
	if b.X.Rows == 0 {
		return nil, err
	}
	d := &b.Data
	d.Origin = b.narrower.finish(d.X)
	if j, ok := r.filler.fill(d); !ok {
		if err == nil || err == io.EOF {
			err = fmt.Errorf("%s: %w, and no others to fill it from%s", r.selected.describe(r.selected.columns[j]), ErrGap,
				r.opts.ifDroppable("; leave the column out with the drop option"))
		}
		return nil, err
	}
	if r.table.labels != nil {
		d.Labels = slices.Clone(r.table.labels[r.rows-d.X.Rows : r.rows])
	}
	if r.table.files != nil {
		d.Files = slices.Clone(r.table.files[r.rows-d.X.Rows : r.rows])
	}
	r.markRounded(d)
	d.Notes = r.Notes()
	return d, err
}

// Notes returns what has been skipped or assumed and is in no batch's Notes. After
// io.EOF, that is whatever lay below the last batch, such as a row of totals.
func (r *Reader) Notes() []string {
	notes := slices.Concat(r.table.Notes(), r.selected.notes, r.filler.notes())
	for j, rounded := range r.rounded {
		if rounded {
			notes = append(notes, fmt.Sprintf("%s spans more than %d, so its values are rounded, by up to 1/%[2]d of that span%s",
				r.selected.describe(r.selected.columns[j]), wholeLimit, r.opts.ifDroppable("; if it is a time or an id, leave it out with the drop option")))
		}
	}
	fresh := slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return slices.Contains(r.noted, note) })
	r.noted = notes
	return fresh
}

// markRounded marks the columns, such as times in milliseconds, that have
// strayed so far from their origin that whole numbers no longer stay apart.
func (r *Reader) markRounded(d *Data) {
	for j, origin := range d.Origin {
		for i := 0; i < d.X.Rows && math.Abs(origin) >= wholeLimit && !r.rounded[j]; i++ {
			r.rounded[j] = math.Abs(float64(d.X.At(i, j))) > wholeLimit
		}
	}
}
