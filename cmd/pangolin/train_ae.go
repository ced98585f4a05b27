package main

import (
	"context"
	"flag"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

type encoderSettings ae.Config

func (s *encoderSettings) define(flags *flag.FlagSet) {
	flags.Var((*counts)(&s.Hidden), "hidden", "the encoder's `widths`, as 1000,500; the last is the code's")
	flags.TextVar(&s.Stacking, "stacking", s.Stacking, "`how` to train several layers: joint, greedy or greedy-then-joint")
	flags.TextVar(&s.Activation, "activation", s.Activation, "the hidden layers' `function`: linear, sigmoid, tanh, relu or softplus")
	flags.TextVar(&s.Code, "code", s.Code, "the code layer's `function`, as for -activation")
	flags.TextVar(&s.Output, "output", s.Output, "the output layer's `function`, as for -activation")
	flags.TextVar(&s.Weights, "weights", s.Weights, "`whether` the decoder shares the encoder's weights: tied or untied")
	flags.TextVar(&s.Loss, "loss", s.Loss, "the reconstruction `loss`: squared or cross-entropy")

	flags.TextVar(&s.Noise, "noise", s.Noise, "the `kind` of noise on the input: masking, salt-and-pepper or gaussian")
	flags.Var((*amount)(&s.NoiseLevel), "noise-level", "the `share` of values corrupted, or the Gaussian's deviation")
	flags.Var((*amount)(&s.CodeNoise), "code-noise", "the `deviation` of noise on the code")
	flags.Var((*amount)(&s.Contraction), "contraction", "the `weight` of the Jacobian's squared norm")
	flags.Var((*amount)(&s.Smoothness), "smoothness", "the `weight` of the Jacobian's change between nearby points")
	flags.Var((*positive)(&s.SmoothnessNoise), "smoothness-noise", "the `deviation` of the step to a nearby point")
	flags.Var((*count)(&s.Dim), "dim", "the `dimension` of the data's surface")
	flags.Var((*amount)(&s.Rank), "rank", "the `weight` that holds the Jacobian's squared norm at -dim")
	flags.Var((*amount)(&s.Isometry), "isometry", "the `weight` that drives singular values to 0 or 1")
	flags.Var((*amount)(&s.Orientation), "orientation", "the `weight` that turns the encoder's Jacobian towards the decoder's")
	flags.TextVar(&s.Estimator, "estimator", s.Estimator, "`how` to compute penalties without a closed form: probe or exact")
	flags.Var((*amount)(&s.WeightDecay), "weight-decay", "the `weight` of half the weights' squared norm")

	flags.TextVar(&s.Optimizer, "optimizer", s.Optimizer, "the `method`: adam or sgd")
	flags.Var((*positive)(&s.Rate), "rate", "the peak learning `rate`")
	flags.Var((*amount)(&s.Momentum), "momentum", "the `decay` of the gradient's running mean")
	flags.TextVar(&s.Schedule, "schedule", s.Schedule, "the rate's `course`: cool-down, constant or cosine")
	flags.Var((*count)(&s.Batch), "batch", "the `rows` in a batch")
	flags.Var((*count)(&s.Epochs), "epochs", "exactly this many `passes` (unset: stop on held-out rows)")
}

func (s *encoderSettings) prepare(_ context.Context, kind string, run runFlags, _ *dataset.Options) error {
	s.Seed, s.Workers, s.Precision = run.seed, run.workers, run.precision
	return s.Kind.UnmarshalText([]byte(kind))
}

func (s *encoderSettings) train(ctx context.Context, c *console, data *dataset.Data, config pangolin.Config) (*pangolin.Model, error) {
	return trainNetwork(ctx, c, data, config, s.Epochs == 0, func(report func(ae.Progress)) pangolin.Method {
		s.Progress = report
		return pangolin.AutoEncoder(*s)
	})
}

func (s *encoderSettings) recall(m *pangolin.Model) []fact {
	*s = encoderSettings(m.AutoEncoder().Config())
	return networkFacts(m, s.Seed)
}
