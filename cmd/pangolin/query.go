package main

import (
	"context"
	"flag"
	"runtime"
	"slices"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// queryFlags are the flags of every command that takes MODEL and DATA.
type queryFlags struct {
	dataFlags
	runFlags
}

func (f *queryFlags) define(flags *flag.FlagSet) {
	f.dataFlags.define(flags)
	f.runFlags.define(flags)
}

func defineOutput(flags *flag.FlagSet) *string {
	return flags.String("o", "", "write to this .csv or .npy `file`, or .png for images (default: CSV on standard output)")
}

func defineRecordOutput(flags *flag.FlagSet) *string {
	return flags.String("o", "", "write to this .csv or .npy `file` (default: CSV on standard output)")
}

// loadModel loads a model that keeps to -workers.
func loadModel(ctx context.Context, path string, run runFlags) (*pangolin.Model, error) {
	if run.workers > 0 && run.workers < runtime.GOMAXPROCS(0) { // loading builds an index on every core
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(run.workers))
	}
	m, err := await(ctx, func() (*pangolin.Model, error) { return pangolin.LoadFile(path) })
	if err != nil {
		return nil, err
	}
	return m.WithWorkers(run.workers), nil
}

// openModel loads the model that args start with, unless an output would replace one of them.
func (f *queryFlags) openModel(ctx context.Context, c *console, args []string, outputs ...string) (*pangolin.Model, error) {
	for _, path := range outputs {
		if err := checkOverwrite(path, append(slices.Clip(args), f.labels)...); err != nil {
			return nil, err
		}
	}
	f.options.Workers = f.workers
	m, err := loadModel(ctx, args[0], f.runFlags)
	if err == nil {
		f.noteUnknownMeans(c, m)
	}
	return m, err
}

func (f *queryFlags) noteUnknownMeans(c *console, m *pangolin.Model) {
	if f.options.Fill == dataset.FillMean && m.ReadOptions(f.options).Means == nil {
		c.notef("the model holds no means of its training rows, so -fill takes those of DATA")
	}
}

// rowOutput returns an output for rows like the model's input.
func rowOutput(path string, m *pangolin.Model) output {
	o := output{path: path, columns: m.Columns(), images: features(m, nil)}
	if o.columns == nil {
		o.columns = numbered("x", m.Width())
	}
	return o
}

// rowFiles returns the file that each row of a batch from path came from.
func rowFiles(batch *dataset.Data, path string) []string {
	if batch.Files != nil {
		return batch.Files
	}
	return slices.Repeat([]string{path}, batch.X.Rows)
}

func defineFiles(flags *flag.FlagSet) *bool {
	return flags.Bool("files", false, "add a column with each row's file, for a folder of images")
}
