package main

import (
	"context"
	"flag"
	"fmt"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

type knnSettings struct {
	pangolin.KNN
	source sourceFlags
}

func (s *knnSettings) define(flags *flag.FlagSet) {
	flags.TextVar(&s.Metric, "metric", s.Metric, "the `distance`: euclidean or cosine")
	flags.TextVar(&s.Strategy, "strategy", s.Strategy, "`how` to search, which changes only the speed: scan, tree or filter")
	flags.Var((*count)(&s.K), "k", "the `number` of neighbours that vote (unset: by leave-one-out)")
	flags.TextVar(&s.Vote, "vote", s.Vote, "the neighbours' `weights`: uniform, distance or gaussian")
	flags.Var((*positive)(&s.Sigma), "sigma", "the `deviation` of a gaussian vote, which it implies (unset: by leave-one-out)")

	flags.StringVar(&s.source.name, "tangents", "", "use tangent distance, with this `source`: image, pca, or the file of an auto-encoder or an energy")
	flags.Var((*count)(&s.Dim), "dim", "the number of `tangents` at a row")
	flags.TextVar(&s.Sides, "sides", s.Sides, "`whose` tangents count: both, query or rows")
	flags.Var((*amount)(&s.Penalty), "slide-penalty", "the `weight` of the squared length of a slide along the tangents")
	flags.Var(countOrWord{&s.Shortlist, "all", tangentdist.All}, "shortlist", "the `number` of nearest rows to rank by tangent distance, or all to be exact")
	flags.Var((*amount)(&s.source.image.Blur), "blur", "smooth images by this many `pixels` before comparing them")
	s.source.define(flags)
	flags.Var((*amount)(&s.Step), "tangent-step", "the `length` of the step that passes a model's tangents through its decoder, or 0 to keep them")
}

func (s *knnSettings) prepare(ctx context.Context, _ string, run runFlags, reading *dataset.Options) (err error) {
	s.Workers, s.SaveOnly = run.workers, true
	if s.Sigma > 0 && s.Vote == knn.Uniform {
		s.Vote = knn.Gaussian
	}
	if s.source.name == "" && (s.Dim != 0 || s.Sides != tangentdist.Both || s.Penalty != 0 || s.Shortlist != 0) {
		return usagef("-dim, -sides, -slide-penalty and -shortlist need -tangents")
	}
	s.Tangents, err = s.source.resolve(ctx, run, reading)
	return err
}

func (s *knnSettings) train(ctx context.Context, c *console, data *dataset.Data, config pangolin.Config) (*pangolin.Model, error) {
	if err := s.source.checkShape(data); err != nil {
		return nil, err
	}
	start := c.now()
	s.Progress = c.stageProgress()
	config.Method = s.KNN
	m, err := pangolin.Train(ctx, data, config)
	c.showBar("")
	if err != nil {
		return nil, err
	}
	summary := fmt.Sprint("trained knn in ", c.now().Sub(start).Round(time.Millisecond))
	if used, _ := m.KNN(); s.K == 0 && used.K > 0 {
		summary += fmt.Sprintf("  chose -k %d by leave-one-out", used.K)
	} else if data.Labels == nil {
		summary += "  without labels, so it can search but not classify"
	}
	fmt.Fprintln(c.stderr, summary)
	return m, nil
}

func (s *knnSettings) recall(m *pangolin.Model) []fact {
	s.KNN, _ = m.KNN()
	switch source := s.Tangents.(type) {
	case pangolin.ImageTangents:
		s.source.name, s.source.image = imageSource, source
	case pangolin.LocalPCA:
		s.source.name, s.source.pca = pcaSource, source
	case *pangolin.Model:
		s.source.name = fmt.Sprintf("%s, trained on %s", source.Kind(), plural(source.TrainingRows(), "row"))
	}

	var idle []fact
	if s.Tangents == nil {
		idle = append(idle, fact{name: "sides"})
	} else {
		idle = append(idle, fact{name: "metric"})
	}
	if s.source.name != imageSource {
		idle = append(idle, fact{name: "edges"})
	}
	if m.Classes() == nil {
		idle = append(idle, fact{name: "vote"})
	}
	return idle
}
