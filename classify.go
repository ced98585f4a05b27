package pangolin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/natural"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// A classifier gives scaled rows their classes, which are numbered from 0.
type classifier interface {
	Classes() int
	Classify(probabilities, z []float32) (class int, err error)
	ClassifyBatch(ctx context.Context, classes []int, probabilities, z mat.Matrix) error
}

// Classes returns the distinct labels of the training data, or nil if the model
// does not classify. Numbers come first, in order of size, and then other text.
func (m *Model) Classes() []string { return slices.Clone(m.schema.Classes) }

// numberClasses records the data's classes, and returns each row's. It returns nil if there are no labels.
func (m *Model) numberClasses(data *dataset.Data) ([]int, error) {
	if data.Labels == nil {
		return nil, nil
	}
	numbers := map[string]int{}
	for i, label := range data.Labels {
		if !utf8.ValidString(label) { // the model file could not hold it
			return nil, fmt.Errorf("%w: the label of row %d is not UTF-8", ErrValue, i)
		}
		numbers[label] = 0
	}
	m.schema.Classes = slices.SortedFunc(maps.Keys(numbers), natural.Compare)
	for class, label := range m.schema.Classes {
		numbers[label] = class
	}
	classes := make([]int, len(data.Labels))
	for i, label := range data.Labels {
		classes[i] = numbers[label]
	}
	return classes, nil
}

func (m *Model) classifier() (classifier, error) {
	if c, ok := m.estimator.(classifier); ok && c.Classes() > 0 {
		return c, nil
	}
	return nil, m.errCannot("classify, which needs mtc, or k-NN or a density trained with labels")
}

// Classify returns the label that x most probably has. Unless probabilities is
// nil, it receives one for each of [Model.Classes].
func (m *Model) Classify(probabilities, x []float32) (label string, err error) {
	c, err := m.classifier()
	if err != nil {
		return "", err
	}
	var class int
	err = m.withRow(x, func(z []float32) (err error) {
		class, err = c.Classify(probabilities, z)
		return err
	})
	if err != nil {
		return "", err
	}
	return m.schema.Classes[class], nil
}

// ClassifyBatch is [Model.Classify] for each row of data. The probabilities may
// be the zero Matrix.
func (m *Model) ClassifyBatch(ctx context.Context, labels []string, probabilities mat.Matrix, data *dataset.Data) error {
	c, err := m.classifier()
	if err != nil {
		return err
	}
	in, err := m.input(data)
	if err != nil {
		return err
	}
	classes := make([]int, len(labels))
	if err := check.Verdicts(classes, probabilities, data.X.Rows, c.Classes()); err != nil {
		return err
	}
	return in.eachOf(ctx, searchValues, func(z mat.Matrix, lo, hi int) error {
		var part mat.Matrix
		if probabilities.Rows > 0 {
			part = probabilities.Slice(lo, hi)
		}
		if err := c.ClassifyBatch(ctx, classes[lo:hi], part, z); err != nil {
			return err
		}
		for i := lo; i < hi; i++ {
			labels[i] = m.schema.Classes[classes[i]]
		}
		return nil
	})
}
