package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// weightFlags say how much each training row counts.
type weightFlags struct{ column, file string }

func (f *weightFlags) define(flags *flag.FlagSet) {
	flags.StringVar(&f.column, "weight", "", "the `name` of the column that holds each row's weight (default: all alike)")
	flags.StringVar(&f.file, "weights", "", "a `file` with a weight for each row (default: all alike)")
}

func (f weightFlags) check() error {
	if f.column != "" && f.file != "" {
		return usagef("give -weight or -weights, not both")
	}
	return nil
}

// take returns the weights, or nil if there are none. A column of them leaves data, and counts as dropped.
func (f weightFlags) take(ctx context.Context, c *console, data *dataset.Data, config *pangolin.Config) ([]float64, error) {
	if f.file != "" {
		weights, err := new(dataFlags).load(ctx, c, f.file, dataset.Options{Width: 1})
		if err != nil {
			return nil, fmt.Errorf("-weights: %w", err)
		}
		return column(weights, 0), nil
	}
	if f.column == "" {
		return nil, nil
	}
	j := slices.Index(data.Columns, f.column)
	if j < 0 {
		j = slices.IndexFunc(data.Columns, func(name string) bool { return strings.EqualFold(name, f.column) })
	}
	if j < 0 {
		return nil, fmt.Errorf("-weight: no column of numbers is named %q; for a file of weights, give -weights", f.column)
	}
	weights := column(data, j)
	config.Dropped = append(config.Dropped, data.Columns[j])
	removeColumn(data, j)
	return weights, nil
}

func column(data *dataset.Data, j int) []float64 {
	values := make([]float64, data.X.Rows)
	for i := range values {
		values[i] = data.At(i, j)
	}
	return values
}

func removeColumn(data *dataset.Data, j int) {
	for i := range data.X.Rows {
		row := data.X.Row(i)
		copy(row[j:], row[j+1:])
	}
	data.X = data.X.View(0, 0, data.X.Rows, data.X.Cols-1)
	data.Columns = slices.Delete(data.Columns, j, j+1)
	if data.Origin != nil {
		data.Origin = slices.Delete(data.Origin, j, j+1)
	}
}
