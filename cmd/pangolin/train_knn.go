package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// The values of -tangents that name no file.
const (
	imageSource = "image"
	pcaSource   = "pca"
)

type knnSettings struct {
	pangolin.KNN
	source string
	image  pangolin.ImageTangents
	pca    pangolin.LocalPCA
}

func (s *knnSettings) define(flags *flag.FlagSet) {
	flags.TextVar(&s.Metric, "metric", s.Metric, "the `distance`: euclidean or cosine")
	flags.TextVar(&s.Strategy, "strategy", s.Strategy, "`how` to search, which changes only the speed: scan, tree or filter")
	flags.Var((*count)(&s.K), "k", "the `number` of neighbours that vote (unset: by leave-one-out)")
	flags.TextVar(&s.Vote, "vote", s.Vote, "their `weights`: uniform, distance or gaussian")
	flags.Var((*positive)(&s.Sigma), "sigma", "the `deviation` of a gaussian vote, which it implies (unset: by leave-one-out)")

	flags.StringVar(&s.source, "tangents", "", "use tangent distance, with this `source`: image, pca, or the file of an auto-encoder or an energy")
	flags.Var((*count)(&s.Dim), "dim", "the number of `tangents` at a row")
	flags.TextVar(&s.Sides, "sides", s.Sides, "`whose` tangents count: both, query or rows")
	flags.Var((*amount)(&s.Penalty), "slide-penalty", "the `weight` of the squared length of a slide along the tangents")
	flags.Var((*shortlist)(&s.Shortlist), "shortlist", "the `number` of nearest rows to rank by tangent distance, or all to be exact")
	flags.Var((*amount)(&s.image.Blur), "blur", "smooth images by this many `pixels` before comparing them")
	flags.Var((*positive)(&s.image.Sigma), "slope-blur", "smooth them by this many `pixels` more to find their tangents")
	flags.Var((*edges)(&s.image.RepeatEdges), "edges", "`what` lies beyond an image: background, or repeat for photographs")
	flags.Var((*amount)(&s.Step), "tangent-step", "the `length` of the step that passes a model's tangents through its decoder, or 0 to keep them")
	flags.Var((*count)(&s.pca.Neighbors), "pca-neighbors", "the number of `rows` that local PCA takes")
}

// A shortlist is a count, or "all".
type shortlist int

func (n *shortlist) String() string {
	if *n == tangentdist.All {
		return "all"
	}
	return (*count)(n).String()
}

func (n *shortlist) Set(text string) error {
	if strings.EqualFold(text, "all") {
		*n = tangentdist.All
	} else if (*count)(n).Set(text) != nil {
		return errors.New("want a whole number from 1, or all")
	}
	return nil
}

// edges says whether an image's edges repeat beyond it.
type edges bool

func (repeat *edges) String() string {
	if *repeat {
		return "repeat"
	}
	return "background"
}

func (repeat *edges) Set(text string) error {
	if *repeat = text == "repeat"; text != repeat.String() {
		return errors.New("want background or repeat")
	}
	return nil
}

func (s *knnSettings) prepare(ctx context.Context, _ string, run runFlags, reading *dataset.Options) error {
	s.Workers, s.SaveOnly = run.workers, true
	if s.Sigma > 0 && s.Vote == knn.Uniform {
		s.Vote = knn.Gaussian
	}
	switch {
	case s.source != imageSource && s.image != pangolin.ImageTangents{}:
		return usagef("-blur, -slope-blur and -edges need -tangents image")
	case s.source != pcaSource && s.pca != pangolin.LocalPCA{}:
		return usagef("-pca-neighbors needs -tangents pca")
	case s.source == "" && (s.Dim != 0 || s.Sides != tangentdist.Both || s.Penalty != 0 || s.Shortlist != 0):
		return usagef("-dim, -sides, -slide-penalty and -shortlist need -tangents")
	case s.source == "":
	case s.source == imageSource:
		s.Tangents = s.image
	case s.source == pcaSource:
		s.Tangents = s.pca
	default:
		m, err := loadModel(ctx, s.source, run)
		if errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("-tangents takes image, pca or a model: %w", err)
		} else if err != nil {
			return err
		}
		s.Tangents, *reading = m, m.ReadOptions(*reading)
	}
	return nil
}

func (s *knnSettings) train(ctx context.Context, c *console, data *dataset.Data, config pangolin.Config) (*pangolin.Model, error) {
	if s.source == imageSource && data.Shape.IsZero() {
		return nil, usagef("-tangents image needs the images' size: give -shape")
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
		s.source, s.image = imageSource, source
	case pangolin.LocalPCA:
		s.source, s.pca = pcaSource, source
	case *pangolin.Model:
		s.source = fmt.Sprintf("%s, trained on %s", source.Kind(), plural(source.TrainingRows(), "row"))
	}

	var idle []fact
	if s.Tangents == nil {
		idle = append(idle, fact{name: "sides"})
	} else {
		idle = append(idle, fact{name: "metric"})
	}
	if s.source != imageSource {
		idle = append(idle, fact{name: "edges"})
	}
	if m.Classes() == nil {
		idle = append(idle, fact{name: "vote"})
	}
	return idle
}
