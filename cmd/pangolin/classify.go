package main

import (
	"context"
	"flag"
	"slices"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

const classifyDetails = `
MODEL is mtc, knn or a density, trained with labels. The columns are label,probability.

  pangolin classify knn.model new.csv -o labels.csv`

func defineClassify(flags *flag.FlagSet) action {
	var f queryFlags
	f.define(flags)
	showAll := flags.Bool("probabilities", false, "add a column p_CLASS with the probability of each class")
	showFiles := defineFiles(flags)
	path := defineRecordOutput(flags)

	return func(ctx context.Context, c *console, args []string) error {
		m, err := f.openModel(ctx, c, args, *path)
		if err != nil {
			return err
		}
		if err := needsClasses.check(args[0], m); err != nil {
			return err
		}
		classes := m.Classes()
		out := output{path: *path, columns: []string{"label", "probability"}}
		if *showAll {
			for _, class := range classes {
				out.columns = append(out.columns, "p_"+class)
			}
		}
		if *showFiles {
			out.columns = append(out.columns, "file")
		}

		var probabilities mat.Matrix
		return out.writeRecords(c, func(w recordWriter) error {
			return f.stream(ctx, c, m, args[1], batchRows(m.Width()+len(classes)), c.meterBeside(out), func(batch *dataset.Data) error {
				labels, files := make([]string, batch.X.Rows), rowFiles(batch, args[1])
				probabilities.Resize(len(labels), len(classes))
				if err := m.ClassifyBatch(ctx, labels, probabilities, batch); err != nil {
					return err
				}
				for i, label := range labels {
					w.Text(label)
					w.Float32(slices.Max(probabilities.Row(i)))
					if *showAll {
						w.Float32(probabilities.Row(i)...)
					}
					if *showFiles {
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
