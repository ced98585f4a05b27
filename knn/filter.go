// The filter passes queries over the codes of a sieve, and measures only the
// rows whose lower bound is within a query's limit. Measuring a row costs a trip
// to memory, and the limit falls as the search goes on. So such rows wait, and
// only the likeliest are measured early, to bring the limit down for the rest.

package knn

import (
	"math"
	"math/bits"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/scratch"
)

// A filter has a sieve of the rows' full width, and perhaps a narrow one in the
// principal directions. A query unlike the rows gets little from the narrow one,
// and moves to the wide one when it has let too many through.
type filter struct {
	narrow, wide *sieve
	rows         int
	members      []int32 // the part's rows that the sieves hold, or nil for all
	// A distance d between scaled rows is at most gain·d + offset between their projections.
	gain, offset float64
}

func (f *filter) strategy() Strategy { return Filter }

// row returns the part's number for a sieve's ith row.
func (f *filter) row(i int) int {
	if f.members != nil {
		return int(f.members[i])
	}
	return i
}

// A trail is one probe's state in a filter.
type trail struct {
	*probe
	code     asm.Code
	radius   float32 // the probe's limit, as the sieves see it
	next     int     // the first row not yet sifted
	waiting  []keyed // rows, under their lower bounds
	reviewAt int     // the number waiting that calls for a review
	measured int
}

// A sifting is a group of probes on their way through a filter.
type sifting struct {
	*filter
	part    *part
	trails  []trail
	active  []*trail
	encoder encoder
	hits    *asm.Hits

	cost float64 // so far, as plan.go counts it
}

const (
	// A run of at most sweepRows rows and sweepBytes of codes stays in cache while all queries pass over it.
	sweepRows, sweepBytes = 512, 1 << 17
	// Past mostWaiting rows, and a few for each one wanted, all are measured.
	mostWaiting = 1024
	// Queries are projected encodedAtOnce at a time.
	encodedAtOnce = 48
)

func (f *filter) find(s *searcher, p *part, probes []*probe) {
	w := &s.sifting
	w.filter, w.part, w.trails = f, p, scratch.Resize(w.trails, len(probes))
	if w.hits == nil {
		w.hits = new(asm.Hits)
	}
	for i := range w.trails {
		t := &w.trails[i]
		t.probe, t.next, t.waiting, t.measured = probes[i], 0, t.waiting[:0], 0
		w.followLimit(t)
		w.scheduleReview(t)
	}
	if f.narrow != nil {
		w.sweep(s, f.narrow, f.budget(len(probes)))
	}
	w.sweep(s, f.wide, math.MaxInt)
	for i := 0; i < len(w.trails) && !s.cancelled(); i++ {
		w.measureAll(&w.trails[i])
		w.cost += float64(w.trails[i].measured) * measureCost(p.rows.Cols)
	}
	w.filter, w.part = nil, nil
}

// budget returns how many rows it costs as much to measure as the narrow sieve saves.
func (f *filter) budget(queries int) int {
	saved := siftCost(f.wide.width, queries) - siftCost(f.narrow.width, queries)
	return int(float64(f.rows) * saved / measureCost(f.wide.width))
}

// sweep takes the unfinished trails through a sieve. One that lets more rows
// through than the budget, beyond those it wants, stops where it is.
func (w *sifting) sweep(s *searcher, v *sieve, budget int) {
	rows := w.rows
	active, lo := w.active[:0], rows
	for i := range w.trails {
		if t := &w.trails[i]; t.next < rows {
			active, lo = append(active, t), min(lo, t.next)
		}
	}
	w.active = active
	w.encode(v)
	longest := max(asm.FilterStep, min(sweepRows, sweepBytes/v.width)&^(asm.FilterStep-1))
	for lo < rows && len(active) > 0 && !s.cancelled() {
		// Until a query has a limit every row passes, so the first runs are short.
		hi := min(rows, lo+min(longest, max(asm.FilterStep, lo)))
		for first, size := 0, asm.FilterQueries(); first < len(active); first += size {
			w.sift(v, active[first:min(first+size, len(active))], lo, hi)
		}
		w.cost += float64(len(active)*(hi-lo)) * siftCost(v.width, typicalGroup)
		kept := active[:0]
		for _, t := range active {
			if len(t.waiting)+t.measured-allowance(t.wanted, rows) <= budget {
				kept = append(kept, t)
			}
		}
		active, lo = kept, hi
	}
}

