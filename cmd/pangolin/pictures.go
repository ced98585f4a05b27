package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/plot"
)

// A picture is one of the things that can be plotted.
type picture struct {
	name   string
	need   need
	data   dataUse
	figure figureMaker
}

type figureMaker func(subject, context.Context) (plot.Figure, error)

type dataUse int

const (
	ignoresData dataUse = iota
	takesData
	needsData
)

var pictures = []picture{
	{"filters", needsEncoder, ignoresData, subject.filters},
	{"reconstructions", needsNetwork, needsData, subject.reconstructions},
	{"embedding", needsEncoder, needsData, subject.embedding},
	{"tangents", needsTangents, needsData, subject.tangents},
	{"spectrum", needsNetwork, needsData, subject.spectrum},
	{"samples", needsSampler, takesData, subject.samples},
	{"density", needsDensity, takesData, subject.density},
	{"scores", needsDetector, needsData, subject.scores},
	{"loss", needsHistory, ignoresData, subject.loss},
}

// features describes rows of m's columns that have the given origin.
func features(m *pangolin.Model, origin []float64) plot.Features {
	black, white := m.PixelRange()
	return plot.Features{Shape: plot.Shape(m.Shape()), Black: black, White: white, Names: m.Columns(), Origin: origin}
}

func (s subject) filters(context.Context) (plot.Figure, error) {
	weights := filtersOf(s.model())
	return plot.Filters(weights.Slice(0, min(s.howMany(100, 64), weights.Rows)), features(s.model(), nil))
}

func (s subject) reconstructions(ctx context.Context) (plot.Figure, error) {
	inputs, outputs := s.rows(48, 1000), new(dataset.Data)
	if err := s.model().ReconstructBatch(ctx, outputs, inputs); err != nil {
		return nil, err
	}
	return plot.Reconstructions(inputs.X, outputs.X, features(s.model(), outputs.Origin))
}

func (s subject) embedding(ctx context.Context) (plot.Figure, error) {
	rows := pick(s.data, cmp.Or(s.n, 3000), s.data.X.Rows)
	codes := mat.New(rows.X.Rows, s.model().CodeWidth())
	if err := s.model().EncodeBatch(ctx, codes, rows); err != nil {
		return nil, err
	}
	return plot.Embedding(codes, rows.Labels)
}

// density is drawn about the rows of the data, or else about the first model's samples.
func (s subject) density(ctx context.Context) (plot.Figure, error) {
	rows := new(dataset.Data)
	if s.data != nil {
		rows = pick(s.data, cmp.Or(s.n, 3000), s.data.X.Rows)
	} else if err := s.model().Sample(ctx, rows, s.howMany(100, 1000), s.walk); err != nil {
		return nil, err
	}
	var landscapes []plot.Landscape
	for _, m := range s.models {
		_, query := likelihoodOf(m.Model)
		landscapes = append(landscapes, plot.Landscape{Name: m.name, Energy: isEnergy(m.Model), At: func(dst []float64, x mat.Matrix) error {
			if err := query(ctx, dst, &dataset.Data{X: x, Origin: rows.Origin, Columns: rows.Columns}); err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
			return nil
		}})
	}
	if s.hasImages() {
		s.console.notef("the likeliest of %s stand above the least likely", plural(rows.X.Rows, "image"))
	}
	return plot.Density(rows.X, s.data != nil, features(s.model(), rows.Origin), landscapes...)
}

func (s subject) samples(ctx context.Context) (plot.Figure, error) {
	var samples dataset.Data
	if err := s.model().Sample(ctx, &samples, s.howMany(100, 1000), s.walk); err != nil {
		return nil, err
	}
	var background mat.Matrix
	if s.data != nil {
		background = pick(s.data, 3000, s.data.X.Rows).X
	}
	return plot.Samples(samples.X, background, features(s.model(), samples.Origin))
}

func (s subject) scores(ctx context.Context) (plot.Figure, error) {
	results := make([]anomaly.Result, s.data.X.Rows)
	if err := s.model().ScoreBatch(ctx, results, s.data); err != nil {
		return nil, err
	}
	scores := make([]float64, len(results))
	for i, r := range results {
		scores[i] = r.Score
	}
	anomalous, err := pangolin.Anomalies(s.data.Labels, s.normalLabel)
	if err != nil {
		return nil, withNormalHint(err)
	}
	return plot.Scores(scores, s.model().Detector().Threshold(), anomalous)
}

// loss charts each stage of training on its own, since their losses measure different things.
func (s subject) loss(context.Context) (plot.Figure, error) {
	history, heldRowsOut := historyOf(s.model())
	if len(history) == 0 {
		return nil, fmt.Errorf("%s holds no record of its training", s.models[0].name)
	}
	var charts []plot.Chart
	for len(history) > 0 {
		var training, heldOut []float64
		for stage := history[0].Stage; len(history) > 0 && history[0].Stage == stage; history = history[1:] {
			training, heldOut = append(training, history[0].Loss), append(heldOut, history[0].HeldOut)
		}
		c := plot.Loss(training, heldOut)
		if !heldRowsOut {
			c = plot.Loss(training, nil)
		}
		charts = append(charts, c)
	}
	if len(charts) == 1 {
		return charts[0], nil
	}
	for i := range charts {
		charts[i].Title, charts[i].Width, charts[i].Height = fmt.Sprint("Stage ", i+1), 520, 360
	}
	return plot.Panels{Title: "Loss during training", Charts: charts}, nil
}
