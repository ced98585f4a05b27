// Bayes' rule: P(class | x) = prior·p(x | class) / Σ prior·p(x | class).

package parzen

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// ClassifierConfig holds a classifier's settings. All classes share those of
// Config, and the automatic ones are chosen by held-out error.
type ClassifierConfig struct {
	Config
	// Priors has a weight of at least 0 for each class. Nil gives each class that of its rows.
	Priors []float64
}

// A Classifier has a density for each class. It never changes, and is safe to share between goroutines.
type Classifier struct {
	config    Config
	cols      int
	densities []*Model // nil for a class without rows
	priors    []float64
	joints    *scratch.Pool[[]float64]
}

// MaxClasses bounds the labels, which run from 0.
const MaxClasses = 1 << 16

// FitClassifier returns a classifier for rows whose classes are numbered from 0.
func FitClassifier(ctx context.Context, x mat.Matrix, labels []int, c ClassifierConfig) (*Classifier, error) {
	data, err := newTable(x, &c.Config)
	if err != nil {
		return nil, err
	}
	if err := check.LabelsBelow(labels, x.Rows, MaxClasses); err != nil {
		return nil, err
	}
	data.labels = labels
	masses := make([]float64, slices.Max(labels)+1)
	for i, label := range labels {
		masses[label] += data.weights[i]
	}
	if c.Priors == nil {
		c.Priors = masses
	}
	priors, err := normalise(c.Priors, len(masses), func(class int) bool { return masses[class] > 0 })
	if err != nil {
		return nil, err
	}
	config, err := choose(ctx, data, c.Config, priors)
	if err != nil {
		return nil, err
	}
	densities, err := fitModels(ctx, data.byClass(len(priors), func(int) bool { return true }), config)
	if err != nil {
		return nil, err
	}
	return newClassifier(config, x.Cols, densities, priors), nil
}

func newClassifier(c Config, cols int, densities []*Model, priors []float64) *Classifier {
	return &Classifier{c.kept(), cols, densities, priors, new(scratch.Pool[[]float64])}
}

// normalise returns priors that sum to 1.
func normalise(priors []float64, classes int, hasRows func(class int) bool) ([]float64, error) {
	if len(priors) != classes {
		return nil, check.BadConfig("there are %d priors for %d classes", len(priors), classes)
	}
	total, shares := sum(priors), make([]float64, classes)
	for class, prior := range priors {
		switch {
		case !(prior >= 0 && total > 0 && total <= math.MaxFloat64):
			return nil, check.BadConfig("class %d has the prior %v, of %v in all", class, prior, total)
		case prior > 0 && !hasRows(class):
			return nil, check.BadConfig("class %d has the prior %v, but no rows", class, prior)
		}
		shares[class] = prior / total
	}
	return shares, nil
}

// Config returns the settings, as [Model.Config] does.
func (c *Classifier) Config() Config { return c.config }

// Width returns the number of columns.
func (c *Classifier) Width() int { return c.cols }

// Classes returns one more than the greatest label.
func (c *Classifier) Classes() int { return len(c.priors) }

// Priors returns the classes' probabilities before a row is seen.
func (c *Classifier) Priors() []float64 { return slices.Clone(c.priors) }

// Density returns the density of one class, or nil if it had no rows.
func (c *Classifier) Density(class int) *Model {
	if c.densities[class] == nil {
		return nil
	}
	return c.densities[class].WithWorkers(c.config.Workers)
}

// WithWorkers returns the classifier with another cap on its threads.
func (c *Classifier) WithWorkers(workers int) *Classifier {
	view := *c
	view.config.Workers = max(0, workers)
	return &view
}

// WithPriors returns the classifier with other priors, which need not sum to 1.
func (c *Classifier) WithPriors(priors []float64) (*Classifier, error) {
	priors, err := normalise(priors, c.Classes(), func(class int) bool { return c.densities[class] != nil })
	if err != nil {
		return nil, err
	}
	return newClassifier(c.config, c.cols, c.densities, priors), nil
}

