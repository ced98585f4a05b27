package pangolin

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/parzen"
)

// Density is the [Method] for Parzen windows, their manifold forms and Gaussian
// mixtures. If the rows have labels, each class gets a density, and the model
// classifies by Bayes' rule. The zero Density is Parzen windows of a width that
// suits the data.
//
// Sigma is in scaled units. Weights count in the scaling too.
type Density struct {
	parzen.Config
	// Priors, unless nil, has a weight of at least 0 for every label. They need
	// not sum to 1. Nil gives each class the share that it has of the rows.
	Priors map[string]float64
}

func (Density) scaling(data *dataset.Data) Scaling { return usualScaling(data) }

func (d Density) fit(ctx context.Context, m *Model, data *dataset.Data, consume bool) error {
	labels, err := m.numberClasses(data)
	if err != nil {
		return err
	}
	priors, err := orderPriors(d.Priors, m.schema.Classes)
	if err != nil {
		return err
	}
	if d.Weights != nil && len(d.Weights) != data.X.Rows {
		return fmt.Errorf("%w: there are %d weights for %d rows", ErrShape, len(d.Weights), data.X.Rows)
	}
	if err := m.fitScaler(ctx, data, d.Weights); err != nil {
		return err
	}
	m.keepOrigin()
	rows, err := m.scaledRows(ctx, data, consume)
	if err != nil {
		return err
	}
	g := gaussians{columns: splitColumns(m.scaler)}
	if rows = g.columns.narrow(rows); labels == nil {
		g.sum, err = parzen.Fit(ctx, rows, d.Config)
	} else {
		g.sum, err = parzen.FitClassifier(ctx, rows, labels, parzen.ClassifierConfig{Config: d.Config, Priors: priors})
	}
	m.estimator, m.workers = g, d.Workers
	return err
}

// orderPriors lists priors in the order of the classes.
func orderPriors(priors map[string]float64, classes []string) (ordered []float64, err error) {
	if priors == nil {
		return nil, nil
	}
	if classes == nil {
		return nil, check.BadConfig("Priors need labels, and the data has none")
	}
	unused := maps.Clone(priors)
	for _, class := range classes {
		prior, ok := priors[class]
		if !ok {
			return nil, check.BadConfig("Priors lack the class %.40q", class)
		}
		ordered = append(ordered, prior)
		delete(unused, class)
	}
	if len(unused) > 0 {
		return nil, check.BadConfig("Priors name %.40q, which no row has as its label", slices.Sorted(maps.Keys(unused))[0])
	}
	return ordered, nil
}

// Density returns the settings of a density, with the automatic ones filled in
// and without the Weights. It reports false for a model of another kind.
func (m *Model) Density() (Density, bool) {
	g, ok := m.estimator.(gaussians)
	if !ok {
		return Density{}, false
	}
	d := Density{Config: g.sum.Config()}
	if c := g.bayes(); c != nil {
		d.Priors = map[string]float64{}
		for class, prior := range c.Priors() {
			d.Priors[m.schema.Classes[class]] = prior
		}
	}
	return d, true
}

const giveDensity = "give a normalised density"

// LogDensity returns the natural logarithm of the density at x. The density is
// in the input's units, whatever the scaling: over those it integrates to 1.
// That of a classifier is of all its classes together, in the priors' proportions.
//
// A column that the scaling found constant has no say in the settings. It counts
// as a Gaussian about its value, with Sigma as the deviation in its own units.
func (m *Model) LogDensity(x []float32) (logDensity float64, err error) {
	g, err := able[gaussians](m, giveDensity)
	if err != nil {
		return 0, err
	}
	err = m.withRow(x, func(z []float32) (err error) {
		logDensity, err = g.logDensity(z)
		return err
	})
	if err != nil {
		return 0, err
	}
	return logDensity + m.scaler.logJacobian, nil
}

// LogDensityBatch is [Model.LogDensity] for each row of data.
func (m *Model) LogDensityBatch(ctx context.Context, dst []float64, data *dataset.Data) error {
	g, err := able[gaussians](m, giveDensity)
	if err != nil {
		return err
	}
	if err := m.measureRows(ctx, dst, data, g.logDensityBatch); err != nil {
		return err
	}
	for i := range dst {
		dst[i] += m.scaler.logJacobian
	}
	return nil
}
