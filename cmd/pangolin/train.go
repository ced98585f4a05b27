package main

import (
	"context"
	"flag"
	"slices"

	"github.com/pangolin-ml/pangolin"
)

const trainDetails = `
KIND is one of:
  ae         a plain auto-encoder
  dae        a denoising auto-encoder
  cae        a contractive auto-encoder
  caeh       a contractive one whose Jacobian is smooth too (CAE+H)
  mae        a manifold auto-encoder, whose Jacobian keeps -dim directions
  knn        nearest neighbours: a search and, with labels, a classifier
  parzen     a density with a round Gaussian on each row
  mparzen    Manifold Parzen, whose Gaussians lie flat along each row's neighbours
  nlparzen   non-local Manifold Parzen, in which a network predicts their shapes
  gmm        a mixture of a few Gaussians
  energy     a network that gives a density up to an unknown factor
  mtc        the Manifold Tangent Classifier, which also learns from -unlabeled rows
  detector   an anomaly detector, from rows that are nearly all normal

With labels, parzen, mparzen, nlparzen and gmm are Bayes classifiers too.

Settings that are left unset are chosen from the data, and it prints those that it
used. A weight of 0 removes its term. "pangolin train KIND -h" describes one kind.

  pangolin train detector normal.csv -drop id,time -o detector.model
  pangolin train cae images.idx.gz -hidden 1000,500 -o cae.model
  pangolin train knn table.csv -label class -o knn.model
  pangolin train mtc few.csv -label class -unlabeled many.csv -o mtc.model
  pangolin train mparzen table.csv -drop id -o density.model
  pangolin train knn photos/ -shape 32x32x3 -tangents image -edges repeat -o knn.model`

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
		inputs := []string{args[1], data.labels}
		for _, name := range []string{"tangents", "weights", "on", "encoder", "unlabeled"} {
			inputs = append(inputs, held.text(name))
		}
		if err := checkModelPath(*path, inputs...); err != nil {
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
