package tangentdist

import (
	"cmp"
	"context"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// Classes returns one more than the greatest label, or 0 if the model has no labels.
func (m *Model) Classes() int { return m.classes }

// Classify returns the class that the query's nearest rows vote for. Unless
// probabilities is nil, it receives one for each class.
func (m *Model) Classify(probabilities, query []float32) (class int, err error) {
	if err := cmp.Or(m.checkLabelled(), check.Probabilities(probabilities, m.classes)); err != nil {
		return 0, err
	}
	w := m.workers.Get()
	defer m.workers.Put(w)
	nearest, err := m.search(w, query, m.config.K)
	if err != nil {
		return 0, err
	}
	return m.tally(probabilities, nearest, w), nil
}

// ClassifyBatch is Classify for each row of queries. The probabilities may be the zero Matrix.
func (m *Model) ClassifyBatch(ctx context.Context, classes []int, probabilities, queries mat.Matrix) error {
	if err := cmp.Or(m.checkLabelled(), check.Verdicts(classes, probabilities, queries.Rows, m.classes), m.checkQueries(queries)); err != nil {
		return err
	}
	return m.serve(ctx, queries.Rows, m.config.K, m.outside(queries), func(query int, nearest []knn.Neighbor, w *worker) {
		classes[query] = m.tally(check.OptionalRow(probabilities, query), nearest, w)
	})
}

func (m *Model) checkLabelled() error {
	if m.labels == nil {
		return check.BadConfig("the model was fitted without labels, so it cannot classify")
	}
	return nil
}

func (m *Model) tally(probabilities []float32, nearest []knn.Neighbor, w *worker) (class int) {
	w.votes = scratch.Resize(w.votes, m.classes)
	return m.config.Tally(probabilities, w.votes, nearest, m.labels)
}
