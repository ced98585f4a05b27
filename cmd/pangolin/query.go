package main

import (
	"context"
	"flag"
	"math/rand/v2"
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
func (f *queryFlags) openModel(ctx context.Context, args []string, outputs ...string) (*pangolin.Model, error) {
	for _, path := range outputs {
		if err := checkOverwrite(path, append(slices.Clip(args), f.labels)...); err != nil {
			return nil, err
		}
	}
	f.options.Workers = f.workers
	return loadModel(ctx, args[0], f.runFlags)
}

// rowOutput returns an output for rows like the model's input.
func rowOutput(path string, m *pangolin.Model) output {
	o := output{path: path, columns: m.Columns(), images: features(m, nil)}
	if o.columns == nil {
		o.columns = numbered("x", m.Width())
	}
	return o
}

// A mapping is a query that gives one row for each row of DATA.
type mapping struct {
	need   need
	output func(path string, m *pangolin.Model) output
	apply  func(m *pangolin.Model, ctx context.Context, dst, batch *dataset.Data) error
}

func (q mapping) define(flags *flag.FlagSet) action {
	var f queryFlags
	f.define(flags)
	path := defineOutput(flags)
	return func(ctx context.Context, c *console, args []string) error {
		m, err := f.openModel(ctx, args, *path)
		if err != nil {
			return err
		}
		if err := q.need.check(args[0], m); err != nil {
			return err
		}
		out := q.output(*path, m)
		var result dataset.Data
		return out.write(c, func(write func(*dataset.Data) error) error {
			return f.stream(ctx, c, m, args[1], batchRows(m.Width()+len(out.columns)), c.meterBeside(out), func(batch *dataset.Data) error {
				if err := q.apply(m, ctx, &result, batch); err != nil {
					return err
				}
				return write(&result)
			})
		})
	}
}

func defineEncode(flags *flag.FlagSet) action {
	return mapping{
		need: needsEncoder,
		output: func(path string, m *pangolin.Model) output {
			return output{path: path, columns: numbered("h", m.CodeWidth())}
		},
		apply: func(m *pangolin.Model, ctx context.Context, dst, batch *dataset.Data) error {
			dst.X.Resize(batch.X.Rows, m.CodeWidth())
			return m.EncodeBatch(ctx, dst.X, batch)
		},
	}.define(flags)
}

func defineReconstruct(flags *flag.FlagSet) action {
	return mapping{needsNetwork, rowOutput, (*pangolin.Model).ReconstructBatch}.define(flags)
}

// defineWalk defines the flags of sampling, but for the seed.
func defineWalk(flags *flag.FlagSet, c *pangolin.SampleConfig) {
	flags.Var((*count)(&c.Moves), "moves", "the `number` of moves to each sample (default: 4 for an auto-encoder, 200 for an energy)")
	flags.Var((*positive)(&c.Step), "step", "the `length` of an auto-encoder's move, in radii of a cluster of training rows (default 1/√moves)")
	flags.BoolVar(&c.KeepNoise, "keep-noise", false, "do not denoise an energy's samples")
	flags.StringVar(&c.Class, "class", "", "draw only rows of this `label`, from a density that was trained with labels")
}

func defineSample(flags *flag.FlagSet) action {
	var (
		run  runFlags
		walk pangolin.SampleConfig
		n    = count(100)
	)
	run.define(flags)
	defineWalk(flags, &walk)
	flags.Var(&n, "n", "the number of `rows`")
	path := defineOutput(flags)
	return func(ctx context.Context, c *console, args []string) error {
		if err := checkOverwrite(*path, args...); err != nil {
			return err
		}
		m, err := loadModel(ctx, args[0], run)
		if err != nil {
			return err
		}
		out := rowOutput(*path, m)
		return out.write(c, func(write func(*dataset.Data) error) error {
			bar := c.meterBeside(out)
			defer bar.clear()
			var batch dataset.Data
			// The first batch takes the seed itself, and so matches one call in Go.
			walk.Seed = run.seed
			seeds := rand.NewPCG(run.seed, 0)
			for done := 0; done < int(n); walk.Seed = seeds.Uint64() {
				if err := m.Sample(ctx, &batch, min(int(n)-done, batchRows(m.Width())), walk); err != nil {
					return err
				}
				if err := write(&batch); err != nil {
					return err
				}
				done += batch.X.Rows
				bar.update(progress{rows: int64(done), total: int64(n)})
			}
			return nil
		})
	}
}
