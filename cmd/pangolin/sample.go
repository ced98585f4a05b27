package main

import (
	"context"
	"flag"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// defineWalk defines the flags of sampling, but for the seed.
func defineWalk(flags *flag.FlagSet, c *pangolin.SampleConfig) {
	flags.Var((*count)(&c.Moves), "moves", "the `number` of moves to each sample (default: 4 for an auto-encoder, 200 for an energy)")
	flags.Var((*positive)(&c.Step), "step", "the `length` of an auto-encoder's move, in radii of a cluster of training rows (default 1/√moves)")
	flags.BoolVar(&c.KeepNoise, "keep-noise", false, "do not denoise an energy's samples")
	flags.StringVar(&c.Class, "class", "", "draw only rows of this `label`, from a density that was trained with labels")
}

const sampleDetails = `
MODEL is a density, an auto-encoder or an energy. A density's rows are exact draws.
An auto-encoder's come from short walks along its tangents, and an energy's from
Langevin's walk.

  pangolin sample cae.model -n 100 -o samples.png`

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
