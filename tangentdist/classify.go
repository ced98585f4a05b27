package tangentdist

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// Leave-one-out tries at most mostLeftOut rows, each against all the others.
const mostLeftOut = 10_000

// chooseVote completes the rule. Tangents that lead from one class into another do
// harm, so an open penalty rises for as long as that lowers the errors.
func (m *Model) chooseVote(ctx context.Context, openPenalty bool) error {
	const penaltyGrowth, mostTries = 4, 6
	ids, asked := pick.Spread(m.rows.Rows, mostLeftOut), m.config.Rule
	best, least := m.config, len(ids)+1
	for range mostTries {
		lists, err := m.SearchSelf(ctx, nil, ids, cmp.Or(asked.K, min(knn.MaxChosenK, m.shortlistLength(1))))
		if err != nil {
			return err
		}
		rule, errors := asked.Choose(lists, ids, m.labels)
		if errors >= least {
			break
		}
		best.Rule, best.Penalty, least = rule, m.config.Penalty, errors
		if !openPenalty {
			break
		}
		m.config.Penalty *= penaltyGrowth
	}
	m.config = best
	return nil
}

// Classes returns one more than the greatest label, or 0 if the model has no labels.
func (m *Model) Classes() int { return m.classes }

// Classify returns the class that the query's nearest rows vote for. Unless
// probabilities is nil, it receives one for each class.
func (m *Model) Classify(probabilities, query []float32) (class int, err error) {
	if err := m.checkClasses(mat.RowVector(probabilities), 1, probabilities != nil); err != nil {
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
	if len(classes) != queries.Rows {
		return fmt.Errorf("%w: there is room for %d classes, and %d queries", ErrShape, len(classes), queries.Rows)
	}
	wanted := probabilities.Rows != 0 || probabilities.Cols != 0
	if err := cmp.Or(m.checkClasses(probabilities, queries.Rows, wanted), m.checkQueries(queries)); err != nil {
		return err
	}
	return m.serve(ctx, queries.Rows, m.config.K, m.outside(queries), func(query int, nearest []knn.Neighbor, w *worker) {
		var row []float32
		if wanted {
			row = probabilities.Row(query)
		}
		classes[query] = m.tally(row, nearest, w)
	})
}

func (m *Model) checkClasses(probabilities mat.Matrix, queries int, wanted bool) error {
	switch {
	case m.labels == nil:
		return check.BadConfig("the model was fitted without labels, so it cannot classify")
	case wanted:
		return check.Shape("the probabilities", probabilities, queries, m.classes)
	}
	return nil
}

func (m *Model) tally(probabilities []float32, nearest []knn.Neighbor, w *worker) (class int) {
	w.shares = scratch.Resize(w.shares, m.classes)
	class = m.config.Tally(w.shares, nearest, m.labels)
	for i := range probabilities {
		probabilities[i] = float32(w.shares[i])
	}
	return class
}
