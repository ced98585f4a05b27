package main

import (
	"io"
	"strconv"

	"github.com/pangolin-ml/pangolin/internal/atomicfile"
	"github.com/pangolin-ml/pangolin/io/csv"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/plot"
)

// An output is a place for results, and their layout.
type output struct {
	path    string // "" or "-" for standard output
	columns []string
	images  plot.Features // has no shape unless the rows are images
	group   int           // unless 0, each row of the input has this many tangents
}

// A sink takes results a batch at a time.
type sink interface {
	write(*dataset.Data) error
	close() error
}

func (o output) isStdout() bool { return o.path == "" || o.path == "-" }

// write stores the batches that produce passes on. A file appears only when
// it is complete.
func (o output) write(c *console, produce func(write func(*dataset.Data) error) error) error {
	var open func(io.Writer) sink
	switch ext := extension(o.path); {
	case ext == ".csv" || ext == "":
		open = func(w io.Writer) sink { return &csvSink{output: o, w: csv.NewWriter(w)} }
	case ext == ".npy":
		open = func(w io.Writer) sink { return &npySink{output: o, w: w} }
	case ext == ".png" && o.images.Shape != (plot.Shape{}):
		open = func(w io.Writer) sink { return &pngSink{output: o, w: w, console: c} }
	case ext == ".png":
		return usagef("%s: these results are not images; write .csv or .npy, or use \"pangolin plot\"", o.path)
	default:
		return usagef("%s: results can be written as .csv, .npy or, for images, .png", o.path)
	}
	if o.isStdout() && c.stdoutIsTerminal {
		o.columns = printableAll(o.columns)
	}
	return o.create(c, func(w io.Writer) error {
		s := open(w)
		if err := produce(s.write); err != nil {
			return err
		}
		return s.close()
	})
}

func (o output) create(c *console, fill func(io.Writer) error) error {
	if o.isStdout() {
		return fill(c.stdout)
	}
	return atomicfile.Write(o.path, fill)
}

// numbered returns n names that start with prefix.
func numbered(prefix string, n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = prefix + strconv.Itoa(i)
	}
	return list
}

type csvSink struct {
	output
	w    *csv.Writer
	rows int
}

func (s *csvSink) write(batch *dataset.Data) error {
	if s.rows == 0 {
		if s.group > 0 {
			s.w.Text("row", "tangent")
		}
		s.w.Text(s.columns...)
		if err := s.w.EndRow(); err != nil {
			return err
		}
	}
	for i := range batch.X.Rows {
		if s.group > 0 {
			s.w.Int(s.rows/s.group, s.rows%s.group)
		}
		for j, v := range batch.X.Row(i) {
			if batch.Origin != nil && batch.Origin[j] != 0 {
				s.w.Float64(batch.At(i, j))
			} else {
				s.w.Float32(v)
			}
		}
		if err := s.w.EndRow(); err != nil {
			return err
		}
		s.rows++
	}
	return s.w.Flush() // whoever reads a live stream is waiting for these rows
}

func (s *csvSink) close() error { return nil }

// An npySink writes float32, or float64 if the results have an origin.
type npySink struct {
	output
	w     io.Writer
	array sink // made when the first batch shows which type is needed
}

func (s *npySink) write(batch *dataset.Data) (err error) {
	switch {
	case s.array != nil:
	case batch.Origin == nil:
		s.array, err = newArraySink[float32](s.w, s.output)
	default:
		s.array, err = newArraySink[float64](s.w, s.output)
	}
	if err != nil {
		return err
	}
	return s.array.write(batch)
}

func (s *npySink) close() error { return s.array.close() }

type arraySink[T float32 | float64] struct {
	w   *npy.Writer[T]
	row []T
}

func newArraySink[T float32 | float64](w io.Writer, o output) (sink, error) {
	shape := []int{npy.UnknownRows, len(o.columns)}
	switch image := o.images.Shape; {
	case o.group > 0:
		shape = []int{npy.UnknownRows, o.group, len(o.columns)}
	case image.Channels == 1:
		shape = []int{npy.UnknownRows, image.Height, image.Width}
	case image.Channels > 1:
		shape = []int{npy.UnknownRows, image.Height, image.Width, image.Channels}
	}
	array, err := npy.NewWriter[T](w, shape...)
	return arraySink[T]{array, make([]T, len(o.columns))}, err
}

func (s arraySink[T]) write(batch *dataset.Data) error {
	for i := range batch.X.Rows {
		for j := range s.row {
			s.row[j] = T(batch.At(i, j))
		}
		if err := s.w.Write(s.row); err != nil {
			return err
		}
	}
	return nil
}

func (s arraySink[T]) close() error { return s.w.Close() }

// A pngSink draws the first rows as a sheet of images.
type pngSink struct {
	output
	w       io.Writer
	console *console
	values  []float32
	rows    int // all that were offered
}

// capacity returns how many images fit a sheet of about 2,000 pixels a side.
func (s *pngSink) capacity() int {
	across := min(max(2000/max(s.images.Shape.Height, s.images.Shape.Width), 1), 32)
	return across * across
}

func (s *pngSink) write(batch *dataset.Data) error {
	for i := range min(batch.X.Rows, s.capacity()-s.rows) {
		s.values = append(s.values, batch.X.Row(i)...)
	}
	s.rows += batch.X.Rows
	return nil
}

func (s *pngSink) close() error {
	shown := min(s.rows, s.capacity())
	if shown < s.rows {
		s.console.notef("%s shows the first %d of %d rows", s.path, shown, s.rows)
	}
	figure, err := plot.Samples(mat.Of(shown, len(s.columns), s.values), mat.Matrix{}, s.images)
	if err != nil {
		return err
	}
	return plot.WritePNG(s.w, figure)
}
