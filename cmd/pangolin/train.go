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
	flags.TextVar(&run.precision, "precision", run.precision, "the `type` of the factors in a network's products: f32, or bf16 for speed where the CPU has it")
	path := &run.model
	flags.StringVar(path, "o", "", "the `file` to write the model to")

	return func(ctx context.Context, c *console, args []string) error {
		settings, err := held.resolve(args[0])
		if err != nil {
			return err
		}
		if *path == "" || *path == "-" {
			return usagef("-o must name a file for the model")
		}
		if err := cmp.Or(checkOverwrite(*path, args[1], data.labels, held.text("tangents"), held.text("weights"), held.text("on"), held.text("encoder"), held.text("unlabeled")), checkWritable(*path)); err != nil {
			return err
		}
		if run.precision.Available() != run.precision {
			c.notef("this CPU has no %v products, so training is in f32", run.precision)
			run.precision = run.precision.Available()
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
		if f, ok := settings.(finisher); ok {
			if err := f.finish(); err != nil {
				return err
			}
		}
		if !isDetector(m) && precisionOf(m) != run.precision {
			c.notef("%v does not suit this model, so it was trained in f32", run.precision)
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
