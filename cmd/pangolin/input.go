package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// dataFlags are the flags of every command that reads DATA.
type dataFlags struct {
	options dataset.Options
	labels  string
}

func (f *dataFlags) define(flags *flag.FlagSet) {
	o := &f.options
	flags.StringVar(&o.Label, "label", "", "the `column` that holds labels, by name or number, or their array in an NPZ file")
	flags.StringVar(&f.labels, "labels", "", "a `file` with a label for each row")
	flags.Var((*names)(&o.Drop), "drop", "leave out these `columns`, as A,B")
	flags.Var(&o.Shape, "shape", "rows are images of `HxW[xC]`")
	flags.StringVar(&o.Array, "array", "", "the `name` of the array to read from an NPZ file")
	flags.TextVar(&o.Fill, "fill", o.Fill, "the `value` that replaces a missing one: none, mean, previous or zero")
	charVar(flags, &o.CSV.Separator, "separator", "the `character` between cells, or tab or space (default: detected)")
	charVar(flags, &o.CSV.Decimal, "decimal", "the decimal `mark` (default: detected)")
	flags.TextVar(&o.CSV.Header, "header", o.CSV.Header, "`whether` the first row holds names: auto, yes or no")
	flags.Func("skip", "ignore the first `n` lines", (*count)(&o.CSV.Skip).Set)
	flags.BoolVar(&o.CSV.Units, "units", false, "ignore the row below the header")
}

// load reads the whole of a data file, with its labels.
func (f *dataFlags) load(ctx context.Context, c *console, path string, opts dataset.Options) (*dataset.Data, error) {
	if f.labels != "" && f.options.Label != "" {
		return nil, usagef("give -label or -labels, not both")
	}
	src, err := c.open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	data, err := await(ctx, func() (*dataset.Data, error) { return dataset.Read(src.reader, opts) })
	if err != nil {
		return nil, src.blame(err)
	}
	src.report(c, data)
	if f.labels == "" {
		return data, nil
	}
	if data.Labels, err = await(ctx, func() ([]string, error) { return dataset.OpenLabels(f.labels) }); err != nil {
		return nil, err
	}
	if len(data.Labels) != data.X.Rows {
		return nil, fmt.Errorf("%s has %d labels, and %s has %d rows", f.labels, len(data.Labels), src.name, data.X.Rows)
	}
	return data, nil
}

// stream calls use on each batch of m's columns in a data file. Batches are
// sized for a result of the given number of values a row.
func (f *dataFlags) stream(ctx context.Context, c *console, m *pangolin.Model, path string, resultWidth int, bar *meter, use func(*dataset.Data) error) error {
	src, err := c.open(ctx, path)
	if err != nil {
		return err
	}
	defer src.Close()
	r, err := await(ctx, func() (*dataset.Reader, error) { return dataset.NewReader(src.reader, m.ReadOptions(f.options)) })
	if err != nil {
		return src.blame(err)
	}
	defer bar.clear()
	for done := int64(0); ; {
		batch, err := await(ctx, func() (*dataset.Data, error) { return r.Next(batchRows(m.Width() + resultWidth)) })
		if err == io.EOF {
			return nil
		} else if err != nil {
			return src.blame(err)
		}
		src.report(c, batch)
		if err := use(batch); err != nil {
			if done > 0 && errors.Is(err, pangolin.ErrValue) {
				err = fmt.Errorf("counting from row %d: %w", done, err)
			}
			return err
		}
		done += int64(batch.X.Rows)
		bar.update(progress{rows: done, total: int64(r.Rows())})
	}
}

// batchRows returns how many rows of the given width to hold at once.
func batchRows(width int) int { return min(max(1<<22/width, 1), 4096) }

// A source is an open data file, or standard input.
type source struct {
	name   string
	reader io.Reader
	io.Closer
}

func (c *console) open(ctx context.Context, path string) (source, error) {
	if path == "-" {
		return source{"standard input", c.stdin, io.NopCloser(nil)}, nil
	}
	f, err := await(ctx, func() (*os.File, error) { return os.Open(path) }) // a named pipe waits for its writer
	return source{path, f, f}, err
}

// canReadTwice reports whether path is no stream. One that is not there passes,
// so that opening it can say so.
func canReadTwice(path string) bool {
	info, err := os.Stat(path)
	return path != "-" && (err != nil || info.Mode().IsRegular())
}

func (s source) blame(err error) error { return fmt.Errorf("%s: %w", s.name, err) }

// report passes on what the reader skipped or assumed.
func (s source) report(c *console, data *dataset.Data) {
	for _, note := range data.Notes {
		c.notef("%s: %s", s.name, note)
	}
}

// await returns what read does, or gives up on it when ctx ends. A read from a
// pipe cannot be cancelled, but the process is about to exit.
func await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	}
}
