package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/plot"
	"github.com/pangolin-ml/pangolin/tangentdist"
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

// A subject is what a picture is drawn from.
type subject struct {
	console      *console
	models       []namedModel  // only a density, a spectrum and tangents show more than the first
	data         *dataset.Data // read with the first model's options, or nil
	n, dim       int           // 0 leaves the choice to the picture
	pcaNeighbors int           // likewise
	walk         pangolin.SampleConfig
	normalLabel  string
	workers      int
}

// A namedModel that has only a name stands for a value of -tangents.
type namedModel struct {
	*pangolin.Model
	name string
}

func (s subject) model() *pangolin.Model { return s.models[0].Model }

func (s subject) hasImages() bool { return !s.model().Shape().IsZero() }

// howMany returns the number of things to show, given what suits images and a table.
func (s subject) howMany(images, table int) int {
	if s.hasImages() {
		return cmp.Or(s.n, images)
	}
	return cmp.Or(s.n, table)
}

// rows returns the rows to show: the first images of a file, or rows from all
// through a table or a folder, which is in order of class.
func (s subject) rows(images, table int) *dataset.Data {
	n := s.howMany(images, table)
	if s.hasImages() && s.data.Files == nil {
		return pick(s.data, n, n)
	}
	return pick(s.data, n, s.data.X.Rows)
}

// pick returns up to n rows, evenly spaced among the first ones of data.
func pick(data *dataset.Data, n, among int) *dataset.Data {
	among = min(among, data.X.Rows)
	picked := *data
	picked.X, picked.Labels, picked.Files = mat.New(min(n, among), data.X.Cols), nil, nil
	for k := range picked.X.Rows {
		i := int(int64(k) * int64(among) / int64(picked.X.Rows))
		copy(picked.X.Row(k), data.X.Row(i))
		if data.Labels != nil {
			picked.Labels = append(picked.Labels, data.Labels[i])
		}
	}
	return &picked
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

func (s subject) tangents(ctx context.Context) (plot.Figure, error) {
	k, err := s.tangentCount(ctx)
	if err != nil {
		return nil, err
	}
	rows := s.rows(max(16/len(s.models), 1), 1500)
	var sets []plot.NamedTangents
	var names []string
	for _, m := range s.models {
		if m.Model == nil {
			if m, err = s.fitSource(ctx, m.name, k); err != nil {
				return nil, err
			}
		}
		tangents, values := mat.New(rows.X.Rows*k, m.Width()), mat.New(rows.X.Rows, k)
		if err := m.TangentsBatch(ctx, tangents, values, rows); err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		sets, names = append(sets, plot.NamedTangents{Name: m.name, Tangents: tangents}), append(names, m.name)
	}
	if len(sets) > 1 && s.hasImages() {
		s.console.notef("each image has these columns of tangents: %s", strings.Join(names, ", "))
	}
	return plot.CompareTangents(rows.X, sets, features(s.model(), rows.Origin))
}

// tangentCount returns how many tangents to show at each row.
func (s subject) tangentCount(ctx context.Context) (int, error) {
	switch m := s.model(); {
	case s.dim > 0:
		return s.dim, checkDim(m, s.dim)
	case s.hasImages():
		const most = tangentdist.ImageTangents
		return min(cmp.Or(m.Dim(), m.CodeWidth()), most, m.Width()), nil
	case m.Dim() > 0:
		return m.Dim(), nil
	default:
		return estimateDim(ctx, s.console, m, s.data)
	}
}

// fitSource returns a model of the data whose k tangents are those of local PCA or of images.
func (s subject) fitSource(ctx context.Context, source string, k int) (namedModel, error) {
	method := pangolin.KNN{Tangents: pangolin.ImageTangents{}, Dim: k, Sides: tangentdist.Query, Workers: s.workers}
	name := "image deformations"
	if source == pcaSource {
		const enough = 20 // to see past the noise
		n := min(cmp.Or(s.pcaNeighbors, max(2*k, enough)), s.data.X.Rows)
		method.Tangents, name = pangolin.LocalPCA{Neighbors: n}, "local PCA of "+plural(n, "row")
	}
	unlabelled := *s.data
	unlabelled.Labels = nil
	m, err := pangolin.Train(ctx, &unlabelled, pangolin.Config{Method: method, Scaling: s.model().Scaling()})
	return namedModel{m, name}, err
}

// spectrumSize returns the rows at which to take a spectrum, and how many of its values to show.
func (s subject) spectrumSize() (rows *dataset.Data, values int) {
	values = 30
	for _, m := range s.models {
		values = max(values, 2*m.Dim())
	}
	return pick(s.data, cmp.Or(s.n, 100), s.data.X.Rows), cmp.Or(s.dim, values)
}

// jacobians measures each model at the same rows.
func (s subject) jacobians(ctx context.Context) ([]plot.Jacobians, error) {
	rows, wanted := s.spectrumSize()
	var all []plot.Jacobians
	for _, m := range s.models {
		n, k := rows.X.Rows, min(wanted, m.CodeWidth(), m.Width())
		j := plot.Jacobians{Name: m.name, Values: mat.New(n, k), SquaredNorms: make([]float32, n)}
		err := cmp.Or(m.TangentsBatch(ctx, mat.New(n*k, m.Width()), j.Values, rows), m.JacobianNorms(ctx, j.SquaredNorms, rows))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		all = append(all, j)
	}
	return all, nil
}

func (s subject) spectrum(ctx context.Context) (plot.Figure, error) {
	for _, m := range s.models {
		if isEnergy(m.Model) != isEnergy(s.model()) {
			return nil, usagef("the spectra of an energy and an auto-encoder cannot be compared")
		}
	}
	if isEnergy(s.model()) {
		return s.curvatures(ctx)
	}
	all, err := s.jacobians(ctx)
	return plot.Spectrum(all...), err
}

func (s subject) curvatures(ctx context.Context) (plot.Figure, error) {
	rows, wanted := s.spectrumSize()
	var all []plot.Hessians
	for _, m := range s.models {
		h := plot.Hessians{Name: m.name, Values: mat.New(rows.X.Rows, min(wanted, m.Width())), Curvature: m.EnergyModel().Curvature()}
		if err := m.Curvatures(ctx, h.Values, rows); err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		all = append(all, h)
	}
	return plot.Curvatures(all...), nil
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
