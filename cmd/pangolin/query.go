package main

import (
	"context"
	"encoding/json"
	"flag"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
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

func loadModel(ctx context.Context, path string, run runFlags) (*pangolin.Model, error) {
	m, err := await(ctx, func() (*pangolin.Model, error) { return pangolin.LoadFile(path) })
	if err != nil {
		return nil, err
	}
	return m.WithWorkers(run.workers), nil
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
	output func(path string, m *pangolin.Model) output
	apply  func(m *pangolin.Model, ctx context.Context, dst, batch *dataset.Data) error
}

func (q mapping) define(flags *flag.FlagSet) action {
	var f queryFlags
	f.define(flags)
	path := defineOutput(flags)
	return func(ctx context.Context, c *console, args []string) error {
		if err := checkOverwrite(*path, args...); err != nil {
			return err
		}
		m, err := loadModel(ctx, args[0], f.runFlags)
		if err != nil {
			return err
		}
		out := q.output(*path, m)
		var result dataset.Data
		return out.write(c, func(write func(*dataset.Data) error) error {
			return f.stream(ctx, c, m, args[1], len(out.columns), c.meterBeside(out), func(batch *dataset.Data) error {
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
	return mapping{rowOutput, (*pangolin.Model).ReconstructBatch}.define(flags)
}

func defineEval(flags *flag.FlagSet) action {
	var f queryFlags
	f.define(flags)
	return func(ctx context.Context, c *console, args []string) error {
		m, err := loadModel(ctx, args[0], f.runFlags)
		if err != nil {
			return err
		}
		var e pangolin.Evaluation
		err = f.stream(ctx, c, m, args[1], m.Width(), c.newMeter(), func(batch *dataset.Data) error {
			return m.Evaluate(ctx, &e, batch)
		})
		if err != nil {
			return err
		}
		return json.NewEncoder(c.stdout).Encode(e)
	}
}

// defineWalk defines the flags of sampling, but for the seed.
func defineWalk(flags *flag.FlagSet, c *ae.SampleConfig) {
	flags.Var((*positive)(&c.Step), "step", "the `length` of a sampling move, as a share of the codes' spread")
	flags.Var((*count)(&c.BurnIn), "burn-in", "the `moves` before a walk's first sample")
	flags.Var((*count)(&c.Thin), "thin", "the `moves` between a walk's samples")
}

func defineSample(flags *flag.FlagSet) action {
	var (
		run  runFlags
		walk ae.SampleConfig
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
