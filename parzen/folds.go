package parzen

import (
	"fmt"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/pick"
)

// A split holds some rows out, and has a table of the others for each class.
type split struct {
	parts []table
	held  table
}

const (
	// Splits are made until they hold out enoughHeld rows in all, or every row once.
	enoughHeld = 1000
	// Each holds out a share of the rows: a small one where fitting is cheap.
	cheapFolds, dearFolds = 10, 5
)

// newSplits holds out equal rows together. Were a held-out row's copy trained on, the
// likelihood would grow without bound as σ shrank. A classifier's loss is bounded, and where rows
// repeat its queries will too, so its rows are held out singly.
func newSplits(data table, classes int, c *Config) ([]split, error) {
	numbers, firsts := pick.Distinct(data.rows)
	distinct, folds := len(firsts), cheapFolds
	if distinct < 2 {
		return nil, fmt.Errorf("%w: choosing settings needs two different rows; give Sigma, and also K, Dim and Components where they apply", ErrValue)
	}
	groups, groupOf := distinct, numbers
	if data.labels != nil {
		groups, groupOf = len(numbers), ints.Range(0, len(numbers))
	}
	if c.Estimator == NonLocal || c.Estimator == Mixture {
		folds = dearFolds
	}
	if groups >= dearFolds*enoughHeld {
		folds = groups / enoughHeld
	}
	folds = min(folds, groups)
	turns := rand.New(rand.NewPCG(c.Seed, 1)).Perm(groups)
	splits := make([]split, min(folds, ints.CeilDiv(enoughHeld, groups/folds)))
	for fold := range splits {
		isHeld := func(row int) bool { return turns[groupOf[row]]%folds == fold }
		var held []int
		for row := range numbers {
			if isHeld(row) {
				held = append(held, row)
			}
		}
		splits[fold] = split{data.byClass(classes, func(row int) bool { return !isHeld(row) }), data.merge(held, numbers)}
	}
	return splits, nil
}

// merge is pick, but gives the copies of a row that share a label one place and their total weight.
func (t table) merge(ids, numbers []int) table {
	places, kept, weights := map[[2]int]int{}, []int{}, []float64{}
	for _, row := range ids {
		key := [2]int{numbers[row], t.label(row)}
		if _, seen := places[key]; !seen {
			places[key], kept, weights = len(kept), append(kept, row), append(weights, 0)
		}
		weights[places[key]] += t.weights[row]
	}
	merged := t.pick(kept)
	merged.weights = weights
	return merged
}