// allowance returns how many rows may pass a sieve that is doing well. Even a perfect
// one passes about k·log(rows/k), since a query's limit only falls as rows are seen.
func allowance(wanted, rows int) int {
	k := max(1, min(wanted, rows))
	return 2 * k * bits.Len(uint(rows/k))
}

func (w *sifting) encode(v *sieve) {
	for active := w.active; len(active) > 0; active = active[min(encodedAtOnce, len(active)):] {
		n := min(encodedAtOnce, len(active))
		w.encoder.project(v, n, func(i int) ([]float32, float64) { return active[i].query, active[i].scale })
		for i, t := range active[:n] {
			t.code.RoundQuery(w.encoder.y.Row(i))
			t.code.Slack += w.encoder.drifts[i]
		}
	}
}

// sift adds to the trails' waiting rows those from lo up to hi that pass.
func (w *sifting) sift(v *sieve, trails []*trail, lo, hi int) {
	var queries [asm.MaxFilterQueries]asm.FilterQuery
	for i, t := range trails {
		queries[i] = asm.FilterQuery{Code: &t.code, Radius: t.radius}
	}
	v.codes.Filter(w.hits, queries[:len(trails)], lo, hi)
	for i, t := range trails {
		if t.next >= hi {
			continue
		}
		squares := &w.hits.Squares[i]
		for word := max(0, t.next-lo) / asm.FilterStep; word*asm.FilterStep < hi-lo; word++ {
			for flags := w.hits.Flags[i][word]; flags != 0; flags &= flags - 1 {
				j := word*asm.FilterStep + bits.TrailingZeros64(flags)
				if row := w.row(lo + j); w.part.isLive(row) {
					t.waiting = append(t.waiting, keyRow(lowerBound(squares[j], v.codes.Slack(lo+j)+t.code.Slack), row))
				}
			}
		}
		if t.next = hi; len(t.waiting) >= t.reviewAt {
			w.review(t)
		}
	}
}

// lowerBound may be negative, which still says how likely the row is to be near.
func lowerBound(square, slack float32) float32 {
	const rounding = 8 * roundoff
	root := float32(math.Sqrt(float64(max(square, 0))))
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

func (w *sifting) review(t *trail) {
	w.measureLikeliest(t, t.wanted)
	if len(t.waiting) > mostWaiting && (len(t.waiting)-mostWaiting)/8 > t.wanted {
		w.measureAll(t)
	}
	w.scheduleReview(t)
}

func (w *sifting) measureAll(t *trail) {
	for n := t.wanted; len(t.waiting) > 0; n = 3 * min(n, len(t.waiting)) {
		w.measureLikeliest(t, n)
	}
}

// measureLikeliest measures the n waiting rows with the least bounds, and drops
// the others that the new limit rules out.
func (w *sifting) measureLikeliest(t *trail, n int) {
	n = min(n, len(t.waiting))
	selectLeast(t.waiting, n)
	rows := w.part.rows
	lead := 1 + prefetchValues/rows.Cols
	for i, k := range t.waiting[:n] {
		if k > keyCeiling(t.radius) {
			continue
		}
		var next []float32
		if i+lead < n {
			next = rows.Row(t.waiting[i+lead].row())
		}
		t.measure(w.part, k.row(), next)
		t.measured++
		w.followLimit(t)
	}
	rest := t.waiting[n:]
	t.waiting = t.waiting[:copy(t.waiting, rest[:partition(rest, keyCeiling(t.radius))])]
}

// prefetchValues is how far ahead of the measuring the memory should be asked for.
const prefetchValues = 384
