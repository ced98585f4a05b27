package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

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
	flags.Var(&o.Shape, "shape", "rows are images of `HxW[xC]`; PNG and JPEG files are resized to it")
	flags.StringVar(&o.Array, "array", "", "the `name` of the array to read from an NPZ file")
	flags.TextVar(&o.Fill, "fill", o.Fill, "the `value` that replaces a missing one: none, mean (with a model, of its training rows), previous or zero")
	charVar(flags, &o.CSV.Separator, "separator", "the `character` between cells, or tab or space (default: detected)")
	charVar(flags, &o.CSV.Decimal, "decimal", "the decimal `mark` (default: detected)")
	flags.TextVar(&o.CSV.Header, "header", o.CSV.Header, "`whether` the first row holds names: auto, yes or no")
	flags.Func("skip", "ignore the first `n` lines", (*count)(&o.CSV.Skip).Set)
	flags.BoolVar(&o.CSV.Units, "units", false, "ignore the row below the header")
}

// load reads the whole of a data file, with its labels.
func (f *dataFlags) load(ctx context.Context, c *console, path string, opts dataset.Options) (*dataset.Data, error) {
	src, err := f.open(ctx, c, path, opts)
	if err != nil {
		return nil, err
	}
	defer src.close()
	data, err := src.read(ctx, src.reader.All)
	if err != nil {
		return nil, err
	}
	return data, src.checkEnd()
}

// stream calls use on each batch, of up to the given size, of m's columns in a data file.
func (f *dataFlags) stream(ctx context.Context, c *console, m *pangolin.Model, path string, size int, bar *meter, use func(*dataset.Data) error) error {
	src, err := f.open(ctx, c, path, m.ReadOptions(f.options))
	if err != nil {
		return err
	}
	defer src.close()
	defer bar.clear()
	for {
		first := src.rows
		batch, err := src.read(ctx, func() (*dataset.Data, error) { return src.reader.Next(size) })
		if err == io.EOF {
			return src.checkEnd()
		} else if err != nil {
			return err
		}
		if first == 0 {
			noteOddPixels(c, m, batch)
		}
		if err := use(batch); err != nil {
			if first > 0 && errors.Is(err, pangolin.ErrValue) {
				err = fmt.Errorf("counting from row %d: %w", first, err)
			}
			return err
		}
		bar.update(progress{rows: int64(src.rows), total: int64(src.reader.Rows())})
	}
}

// batchRows returns how many rows of the given width to hold at once.
func batchRows(width int) int { return min(max(1<<22/width, 1), 4096) }
