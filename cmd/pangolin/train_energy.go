package main

import (
	"context"
	"flag"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

type energySettings energy.Config

func (s *energySettings) define(flags *flag.FlagSet) {
	flags.TextVar(&s.Method, "method", s.Method, "`how` to train: manifold, denoising or score-matching")
	flags.Var((*counts)(&s.Hidden), "hidden", "the hidden layers' `widths`, as 100,100")
	flags.Var((*positive)(&s.Sigma), "sigma", "the `deviation` of the noise, and so of the valley's walls, in scaled units")
	flags.Var((*count)(&s.Dim), "dim", "the `dimension` of the data's surface")
	flags.Var((*amount)(&s.Rank), "rank", "the `weight` that holds the number of flat directions at -dim")
	flags.Var((*amount)(&s.Projection), "projection", "the `weight` that drives curvatures to 0 or 1/σ²")
	flags.Var((*positive)(&s.Rate), "rate", "the peak learning `rate`")
	flags.Var((*count)(&s.Batch), "batch", "the `rows` in a batch")
	flags.Var((*count)(&s.Epochs), "epochs", "exactly this many `passes` (unset: stop on held-out rows)")
}

func (s *energySettings) prepare(_ context.Context, _ string, run runFlags, _ *dataset.Options) error {
	s.Seed, s.Workers, s.Precision = run.seed, run.workers, run.precision
	return nil
}

func (s *energySettings) train(ctx context.Context, c *console, data *dataset.Data, config pangolin.Config) (*pangolin.Model, error) {
	return trainNetwork(ctx, c, data, config, s.Epochs == 0, func(report func(energy.Progress)) pangolin.Method {
		s.Progress = report
		return pangolin.Energy(*s)
	})
}

func (s *energySettings) recall(m *pangolin.Model) []fact {
	*s = energySettings(m.EnergyModel().Config())
	return networkFacts(m, s.Seed)
}
