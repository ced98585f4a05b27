package pangolin

import (
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

// gaussians are the estimator that a Density fits. Its queries overwrite the
// scaled rows that they are given.
type gaussians struct {
	sum     gaussianSum // over the columns that vary
	columns columnSplit
}

// A gaussianSum is a *parzen.Model or a *parzen.Classifier.
type gaussianSum interface {
	Config() parzen.Config
	Width() int
	File() *modelfile.File
	LogDensity(z []float32) (float64, error)
	LogDensityBatch(ctx context.Context, dst []float64, z mat.Matrix) error
}

// bayes returns the classifier, or nil if the rows had no labels.
func (g gaussians) bayes() *parzen.Classifier {
	c, _ := g.sum.(*parzen.Classifier)
	return c
}

func (g gaussians) kind() string                   { return g.sum.Config().Estimator.String() }
func (g gaussians) file() (*modelfile.File, error) { return g.sum.File(), nil }

func (g gaussians) withWorkers(n int) estimator {
	switch sum := g.sum.(type) {
	case *parzen.Model:
		g.sum = sum.WithWorkers(n)
	case *parzen.Classifier:
		g.sum = sum.WithWorkers(n)
	}
	return g
}

func loadGaussians(m *Model, f *modelfile.File) (_ estimator, err error) {
	g := gaussians{columns: splitColumns(m.scaler)}
	if f.Kind() == parzen.ClassifierKind {
		g.sum, err = parzen.ClassifierFromFile(f, 0)
	} else {
		g.sum, err = parzen.FromFile(f, 0)
	}
	if err != nil {
		return nil, err
	}
	return g, damaged(check.Width("the density", g.sum.Width(), len(g.columns.varying)))
}

func (g gaussians) logDensity(z []float32) (float64, error) {
	if err := g.columns.check(mat.RowVector(z)); err != nil {
		return 0, err
	}
	constant := g.columns.logDensity(z, g.sum.Config().Sigma)
	varying, err := g.sum.LogDensity(g.columns.narrow(mat.RowVector(z)).Row(0))
	return varying + constant, err
}

func (g gaussians) logDensityBatch(ctx context.Context, dst []float64, z mat.Matrix) error {
	if err := g.columns.check(z); err != nil {
		return err
	}
	constant, sigma := make([]float64, z.Rows), g.sum.Config().Sigma
	for i := range constant {
		constant[i] = g.columns.logDensity(z.Row(i), sigma)
	}
	err := g.sum.LogDensityBatch(ctx, dst, g.columns.narrow(z))
	for i, v := range constant {
		dst[i] += v
	}
	return err
}

func (g gaussians) Classes() int {
	if c := g.bayes(); c != nil {
		return c.Classes()
	}
	return 0
}

func (g gaussians) Classify(probabilities, z []float32) (int, error) {
	if err := g.columns.check(mat.RowVector(z)); err != nil {
		return 0, err
	}
	return g.bayes().Classify(probabilities, g.columns.narrow(mat.RowVector(z)).Row(0))
}

func (g gaussians) ClassifyBatch(ctx context.Context, classes []int, probabilities, z mat.Matrix) error {
	if err := g.columns.check(z); err != nil {
		return err
	}
	return g.bayes().ClassifyBatch(ctx, classes, probabilities, g.columns.narrow(z))
}

func (g gaussians) sample(ctx context.Context, m *Model, z mat.Matrix, c SampleConfig) (labels []string, err error) {
	if c != (SampleConfig{Seed: c.Seed, Class: c.Class}) {
		return nil, check.BadConfig("Moves, Step and KeepNoise do not apply to %s, which is sampled exactly", g.kind())
	}
	defer g.columns.widen(z)
	varying := z.View(0, 0, z.Rows, len(g.columns.varying))
	if single, ok := g.sum.(*parzen.Model); ok {
		return nil, single.Sample(ctx, varying, c.Seed)
	}
	bayes, classes := g.bayes(), make([]int, z.Rows)
	if c.Class != "" {
		only := make([]float64, bayes.Classes())
		only[slices.Index(m.schema.Classes, c.Class)] = 1
		if bayes, err = bayes.WithPriors(only); err != nil {
			return nil, err
		}
	}
	if err := bayes.Sample(ctx, varying, classes, c.Seed); err != nil {
		return nil, err
	}
	labels = make([]string, z.Rows)
	for i, class := range classes {
		labels[i] = m.schema.Classes[class]
	}
	return labels, nil
}
