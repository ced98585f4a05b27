package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/cmd/pangolin/internal/digits"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	demoDim   = 10
	demoNoise = 75 // a deviation, in grey levels
)

// A demo trains two models on the built-in digits. The first, a CAE+H, has the
// more telling filters. The second, a manifold auto-encoder, has a clean tangent plane.
type demo struct {
	runFlags
	epochs count
	dir    string

	console     *console
	models      []namedModel
	test, noisy *dataset.Data
}

const demoDetails = `
It needs no files. It saves its two models too, for trying the other commands:

  pangolin demo
  pangolin sample pangolin-demo/caeh.safetensors -o digits.npy
  pangolin plot tangents pangolin-demo/mae.safetensors digits.npy -o tangents.png`

func defineDemo(flags *flag.FlagSet) action {
	d := demo{epochs: 25}
	d.runFlags.define(flags)
	flags.Var(&d.epochs, "epochs", "the `passes` over the digits")
	flags.StringVar(&d.dir, "o", "pangolin-demo", "the `folder` to write to")
	return func(ctx context.Context, c *console, _ []string) error {
		d.console = c
		if err := os.MkdirAll(d.dir, 0o777); err != nil {
			return err
		}
		for _, step := range []func(context.Context) error{d.train, d.measure, d.write} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

func (d *demo) printf(format string, args ...any) { fmt.Fprintf(d.console.stdout, format, args...) }

func (d *demo) train(ctx context.Context) error {
	data, err := digits.Train()
	if err != nil {
		return err
	}
	d.printf("Training on %d digits from %s.\n", data.X.Rows, digits.Credit)
	// So few digits need stronger penalties and a faster rate than the defaults.
	for _, plan := range []struct {
		name     string
		settings encoderSettings
	}{
		{"CAE+H", encoderSettings{Kind: ae.HigherOrder, Hidden: []int{512}, Contraction: 1, Smoothness: 2, Rate: 0.005}},
		{"manifold", encoderSettings{Kind: ae.Manifold, Hidden: []int{128, 128, 16}, Dim: demoDim, Rate: 0.004}},
	} {
		plan.settings.Epochs, plan.settings.Seed, plan.settings.Workers = int(d.epochs), d.seed, d.workers
		m, err := plan.settings.train(ctx, d.console, data, pangolin.Config{})
		if err != nil {
			return err
		}
		d.models = append(d.models, namedModel{m, plan.name})
	}
	return nil
}

func (d *demo) measure(ctx context.Context) (err error) {
	if d.test, err = digits.Test(); err != nil {
		return err
	}
	d.noisy = &dataset.Data{X: d.test.X.Clone()}
	rng := rand.New(rand.NewPCG(d.seed, 0))
	for i := range d.noisy.X.Data {
		d.noisy.X.Data[i] += demoNoise * float32(rng.NormFloat64())
	}
	jacobians, err := subject{models: d.models, data: d.test, dim: demoDim}.jacobians(ctx)
	if err != nil {
		return err
	}

	d.printf("\nOn %d unseen digits, with grey levels from 0 to 255:\n\n", d.test.X.Rows)
	const row = "  %-10s %16s %28s %24s\n"
	d.printf(row, "", "RMS error of", "RMS error after removing", "share of the Jacobian")
	d.printf(row, "model", "reconstruction", fmt.Sprintf("noise of RMS %.0f", rmsDifference(d.noisy.X, d.test.X)), fmt.Sprintf("in %d directions", demoDim))
	for i, m := range d.models {
		var rms [2]string
		for k, inputs := range []*dataset.Data{d.test, d.noisy} {
			var outputs dataset.Data
			if err := m.ReconstructBatch(ctx, &outputs, inputs); err != nil {
				return err
			}
			rms[k] = fmt.Sprintf("%.1f", rmsDifference(outputs.X, d.test.X))
		}
		d.printf(row, m.name, rms[0], rms[1], fmt.Sprintf("%.1f%%", 100*jacobians[i].Shares()[demoDim-1]))
	}
	return nil
}

func rmsDifference(a, b mat.Matrix) float64 {
	sum := 0.0
	for i, v := range a.Data {
		difference := float64(v - b.Data[i])
		sum += difference * difference
	}
	return math.Sqrt(sum / float64(len(a.Data)))
}

func (d *demo) write(ctx context.Context) error {
	d.printf("\nIn %s:\n\n", printable(d.dir))
	const row = "  %-22s %s\n"
	caeh, manifold := d.models[:1], d.models[1:]
	for _, p := range []struct {
		file    string
		figure  figureMaker
		data    *dataset.Data
		models  []namedModel
		caption string
	}{
		{"tangents.png", subject.tangents, d.test, manifold, "each digit above the ways it can vary, as learned"},
		{"filters.png", subject.filters, nil, caeh, "what the hidden units look for"},
		{"reconstructions.png", subject.reconstructions, d.test, caeh, "each digit above its reconstruction"},
		{"denoising.png", subject.reconstructions, d.noisy, caeh, "the same, from noisy digits"},
		{"embedding.png", subject.embedding, d.test, caeh, "the codes, coloured by labels that training never saw"},
		{"spectrum.png", subject.spectrum, d.test, d.models, "both models' singular values"},
		{"loss.png", subject.loss, nil, caeh, "the course of training"},
	} {
		s := subject{console: d.console, models: p.models, data: p.data}
		if err := s.draw(ctx, p.figure, filepath.Join(d.dir, p.file)); err != nil {
			return err
		}
		d.printf(row, p.file, p.caption)
	}
	for _, m := range d.models {
		file := m.Kind() + ".safetensors"
		if err := m.Save(filepath.Join(d.dir, file)); err != nil {
			return err
		}
		d.printf(row, file, "the "+m.name+" model, for the other commands")
	}
	return nil
}
