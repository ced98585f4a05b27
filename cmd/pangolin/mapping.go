package main

import (
	"context"
	"flag"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// A mapping is a query that gives one row for each row of DATA.
type mapping struct {
	need         need
	defineOutput func(*flag.FlagSet) *string
	output       func(path string, m *pangolin.Model) output
	apply        func(m *pangolin.Model, ctx context.Context, dst, batch *dataset.Data) error
}

func (q mapping) define(flags *flag.FlagSet) action {
	var f queryFlags
	f.define(flags)
	path := q.defineOutput(flags)
	return func(ctx context.Context, c *console, args []string) error {
		m, err := f.openModel(ctx, c, args, *path)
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

const encodeDetails = `
MODEL is an auto-encoder or mtc. The columns are h0, h1 and so on.

  pangolin encode cae.model table.csv -o codes.npy`

func defineEncode(flags *flag.FlagSet) action {
	return mapping{
		need:         needsEncoder,
		defineOutput: defineRecordOutput,
		output: func(path string, m *pangolin.Model) output {
			return output{path: path, columns: numbered("h", m.CodeWidth())}
		},
		apply: func(m *pangolin.Model, ctx context.Context, dst, batch *dataset.Data) error {
			dst.X.Resize(batch.X.Rows, m.CodeWidth())
			return m.EncodeBatch(ctx, dst.X, batch)
		},
	}.define(flags)
}

const reconstructDetails = `
MODEL is an auto-encoder or an energy. The result has the input's columns and units.

  pangolin reconstruct cae.model images.npy -o clean.png`

func defineReconstruct(flags *flag.FlagSet) action {
	return mapping{needsNetwork, defineOutput, rowOutput, (*pangolin.Model).ReconstructBatch}.define(flags)
}
