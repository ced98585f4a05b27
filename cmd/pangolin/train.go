package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

func defineTrain(flags *flag.FlagSet) action {
	var (
		data     dataFlags
		run      runFlags
		settings ae.Config
		scaling  pangolin.Scaling
	)
	data.define(flags)
	run.define(flags)
	defineSettings(flags, &settings)
	flags.TextVar(&scaling, "scale", scaling, "`how` to scale values: auto, none, standard or unit")
	path := flags.String("o", "", "the `file` to write the model to")

	return func(ctx context.Context, c *console, args []string) error {
		if err := settings.Kind.UnmarshalText([]byte(args[0])); err != nil {
			return err
		}
		if *path == "" || *path == "-" {
			return usagef("-o must name a file for the model")
		}
		if err := cmp.Or(checkOverwrite(*path, args[1], data.labels), checkWritable(*path)); err != nil {
			return err
		}
		rows, err := data.load(ctx, c, args[1], data.options)
		if err != nil {
			return err
		}
		settings.Seed, settings.Workers = run.seed, run.workers
		m, err := train(ctx, c, rows, settings, pangolin.Config{Scaling: scaling, Dropped: data.options.Drop})
		if err != nil {
			return err
		}
		if err := m.Save(*path); err != nil {
			return err
		}
		return describe(c.stdout, m)
	}
}

// defineSettings defines a flag for each setting of an auto-encoder. Those
// left unset are chosen from the data.
func defineSettings(flags *flag.FlagSet, c *ae.Config) {
	flags.Var((*counts)(&c.Hidden), "hidden", "the encoder's `widths`, as 1000,500; the last is the code's")
	flags.TextVar(&c.Stacking, "stacking", c.Stacking, "`how` to train several layers: joint, greedy or greedy-then-joint")
	flags.TextVar(&c.Activation, "activation", c.Activation, "the hidden layers' `function`: linear, sigmoid, tanh, relu or softplus")
	flags.TextVar(&c.Code, "code", c.Code, "the code layer's `function`")
	flags.TextVar(&c.Output, "output", c.Output, "the output layer's `function`")
	flags.TextVar(&c.Weights, "weights", c.Weights, "`whether` the decoder shares the encoder's weights: tied or untied")
	flags.TextVar(&c.Loss, "loss", c.Loss, "the reconstruction `loss`: squared or cross-entropy")

	flags.TextVar(&c.Noise, "noise", c.Noise, "the `kind` of noise on the input: masking, salt-and-pepper or gaussian")
	flags.Var((*amount)(&c.NoiseLevel), "noise-level", "the `share` of values corrupted, or the Gaussian's deviation")
	flags.Var((*amount)(&c.CodeNoise), "code-noise", "the `deviation` of noise on the code")
	flags.Var((*amount)(&c.Contraction), "contraction", "the `weight` of the Jacobian's squared norm")
	flags.Var((*amount)(&c.Smoothness), "smoothness", "the `weight` of the Jacobian's change between nearby points")
	flags.Var((*positive)(&c.SmoothnessNoise), "smoothness-noise", "the `deviation` of the step to a nearby point")
	flags.Var((*count)(&c.Dim), "dim", "the `dimension` of the data's surface")
	flags.Var((*amount)(&c.Rank), "rank", "the `weight` that holds the Jacobian's squared norm at -dim")
	flags.Var((*amount)(&c.Isometry), "isometry", "the `weight` that drives singular values to 0 or 1")
	flags.Var((*amount)(&c.Orientation), "orientation", "the `weight` that turns the encoder's Jacobian towards the decoder's")
	flags.TextVar(&c.Estimator, "estimator", c.Estimator, "`how` to compute penalties without a closed form: probe or exact")
	flags.Var((*amount)(&c.WeightDecay), "weight-decay", "the `weight` of half the weights' squared norm")

	flags.TextVar(&c.Optimizer, "optimizer", c.Optimizer, "the `method`: adam or sgd")
	flags.Var((*positive)(&c.Rate), "rate", "the peak learning `rate`")
	flags.Var((*amount)(&c.Momentum), "momentum", "the `decay` of the gradient's running mean")
	flags.TextVar(&c.Schedule, "schedule", c.Schedule, "the rate's `course`: cool-down, constant or cosine")
	flags.Var((*count)(&c.Batch), "batch", "the `rows` in a batch")
	flags.Var((*count)(&c.Epochs), "epochs", "exactly this many `passes` (default: stop on held-out rows)")
}

// train is [pangolin.Train] with a progress bar, and a last line that sums it up.
func train(ctx context.Context, c *console, data *dataset.Data, settings ae.Config, config pangolin.Config) (*pangolin.Model, error) {
	var (
		start   = c.now()
		bar     *meter
		last    ae.Progress
		earlier int64 // rows in the stages before the last
	)
	settings.Progress = func(p ae.Progress) {
		if p.Stage != last.Stage {
			bar, earlier = c.newMeter(), earlier+last.Rows
		}
		last = p
		if bar.isDue() {
			bar.update(trainingProgress(p, settings.Epochs == 0))
		}
	}
	config.Method = pangolin.AutoEncoder(settings)
	m, err := pangolin.Train(ctx, data, config)
	c.showBar("")
	if err != nil {
		return nil, err
	}
	elapsed := c.now().Sub(start)
	fmt.Fprintf(c.stderr, "trained %s in %v  %s  loss %.4g  %s\n", m.Kind(), elapsed.Round(10*time.Millisecond),
		plural(len(m.AutoEncoder().History()), "epoch"), last.Loss, formatRate(earlier+last.Rows, elapsed))
	return m, nil
}

func trainingProgress(p ae.Progress, mayEndEarly bool) progress {
	stage := fmt.Sprintf("epoch %d/%d", p.Epoch, p.Epochs)
	if p.Stages > 1 {
		stage = fmt.Sprintf("%d/%d %s", p.Stage, p.Stages, stage)
	}
	return progress{stage: stage, rows: p.Rows, total: p.TotalRows, mayEndEarly: mayEndEarly, loss: fmt.Sprintf("loss %.4g", p.Loss)}
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