// Classify returns the likeliest class, or the first of several. Unless probabilities
// is nil, it receives one for each class. After its first call it allocates nothing.
func (c *Classifier) Classify(probabilities, x []float32) (class int, err error) {
	if err := check.Probabilities(probabilities, c.Classes()); err != nil {
		return 0, err
	}
	class, _, err = c.one(probabilities, x)
	return class, err
}

// LogDensity returns the log-density at x of all classes together, in the priors' proportions.
func (c *Classifier) LogDensity(x []float32) (float64, error) {
	_, logDensity, err := c.one(nil, x)
	return logDensity, err
}

func (c *Classifier) one(probabilities, x []float32) (class int, logDensity float64, err error) {
	if err := checkQueries(mat.RowVector(x), c.cols, 1); err != nil {
		return 0, 0, err
	}
	joint := c.joints.Get()
	defer c.joints.Put(joint)
	*joint = scratch.Resize(*joint, c.Classes())
	for class, prior := range c.priors {
		if (*joint)[class] = math.Log(prior); prior > 0 {
			(*joint)[class] += c.densities[class].summer.one(x)
		}
	}
	class, logDensity = decide(probabilities, *joint)
	return class, logDensity, nil
}

// decide applies Bayes' rule to each class's log(prior·density).
func decide(probabilities []float32, joint []float64) (class int, logDensity float64) {
	top, total := slices.Max(joint), 0.0
	for _, v := range joint {
		total += math.Exp(v - top)
	}
	for i := range probabilities {
		probabilities[i] = float32(math.Exp(joint[i]-top) / total)
	}
	return slices.Index(joint, top), top + math.Log(total)
}

// ClassifyBatch is Classify for each row of x. The probabilities may be the zero Matrix.
func (c *Classifier) ClassifyBatch(ctx context.Context, classes []int, probabilities, x mat.Matrix) error {
	if err := cmp.Or(check.Verdicts(classes, probabilities, x.Rows, c.Classes()), checkQueries(x, c.cols, len(classes))); err != nil {
		return err
	}
	return c.eachJoint(ctx, x, func(i int, joint []float64) { classes[i], _ = decide(check.OptionalRow(probabilities, i), joint) })
}

// LogDensityBatch is LogDensity for each row of x.
func (c *Classifier) LogDensityBatch(ctx context.Context, dst []float64, x mat.Matrix) error {
	if err := checkQueries(x, c.cols, len(dst)); err != nil {
		return err
	}
	return c.eachJoint(ctx, x, func(i int, joint []float64) { _, dst[i] = decide(nil, joint) })
}

// jointValues bounds the log-densities that a batch holds at once.
const jointValues = 1 << 18

// eachJoint gives take each row's log(prior·density) for every class.
func (c *Classifier) eachJoint(ctx context.Context, x mat.Matrix, take func(row int, joint []float64)) error {
	classes := c.Classes()
	step := min(x.Rows, jointValues/classes)
	joints, column := make([]float64, step*classes), make([]float64, step)
	for lo := 0; lo < x.Rows; lo += step {
		part := x.Slice(lo, min(lo+step, x.Rows))
		for class, prior := range c.priors {
			if prior > 0 {
				if err := c.densities[class].summer.batch(ctx, column[:part.Rows], part, nil, c.config.Workers); err != nil {
					return err
				}
			}
			logPrior := math.Log(prior)
			for i := range part.Rows {
				joints[i*classes+class] = logPrior + column[i]
			}
		}
		for i := range part.Rows {
			take(lo+i, joints[i*classes:][:classes])
		}
	}
	return ctx.Err()
}

// Sample is [Model.Sample] for all classes together. Unless classes is nil, it receives each row's.
func (c *Classifier) Sample(ctx context.Context, dst mat.Matrix, classes []int, seed uint64) error {
	if classes != nil {
		if err := check.Room(len(classes), dst.Rows); err != nil {
			return err
		}
	}
	return sample(ctx, dst, classes, seed, c.densities, c.priors, c.config.Workers)
}
