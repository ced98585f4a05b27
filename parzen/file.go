package parzen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/mat"
)

// The kinds of model file.
const (
	Kind           = "density"
	ClassifierKind = "bayes"
)

// MarshalBinary returns the model as a model file.
func (m *Model) MarshalBinary() ([]byte, error) { return m.File().Encode() }

// File returns the model as a part for a larger model file.
func (m *Model) File() *modelfile.File {
	f, g := modelfile.New(Kind), m.terms
	f.SetJSON("config", m.config)
	f.SetMatrix("means", g.centres)
	f.SetMatrix("directions", g.directions)
	f.SetMatrix("spreads", g.spreads)
	f.SetFloat64s("sigmas", g.sigmas)
	f.SetFloat64s("weights", g.weights)
	switch m.config.Estimator {
	case NonLocal:
		f.SetMatrix("rows", m.rows)
	case Manifold:
		ids := make([]float64, len(g.neighbors))
		for i, id := range g.neighbors {
			ids[i] = float64(id)
		}
		f.SetFloat64s("neighbors", ids)
	}
	return f
}

// Load returns the model that MarshalBinary saved.
func Load(data []byte) (*Model, error) {
	f, err := modelfile.Decode(data, Kind)
	if err != nil {
		return nil, err
	}
	return FromFile(f, 0)
}

// FromFile undoes File, for a model with the given cap on its threads.
func FromFile(f *modelfile.File, workers int) (*Model, error) {
	c := Config{Workers: max(0, workers)}
	g := gaussians{search: new(search)}
	var errs [6]error
	errs[0] = f.JSON("config", &c)
	g.centres, errs[1] = f.Matrix("means")
	g.directions, errs[2] = f.Matrix("directions")
	g.spreads, errs[3] = f.Matrix("spreads")
	g.sigmas, errs[4] = f.Float64s("sigmas")
	g.weights, errs[5] = f.Float64s("weights")
	rows, err := g.centres, cmp.Or(errs[:]...)
	if err == nil && c.Estimator == NonLocal {
		rows, err = f.Matrix("rows")
	} else if err == nil && c.Estimator == Manifold {
		g.neighbors, err = loadNeighbors(f, g.len(), min(c.K, g.len()-1))
	}
	if err != nil {
		return nil, err
	}
	if err := checkLoaded(&c, &g, rows); err != nil {
		return nil, fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	return newModel(context.Background(), c, g, rows)
}

func loadNeighbors(f *modelfile.File, rows, k int) ([]int32, error) {
	values, err := f.Float64s("neighbors")
	if err != nil {
		return nil, err
	}
	if int64(len(values)) != int64(rows)*int64(k) {
		return nil, fmt.Errorf("%w: it lists %d neighbours, and needs %d for each of %d rows", ErrDamaged, len(values), k, rows)
	}
	ids := make([]int32, len(values))
	for i, v := range values {
		if !(v >= 0 && v < float64(rows)) {
			return nil, fmt.Errorf("%w: one of its neighbours is %v", ErrDamaged, v)
		}
		ids[i] = int32(v)
	}
	return ids, nil
}

func checkLoaded(c *Config, g *gaussians, rows mat.Matrix) error {
	n, cols, dim := g.len(), g.cols(), g.dim()
	switch {
	case n < 1 || cols < 1 || dim > cols || len(g.sigmas) != n || len(g.weights) != n:
		return fmt.Errorf("it has %d×%d means, %d directions for each, %d sigmas and %d weights", n, cols, dim, len(g.sigmas), len(g.weights))
	case !c.complete():
		return errors.New("its settings are incomplete")
	case !(slices.Min(g.sigmas) >= MinSigma && slices.Max(g.sigmas) <= math.MaxFloat32):
		return errors.New("a sigma is out of range")
	case !(slices.Min(g.weights) >= square(leastWeight) && slices.Max(g.weights) <= mostWeight):
		return errors.New("a weight is out of range")
	case c.Estimator == Parzen && dim > 0, c.Estimator <= Manifold && slices.Min(g.sigmas) != slices.Max(g.sigmas):
		return fmt.Errorf("its Gaussians are not those of %v", c.Estimator)
	}
	err := cmp.Or(
		c.check(), check.Shape("the rows", rows, n, cols),
		check.Shape("the spreads", g.spreads, n, dim), check.Shape("the directions", g.directions, n*dim, cols),
	)
	for _, m := range []mat.Matrix{g.centres, g.spreads, rows} {
		if err == nil {
			err = check.Finite(m)
		}
	}
	for i := 0; err == nil && i < g.directions.Rows; i++ {
		if v := g.directions.Row(i); !(asm.SquaredDistance(v, 1, v, 0, nil) <= 1.001) {
			err = fmt.Errorf("direction %d is not a unit vector", i)
		}
	}
	return err
}

// MarshalBinary returns the classifier as a model file.
func (c *Classifier) MarshalBinary() ([]byte, error) { return c.File().Encode() }

// File returns the classifier as a part for a larger model file.
func (c *Classifier) File() *modelfile.File {
	f := modelfile.New(ClassifierKind)
	f.SetFloat64s("priors", c.priors)
	for class, m := range c.densities {
		if m != nil {
			f.Nest(className(class), m.File())
		}
	}
	return f
}

func className(class int) string { return fmt.Sprint("class.", class) }

// LoadClassifier returns the classifier that MarshalBinary saved.
func LoadClassifier(data []byte) (*Classifier, error) {
	f, err := modelfile.Decode(data, ClassifierKind)
	if err != nil {
		return nil, err
	}
	return ClassifierFromFile(f, 0)
}

// ClassifierFromFile undoes File, for a classifier with the given cap on its threads.
func ClassifierFromFile(f *modelfile.File, workers int) (*Classifier, error) {
	priors, err := f.Float64s("priors")
	if err != nil {
		return nil, err
	}
	if len(priors) > MaxClasses || !(math.Abs(sum(priors)-1) < 1e-9) {
		return nil, fmt.Errorf("%w: it has %d priors, which sum to %v", ErrDamaged, len(priors), sum(priors))
	}
	var first *Model
	densities := make([]*Model, len(priors))
	for class := range densities {
		if !f.Has(className(class)) {
			continue
		}
		inner, err := f.Inner(className(class), Kind)
		if err != nil {
			return nil, err
		}
		if densities[class], err = FromFile(inner, workers); err != nil {
			return nil, err
		}
		if first = cmp.Or(first, densities[class]); densities[class].Width() != first.Width() {
			return nil, fmt.Errorf("%w: its classes differ in width", ErrDamaged)
		}
	}
	if _, err := normalise(priors, len(priors), func(class int) bool { return densities[class] != nil }); err != nil {
		return nil, fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	return newClassifier(first.config, first.Width(), densities, priors), nil
}
