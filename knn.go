package pangolin

import (
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// KNN is the [Method] that keeps the training rows, to find a row's nearest
// neighbours among them and, if they have labels, to classify it by their votes.
// The zero KNN searches exactly, by Euclidean distance.
//
// Distances are between scaled rows. Without labels, [ScaleAuto] scales nothing.
type KNN struct {
	Metric   knn.Metric
	Strategy knn.Strategy
	// SaveOnly is for a model that will be saved and not queried. Loading builds
	// an index anyway, so Train makes none that it does not need itself, and the
	// model that it returns may have to scan every row.
	SaveOnly bool

	// K neighbours vote, and Sigma is the deviation of a Gaussian vote. If 0, they
	// are chosen by leave-one-out. Without labels K is only kept, for the caller.
	K     int
	Vote  knn.Vote
	Sigma float64

	// Tangents, unless nil, makes the distance a tangent distance, with the five
	// settings that follow as in [tangentdist.Config].
	Tangents  TangentSource
	Dim       int
	Step      float64
	Sides     tangentdist.Sides
	Penalty   float64
	Shortlist int

	// Workers caps the threads; 0 means GOMAXPROCS. It never changes the result.
	Workers int
	// Progress, if set, hears how many rows each stage of training has done.
	Progress func(done, total int)
}

func (KNN) scaling(data *dataset.Data) Scaling {
	if data.Labels == nil {
		return ScaleNone
	}
	return usualScaling(data)
}

func (c KNN) rule() knn.Rule { return knn.Rule{K: c.K, Vote: c.Vote, Sigma: c.Sigma} }

func (c KNN) check(labelled bool) error {
	switch {
	case !labelled && (c.Vote != knn.Uniform || c.Sigma != 0):
		return check.BadConfig("Vote and Sigma need labels, and the data has none")
	case c.Tangents == nil && (c.Dim != 0 || c.Step != 0 || c.Sides != tangentdist.Both || c.Penalty != 0 || c.Shortlist != 0):
		return check.BadConfig("Dim, Step, Sides, Penalty and Shortlist need Tangents")
	case c.Tangents != nil && (c.Metric != knn.Euclidean || c.Strategy != knn.Auto):
		return check.BadConfig("Metric and Strategy do not apply with Tangents")
	}
	return c.rule().Check()
}

func (c KNN) fit(ctx context.Context, m *Model, data *dataset.Data, consume bool) error {
	if err := c.check(data.Labels != nil); err != nil {
		return err
	}
	labels, err := m.numberClasses(data)
	if err != nil {
		return err
	}
	m.schema.Files = slices.Clone(data.Files)
	if err := m.fitScaler(ctx, data, nil); err != nil {
		return err
	}
	if c.Metric == knn.Euclidean {
		m.keepOrigin()
	}
	rows, err := m.scaledRows(ctx, data, consume)
	if err != nil {
		return err
	}

	var fitted estimator
	config := knn.Config{Metric: c.Metric, Strategy: c.Strategy, Borrow: true, Workers: c.Workers, Progress: c.Progress}
	if c.SaveOnly && (labels == nil || c.rule().Complete()) {
		config.Strategy = knn.Scan
	}
	plain := plainSettings{Metric: c.Metric, Strategy: c.Strategy, K: c.K}
	switch {
	case c.Tangents != nil:
		fitted, err = c.fitTangents(ctx, m, rows, labels)
	case labels != nil:
		v := voter{settings: plain}
		v.Classifier, err = knn.FitClassifier(ctx, rows, labels, knn.ClassifierConfig{Config: config, Rule: c.rule()})
		fitted = v
	default:
		x := index{settings: plain}
		x.Index, err = knn.Fit(ctx, rows, config)
		fitted = x
	}
	if err != nil {
		return err
	}
	m.estimator, m.workers = fitted.withWorkers(c.Workers), c.Workers // which also ends the reports of progress
	return nil
}

func (c KNN) fitTangents(ctx context.Context, m *Model, rows mat.Matrix, labels []int) (estimator, error) {
	config := tangentdist.Config{
		Dim: c.Dim, Step: c.Step, Sides: c.Sides, Penalty: c.Penalty, Shortlist: c.Shortlist,
		Rule: c.rule(), Workers: c.Workers, Progress: c.Progress,
	}
	if err := c.Tangents.configure(&config, m); err != nil {
		return nil, err
	}
	fitted, err := tangentdist.Fit(ctx, rows, labels, config)
	return tangentVoter{fitted}, err
}

// KNN returns the settings of a k-NN model, with the automatic ones filled in.
// It reports false for a model of another kind.
func (m *Model) KNN() (KNN, bool) {
	e, ok := m.estimator.(interface{ method() KNN })
	if !ok {
		return KNN{}, false
	}
	return e.method(), true
}
