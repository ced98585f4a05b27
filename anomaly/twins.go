package anomaly

// The threshold comes from scoring each training row by the others. A row that has a twin
// among them, which a new row will not have, scores too low. Twins come from copying, and
// from readings that change slowly. A Window deals with both; this file does so for a table.

import (
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// Fewer distinct rows than this can show what follows by chance.
const leastForTwins = 50

// dropCopies keeps one of each set of equal rows, if some column is so fine-grained that they
// cannot be equal by chance. A set far larger than is usual is a state that recurs, and keeps its weight.
func (t *training) dropCopies() {
	x := pick.Rows(t.x, t.ends)
	numbers, firsts := pick.Distinct(x)
	if len(firsts) == x.Rows || len(firsts) < leastForTwins || !fineGrained(x, firsts) {
		return
	}
	counts := make([]int, len(firsts))
	for _, number := range numbers {
		counts[number]++
	}
	usual := slices.Sorted(slices.Values(counts))[len(counts)/2]
	for number, count := range counts {
		if counts[number] = 1; count > 8*usual {
			counts[number] = ints.CeilDiv(count, usual)
		}
	}
	kept := t.ends[:0]
	for i, number := range numbers {
		if counts[number]--; counts[number] >= 0 {
			kept = append(kept, t.ends[i])
		}
	}
	t.ends = kept
}

// fineGrained reports whether some column alone tells most of a sample of the rows apart.
func fineGrained(x mat.Matrix, rows []int) bool {
	picks := pick.Spread(len(rows), 200)
	values := make([]float32, len(picks))
	for j := range x.Cols {
		for k, i := range picks {
			values[k] = x.At(rows[i], j)
		}
		if slices.Sort(values); 2*len(slices.Compact(values)) > len(picks) {
			return true
		}
	}
	return false
}

// noticeSeries gives a table the gap of a series, if many of its rows are nearest to those
// beside them. So they are in a sorted table, which needs none.
func (t *training) noticeSeries(ctx context.Context) error {
	if len(t.ends) < leastForTwins || t.sorted() {
		return nil
	}
	if err := t.scale(ctx, fitScaling(t.x, t.ends, t.config)); err != nil {
		return err
	}
	index, err := knn.Fit(ctx, t.rows, knn.Config{Strategy: knn.Scan, Borrow: true, Workers: t.config.Workers})
	if err != nil {
		return err
	}
	picks, beside := pick.Spread(len(t.ends), 64), 0
	lists, err := index.SearchBatch(ctx, nil, pick.Rows(t.rows, picks), 2)
	for k, list := range lists {
		if slices.ContainsFunc(list, func(n knn.Neighbor) bool { return n.Distance > 0 && (n.ID == picks[k]-1 || n.ID == picks[k]+1) }) {
			beside++
		}
	}
	if 4*beside > len(picks) {
		t.asSeries()
	}
	return err
}

// sorted reports whether the rows are in the order of a column that changes in most of them.
func (t *training) sorted() bool {
	for j := range t.x.Cols {
		if courseOf(t.x, j, t.ends).sorts(len(t.ends)) {
			return true
		}
	}
	return false
}
