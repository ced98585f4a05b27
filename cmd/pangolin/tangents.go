package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

const tangentsDetails = `
MODEL is an auto-encoder, an energy, or knn with -tangents. For n rows of D columns,
the result is n×K×D orthonormal directions in the input's units, and -values is n×K.
As CSV, each direction is a line that starts with its row and its number.

  pangolin tangents mae.model table.csv -dim 2 -o T.npy -values S.npy`

func defineTangents(flags *flag.FlagSet) action {
	var (
		f         queryFlags
		dim       count
		threshold positive
	)
	f.define(flags)
	flags.Var(&dim, "dim", "the number of `tangents` a row (default: the data's dimension)")
	flags.Var(&threshold, "threshold", "zero the tangents whose singular value does not exceed this `number`")
	path := defineRecordOutput(flags)
	valuesPath := flags.String("values", "", "write the singular values to this .npy or .csv `file`")

	return func(ctx context.Context, c *console, args []string) error {
		if *valuesPath != "" && filepath.Clean(*valuesPath) == filepath.Clean(cmp.Or(*path, "-")) {
			return usagef("the tangents and -values cannot both go to %s", *valuesPath)
		}
		m, err := f.openModel(ctx, c, args, *path, *valuesPath)
		if err != nil {
			return err
		}
		if err := needsTangents.check(args[0], m); err != nil {
			return err
		}
		k := cmp.Or(int(dim), m.Dim())
		if k == 0 {
			if k, err = f.estimateDim(ctx, c, m, args[1]); err != nil {
				return err
			}
		}
		if err := checkDim(m, k); err != nil {
			return err
		}

		out := output{path: *path, columns: rowOutput("", m).columns, group: k}
		var tangents, values dataset.Data
		find := func(batch *dataset.Data) error {
			tangents.X.Resize(batch.X.Rows*k, m.Width())
			values.X.Resize(batch.X.Rows, k)
			if threshold > 0 {
				return m.TangentsAboveBatch(ctx, tangents.X, values.X, batch, float32(threshold))
			}
			return m.TangentsBatch(ctx, tangents.X, values.X, batch)
		}
		produce := func(writeValues func(*dataset.Data) error) error {
			return out.write(c, func(write func(*dataset.Data) error) error {
				return f.stream(ctx, c, m, args[1], batchRows((k+1)*m.Width()), c.meterBeside(out), func(batch *dataset.Data) error {
					if err := find(batch); err != nil {
						return err
					}
					return cmp.Or(write(&tangents), writeValues(&values))
				})
			})
		}
		if *valuesPath == "" {
			return produce(func(*dataset.Data) error { return nil })
		}
		return output{path: *valuesPath, columns: numbered("s", k)}.write(c, produce)
	}
}

func checkDim(m *pangolin.Model, k int) error {
	if k > m.Width() {
		return usagef("-dim is %d, and a row has only %s", k, plural(m.Width(), "column"))
	}
	return nil
}

// estimateDim estimates the dimension from the first batch of a file that can be read again.
func (f *queryFlags) estimateDim(ctx context.Context, c *console, m *pangolin.Model, path string) (dim int, err error) {
	if !canReadTwice(path) {
		return 0, usagef("a %s model does not know the data's dimension, so a stream needs -dim", m.Kind())
	}
	errEnough := errors.New("one batch is enough")
	err = f.stream(ctx, c, m, path, batchRows(m.Width()), nil, func(batch *dataset.Data) (err error) {
		dim, err = estimateDim(ctx, c, m, batch)
		return cmp.Or(err, errEnough)
	})
	if err != errEnough {
		return 0, err
	}
	return dim, nil
}

func estimateDim(ctx context.Context, c *console, m *pangolin.Model, data *dataset.Data) (int, error) {
	dim, err := m.EstimateDim(ctx, data)
	if err != nil {
		return 0, fmt.Errorf("estimating -dim: %w", err)
	}
	dim = min(dim, m.CodeWidth())
	c.notef("chose -dim %d, estimated from %s", dim, plural(data.X.Rows, "row"))
	return dim, nil
}
