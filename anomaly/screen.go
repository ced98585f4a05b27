package anomaly

// Anomalies among the training rows would stretch the scaling, raise the threshold and
// vouch for their like. So rows that lie far from all but a few others are set aside first.

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	// A row's reach is the squared distance that takes in this share of the others, so a
	// smaller clump cannot hide in itself. A sample of the rows serves to measure it.
	reachShare, reachSample = 0.03, 1000
	// More than this share of the rows is no longer a few, but a part of what is normal.
	mostAside = 0.05
	// Quantiles of fewer rows say too little about their tail.
	leastScreened = 50
)

// screen takes the strange windows out of t, and returns their last rows in order.
func (t *training) screen(ctx context.Context) (aside []int, err error) {
	n := len(t.ends)
	if t.config.KeepAll || n < leastScreened {
		return nil, nil
	}
	scaling := fitScaling(t.x, t.ends, t.config)
	if t.config.Scaling == nil {
		scaling.resistOutliers(t.x, t.ends, t.config.Origin)
	}
	if err := t.scale(ctx, scaling); err != nil {
		return nil, err
	}
	picks := pick.Spread(n, reachSample)
	sample, err := t.newPool(ctx, pick.Rows(t.rows, picks), t.endsOf(picks))
	if err != nil {
		return nil, err
	}
	reaches, k := make([]float64, n), max(DefaultK, int(reachShare*float64(len(picks))))
	err = t.leaveOut(ctx, sample, k, func(i int, neighbors []knn.Neighbor) {
		last := neighbors[len(neighbors)-1]
		reaches[i] = last.Distance * last.Distance
	})
	if err != nil {
		return nil, err
	}

	// A row within two deviations of that many others is in their tail, however thin.
	limit := max(fence(reaches, int(mostAside*float64(n))), 2*2*usualVariance(t.rows))
	var kept []int
	for i, reach := range reaches {
		if reach <= limit {
			kept = append(kept, t.ends[i])
		} else {
			aside = append(aside, t.ends[i])
		}
	}
	t.ends = kept
	return aside, nil
}

func (t *training) endsOf(windows []int) []int {
	ends := make([]int, len(windows))
	for k, i := range windows {
		ends[k] = t.ends[i]
	}
	return ends
}

// usualVariance returns about that of a column, from pairs of rows, where a few wild ones have no say.
func usualVariance(rows mat.Matrix) float64 {
	random, squares := rand.NewPCG(1, 1), make([]float64, reachSample)
	row := func() []float32 { return rows.Row(int(random.Uint64() % uint64(rows.Rows))) }
	for i := range squares {
		squares[i] = squaredDistance(row(), row())
	}
	slices.Sort(squares)
	// For Gaussian rows, this quantile is near the mean however many columns there are.
	return squares[len(squares)*2/3] / float64(2*rows.Cols)
}

// fence returns the value beyond which at most some of these stand apart from the rest.
// On a logarithmic scale it lies twice as far past the ninth decile as that does past
// the median, so data with a heavy tail keeps it.
func fence(values []float64, most int) float64 {
	// leastRatio keeps the fence clear of rows whose distances are nearly all equal.
	const leastRatio = 1.5
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	median := sorted[n/2]
	for _, tail := range []float64{sorted[n-1-n/10], sorted[n-1-n/100]} {
		ratio := max(tail/median, leastRatio)
		// With a median of 0, most rows are repeats, and set no scale.
		if limit := tail * ratio * ratio; median > 0 && sorted[n-1-most] <= limit {
			return limit
		}
	}
	return sorted[n-1]
}
