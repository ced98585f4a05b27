// Measuring a row costs a trip to memory, and a query's limit falls as the search goes on. So the
// rows that pass a sieve wait, and only the likeliest are measured early, to bring the limit down for the rest.

package knn

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
)

// Past mostWaiting rows, and a few for each one wanted, all are measured.
const mostWaiting = 1024

// lowerBound may be negative, which still says how likely the row is to be near.
func lowerBound(square, slack float32) float32 {
	const rounding = 8 * roundoff
	// Comparing bits spares the care that max takes of NaN.
	root := float32(math.Sqrt(float64(math.Float32frombits(uint32(max(int32(math.Float32bits(square)), 0))))))
	return root*(1-rounding) - slack*(1+rounding)
}

func (w *sifting) followLimit(t *trail) { t.radius = roundUp(w.gain*math.Sqrt(t.limit) + w.offset) }

// scheduleReview waits until the time spent on passing rows would pay for a review.
func (w *sifting) scheduleReview(t *trail) {
	if t.wanted > w.rows {
		t.reviewAt = mostWaiting
		return
	}
	worth := float64(t.wanted) * (1 + measureCost(w.wide.width)/waitCost)
	t.reviewAt = len(t.waiting) + int(min(max(worth, float64(len(t.waiting)/2)), float64(mostWaiting+t.wanted)))
}

// likely returns how many rows with the least bounds hold most of those that are wanted.
func (t *trail) likely() int {
	const narrowExcess = 4
	if t.code == &t.narrowCode {
		return narrowExcess * min(t.wanted, math.MaxInt/narrowExcess)
	}
	return t.wanted
}

func (w *sifting) reviewIfDue(t *trail) {
	if len(t.waiting) < t.reviewAt {
		return
	}
	w.measureLikeliest(t, t.likely())
	if len(t.waiting) > mostWaiting && (len(t.waiting)-mostWaiting)/8 > t.wanted {
		w.measureAll(t)
	}
	w.scheduleReview(t)
}

func (w *sifting) measureAll(t *trail) {
	for n := t.likely(); len(t.waiting) > 0; n = 3 * min(n, len(t.waiting)) {
		w.measureLikeliest(t, n)
	}
}

// measureLikeliest measures the n waiting rows with the least bounds, and drops
// the others that the new limit rules out.
func (w *sifting) measureLikeliest(t *trail, n int) {
	n = min(n, len(t.waiting))
	selectLeast(t.waiting, n)
	if likeliest := t.waiting[:n]; t.code == &t.wideCode {
		w.measure(t, likeliest)
	} else {
		for likeliest = w.tighten(t, likeliest); len(likeliest) > 0; {
			first := len(likeliest)
			if first > asm.BlockRows {
				first = min(first, max(t.wanted, first/8))
			}
			selectLeast(likeliest, first)
			w.measure(t, likeliest[:first])
			likeliest = t.passing(likeliest[first:])
		}
	}
	t.measured += n
	t.waiting = t.waiting[:copy(t.waiting, t.passing(t.waiting[n:]))]
}

// passing moves the rows that the trail's limit does not rule out to the front, and returns them.
func (t *trail) passing(rows []keyed) []keyed { return rows[:partition(rows, keyCeiling(t.radius))] }

// measure offers the trail those of some rows that pass when their turn comes.
func (w *sifting) measure(t *trail, rows []keyed) {
	sortFew(rows)
	x := w.part.rows
	lead := 1 + prefetchValues/x.Cols
	for i, k := range rows {
		if k > keyCeiling(t.radius) {
			continue
		}
		var next []float32
		if i+lead < len(rows) {
			next = x.Row(w.row(rows[i+lead].row()))
		}
		t.measure(w.part, w.row(k.row()), next)
		w.cost += measureCost(x.Cols)
		w.followLimit(t)
	}
}

// tighten gives rows the bounds of their wide codes, and returns those that still pass.
func (w *sifting) tighten(t *trail, rows []keyed) []keyed {
	codes, lead := w.wide.codes, 1+4*prefetchValues/w.wide.width
	for i, k := range rows {
		square := codes.Square(k.row(), &t.wideCode, rows[min(i+lead, len(rows)-1)].row())
		rows[i] = keyRow(lowerBound(square, codes.Slack(k.row())+t.wideCode.Slack), k.row())
	}
	w.cost += float64(len(rows)) * tightenCost(w.wide.width)
	return t.passing(rows)
}

// prefetchValues is how far ahead of the measuring the memory should be asked for.
const prefetchValues = 384
