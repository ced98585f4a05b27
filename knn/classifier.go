package knn

import (
	"cmp"
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// ClassifierConfig holds a classifier's settings. The zero value gives a
// uniform vote among a number of neighbours chosen by leave-one-out.
type ClassifierConfig struct {
	Config
	Rule
}

// A Classifier gives a query the class that its nearest rows vote for. It never
// changes, and is safe to share between goroutines.
type Classifier struct {
	index   *Index
	labels  []int
	classes int
	rule    Rule
	ballots scratch.Pool[ballot]
}

// A ballot is the working memory of one call.
type ballot struct {
	voters  []Neighbor
	weights []float64
}

const (
	// MaxClasses bounds the labels, which run from 0.
	MaxClasses = check.MaxClasses
	// Leave-one-out tries at most maxLeftOut rows, each against all the others.
	maxLeftOut = 10_000
)

// FitClassifier returns a classifier for rows whose classes are numbered from 0.
func FitClassifier(ctx context.Context, rows mat.Matrix, labels []int, config ClassifierConfig) (*Classifier, error) {
	if err := cmp.Or(config.Rule.Check(), check.Labels(labels, rows.Rows)); err != nil {
		return nil, err
	}
	index, err := Fit(ctx, rows, config.Config)
	if err != nil {
		return nil, err
	}
	rule := config.Rule
	if !rule.Complete() {
		ids := pick.Spread(rows.Rows, maxLeftOut)
		lists, err := index.SearchSelf(ctx, nil, ids, cmp.Or(rule.K, MaxChosenK))
		if err != nil {
			return nil, err
		}
		rule, _ = rule.Choose(lists, ids, labels)
	}
	return newClassifier(index, slices.Clone(labels), rule), nil
}

func newClassifier(index *Index, labels []int, rule Rule) *Classifier {
	return &Classifier{index: index, labels: labels, classes: slices.Max(labels) + 1, rule: rule}
}

// WithWorkers returns the classifier with another cap on its threads, and no Progress.
func (c *Classifier) WithWorkers(workers int) *Classifier {
	return &Classifier{index: c.index.WithWorkers(workers), labels: c.labels, classes: c.classes, rule: c.rule}
}

// Rule returns the rule in use, with whatever leave-one-out chose.
func (c *Classifier) Rule() Rule { return c.rule }

// Classes returns one more than the greatest label.
func (c *Classifier) Classes() int { return c.classes }

// Len returns the number of training rows.
func (c *Classifier) Len() int { return len(c.labels) }

// Width returns the number of columns.
func (c *Classifier) Width() int { return c.index.cols }

// Metric returns the measure of distance.
func (c *Classifier) Metric() Metric { return c.index.Metric() }

// Search is [Index.Search] among the training rows.
func (c *Classifier) Search(dst []Neighbor, query []float32, k int) ([]Neighbor, error) {
	return c.index.Search(dst, query, k)
}

// SearchBatch is [Index.SearchBatch] among the training rows.
func (c *Classifier) SearchBatch(ctx context.Context, dst [][]Neighbor, queries mat.Matrix, k int) ([][]Neighbor, error) {
	return c.index.SearchBatch(ctx, dst, queries, k)
}

// Within is [Index.Within] among the training rows.
func (c *Classifier) Within(dst []Neighbor, query []float32, radius float64) ([]Neighbor, error) {
	return c.index.Within(dst, query, radius)
}

// WithinBatch is [Index.WithinBatch] among the training rows.
func (c *Classifier) WithinBatch(ctx context.Context, dst [][]Neighbor, queries mat.Matrix, radius float64) ([][]Neighbor, error) {
	return c.index.WithinBatch(ctx, dst, queries, radius)
}

// SearchSelf is [Index.SearchSelf] among the training rows.
func (c *Classifier) SearchSelf(ctx context.Context, dst [][]Neighbor, ids []int, k int) ([][]Neighbor, error) {
	return c.index.SearchSelf(ctx, dst, ids, k)
}

// WithinSelf is [Index.WithinSelf] among the training rows.
func (c *Classifier) WithinSelf(ctx context.Context, dst [][]Neighbor, ids []int, radius float64) ([][]Neighbor, error) {
	return c.index.WithinSelf(ctx, dst, ids, radius)
}

// Classify returns the query's class. Unless probabilities is nil, it receives one for each class.
func (c *Classifier) Classify(probabilities, query []float32) (class int, err error) {
	if err := check.Probabilities(probabilities, c.classes); err != nil {
		return 0, err
	}
	b := c.ballots.Get()
	defer c.ballots.Put(b)
	if b.voters, err = c.index.Search(b.voters, query, c.rule.K); err != nil {
		return 0, err
	}
	return c.tally(probabilities, b, b.voters), nil
}

// ClassifyBatch is Classify for each row of queries. The probabilities may be the zero Matrix.
func (c *Classifier) ClassifyBatch(ctx context.Context, classes []int, probabilities, queries mat.Matrix) error {
	if err := cmp.Or(check.Verdicts(classes, probabilities, queries.Rows, c.classes), c.index.checkQueries(queries)); err != nil {
		return err
	}
	return c.index.serve(ctx, request{
		snap: c.index.current.Load(), count: queries.Rows, queries: queries, goal: nearest(c.rule.K),
		deliver: func(i int, voters []Neighbor) {
			b := c.ballots.Get()
			defer c.ballots.Put(b)
			classes[i] = c.tally(check.OptionalRow(probabilities, i), b, voters)
		},
	})
}

func (c *Classifier) tally(probabilities []float32, b *ballot, voters []Neighbor) (class int) {
	b.weights = scratch.Resize(b.weights, c.classes)
	return c.rule.Tally(probabilities, b.weights, voters, c.labels)
}
