package parzen

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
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

// distinctRows numbers the rows so that equal ones have equal numbers, in order of
// appearance. It returns those numbers and the first row of each.
func distinctRows(x mat.Matrix) (numbers, firsts []int) {
	order, numbers := ints.Range(0, x.Rows), make([]int, x.Rows)
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(slices.Compare(x.Row(a), x.Row(b)), a-b) })
	for i, row := range order {
		if numbers[row] = row; i > 0 && slices.Equal(x.Row(row), x.Row(order[i-1])) {
			numbers[row] = numbers[order[i-1]]
		}
	}
	for row, first := range numbers {
		if first == row {
			numbers[row], firsts = len(firsts), append(firsts, row)
		} else {
			numbers[row] = numbers[first]
		}
	}
	return numbers, firsts
}

// newSplits holds out equal rows together. Were a held-out row's copy trained on, the
// likelihood would grow without bound as σ shrank. A classifier's loss is bounded, and where rows
// repeat its queries will too, so its rows are held out singly. It also returns one of each distinct row.
func newSplits(data table, classes int, c *Config) ([]split, mat.Matrix, error) {
	numbers, firsts := distinctRows(data.rows)
	distinct, folds := len(firsts), cheapFolds
	if distinct < 2 {
		return nil, mat.Matrix{}, fmt.Errorf("%w: choosing settings needs two different rows; give Sigma, and also K, Dim and Components where they apply", ErrValue)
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
	return splits, data.pick(firsts).rows, nil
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

// spacing returns the median distance from one of some distinct rows to its nearest, over
// the root of the columns. That is the likeliest σ if only the nearest row counts.
func spacing(ctx context.Context, distinct mat.Matrix, workers int) (float64, error) {
	const mostTried = 64
	index, err := knn.Fit(ctx, distinct, knn.Config{Strategy: knn.Scan, Borrow: true, Workers: workers})
	if err != nil {
		return 0, err
	}
	ids := rand.New(rand.NewPCG(0, 2)).Perm(distinct.Rows)[:min(distinct.Rows, mostTried)]
	lists, err := index.SearchSelf(ctx, nil, ids, 1)
	if err != nil {
		return 0, err
	}
	slices.SortFunc(lists, func(a, b []knn.Neighbor) int { return cmp.Compare(a[0].Distance, b[0].Distance) })
	return lists[len(lists)/2][0].Distance / math.Sqrt(float64(distinct.Cols)), nil
}
