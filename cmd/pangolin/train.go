package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin"
)

func defineTrain(flags *flag.FlagSet) action {
	var (
		data    dataFlags
		run     runFlags
		held    heldSettings
		scaling pangolin.Scaling
	)
	data.define(flags)
	run.define(flags)
	held.define(flags)
	flags.TextVar(&scaling, "scale", scaling, "`how` to scale: none, standard or unit (default: standard for a table, unit for images, none for knn without labels)")
	path := flags.String("o", "", "the `file` to write the model to")

	return func(ctx context.Context, c *console, args []string) error {
		settings, err := held.resolve(args[0])
		if err != nil {
			return err
		}
		if *path == "" || *path == "-" {
			return usagef("-o must name a file for the model")
		}
		if err := cmp.Or(checkOverwrite(*path, args[1], data.labels, held.text("tangents"), held.text("weights"), held.text("on")), checkWritable(*path)); err != nil {
			return err
		}
		data.options.Workers = run.workers
		if err := settings.prepare(ctx, args[0], run, &data.options); err != nil {
			return err
		}
		rows, err := data.load(ctx, c, args[1], data.options)
		if err != nil {
			return err
		}
		dropped := slices.Concat(data.options.Drop, data.options.Optional)
		m, err := settings.train(ctx, c, rows, pangolin.Config{Scaling: scaling, Dropped: dropped, Consume: true})
		if err != nil {
			return err
		}
		if err := m.Save(*path); err != nil {
			return err
		}
		noteOddClasses(c, m)
		return describe(c.stdout, m)
	}
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
