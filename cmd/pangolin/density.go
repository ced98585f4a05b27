package main

import (
	"context"
	"flag"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// likelihoodOf returns the query that says how likely rows are under m, and the name of its result.
func likelihoodOf(m *pangolin.Model) (name string, query func(context.Context, []float64, *dataset.Data) error) {
	if isEnergy(m) {
		return "energy", m.EnergyBatch
	}
	return "log_density", m.LogDensityBatch
}

const densityDetails = `
MODEL is parzen, mparzen, nlparzen or gmm. The column is log_density: the natural
logarithm of the density in the input's units, whatever the scaling. That of a
classifier is of all its classes together.

If MODEL is an energy, the column is energy: minus the log-density, plus a constant
that is unknown. Lower is more likely, and two models' values cannot be compared.

  pangolin density density.model new.csv`

func defineDensity(flags *flag.FlagSet) action {
	var f queryFlags
	f.define(flags)
	showFiles := defineFiles(flags)
	path := defineRecordOutput(flags)

	return func(ctx context.Context, c *console, args []string) error {
		m, err := f.openModel(ctx, c, args, *path)
		if err != nil {
			return err
		}
		if err := needsDensity.check(args[0], m); err != nil {
			return err
		}
		if isEnergy(m) {
			c.notef("%s is an energy, not a normalised density: lower is more likely", args[0])
		}
		name, query := likelihoodOf(m)
		out := output{path: *path, columns: []string{name}}
		if *showFiles {
			out.columns = append(out.columns, "file")
		}
		return out.writeRecords(c, func(w recordWriter) error {
			return f.stream(ctx, c, m, args[1], batchRows(m.Width()), c.meterBeside(out), func(batch *dataset.Data) error {
				values, files := make([]float64, batch.X.Rows), rowFiles(batch, args[1])
				if err := query(ctx, values, batch); err != nil {
					return err
				}
				for i, v := range values {
					if w.Float64(v); *showFiles {
						w.Text(files[i])
					}
					if err := w.EndRow(); err != nil {
						return err
					}
				}
				return w.Flush()
			})
		})
	}
}
