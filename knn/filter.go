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
// principal directions. Rows that pass the narrow one are tried on the wide one singly.
// A query unlike the rows lets too many through, and then moves to the wide one.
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
	code     asm.Code // for the sieve in use
	wideCode asm.Code // if there is a narrow sieve
	radius   float32  // the probe's limit, as the sieves see it
	next     int      // the first row not yet sifted
	waiting  []keyed  // the sieves' rows, under their lower bounds
	reviewAt int      // the number waiting that calls for a review
	measured int      // or ruled out by the wide code
}

// A sifting is a group of probes on their way through a filter.
type sifting struct {
	*filter
	part    *part
	trails  []trail
	active  []*trail
	encoder encoder
	hits    *asm.Hits
	run     asm.Codes  // the rows that are being sifted
	room    *asm.Codes // for runs of a wide sieve that is stored by row
	least   []float32  // of each lane, in an opening
	keys    []keyed

	cost float64 // so far, as plan.go counts it
}

const (
	// A run of at most sweepRows rows and sweepBytes of codes stays in cache while all queries pass over it.
	sweepRows, sweepBytes = 512, 1 << 17
	// The first run is longer, since a query's first limit comes from it.
	openingBytes = 1 << 19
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
		// A lone query must not allocate when it meets more rows than those before it.
		w.trails[0].waiting = make([]keyed, 0, mostWaiting+asm.FilterRows)
	}
	for i := range w.trails {
		t := &w.trails[i]
		t.probe, t.next, t.waiting, t.measured = probes[i], 0, t.waiting[:0], 0
		w.followLimit(t)
		w.scheduleReview(t)
	}
	if f.narrow != nil {
		if w.room == nil {
			w.room = asm.NewCodes(f.wide.runRows(sweepRows, sweepBytes), f.wide.width)
		}
		w.active = w.active[:0]
		for i := range w.trails {
			w.active = append(w.active, &w.trails[i])
		}
		w.encode(f.wide, func(t *trail) *asm.Code { return &t.wideCode })
		w.sweep(s, f.narrow, f.budget(len(probes)))
	}
	w.sweep(s, f.wide, math.MaxInt)
	for i := 0; i < len(w.trails) && !s.cancelled(); i++ {
		w.measureAll(&w.trails[i])
	}
	w.filter, w.part, w.run = nil, nil, asm.Codes{}
}

// budget returns how many rows it costs as much to tighten as the narrow sieve saves.
func (f *filter) budget(queries int) int {
	saved := siftCost(f.wide.width, queries) - siftCost(f.narrow.width, queries)
	return int(float64(f.rows) * saved / tightenCost(f.wide.width))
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
	w.encode(v, func(t *trail) *asm.Code { return &t.code })
	for lo < rows && len(active) > 0 && !s.cancelled() {
		hi := min(rows, v.runRows(asm.FilterRows, openingBytes))
		if lo > 0 {
			hi = min(rows, lo+v.runRows(sweepRows, sweepBytes))
		}
		w.run = v.codes.Run(w.room, lo, hi)
		for first, size := 0, asm.FilterQueries(); first < len(active); first += size {
			w.sift(active[first:min(first+size, len(active))], lo, hi)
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

func (w *sifting) encode(v *sieve, codeOf func(*trail) *asm.Code) {
	for active := w.active; len(active) > 0; active = active[min(encodedAtOnce, len(active)):] {
		n := min(encodedAtOnce, len(active))
		w.encoder.project(v, n, func(i int) ([]float32, float64) { return active[i].query, active[i].scale })
		for i, t := range active[:n] {
			codeOf(t).RoundQuery(w.encoder.y.Row(i))
			codeOf(t).Slack += w.encoder.drifts[i]
		}
	}
}

// sift adds to the trails' waiting rows those from lo up to hi that pass.
func (w *sifting) sift(trails []*trail, lo, hi int) {
	var queries [asm.MaxFilterQueries]asm.FilterQuery
	for i, t := range trails {
		queries[i] = asm.FilterQuery{Code: &t.code, Radius: t.radius}
	}
	w.run.Filter(w.hits, queries[:len(trails)], 0, hi-lo)
	for i, t := range trails {
		switch {
		case t.next >= hi:
			continue
		case t.opens():
			w.open(i, t, hi)
		default:
			w.collect(i, t, lo, hi)
		}
		if t.next = hi; len(t.waiting) >= t.reviewAt {
			w.review(t)
		}
	}
}

// collect adds to a trail's waiting rows those that are flagged for the ith query of the hits.
func (w *sifting) collect(i int, t *trail, lo, hi int) {
	squares := &w.hits.Squares[i]
	for word := max(0, t.next-lo) / asm.FilterStep; word*asm.FilterStep < hi-lo; word++ {
		for flags := w.hits.Flags[i][word]; flags != 0; flags &= flags - 1 {
			j := word*asm.FilterStep + bits.TrailingZeros64(flags)
			if w.part.isLive(w.row(lo + j)) {
				t.waiting = append(t.waiting, keyRow(lowerBound(squares[j], w.run.Slack(j)+t.code.Slack), lo+j))
			}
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
	likeliest, rows := t.waiting[:n], w.part.rows
	if w.narrow != nil {
		likeliest = w.tighten(t, likeliest)
	}
	sortFew(likeliest)
	lead := 1 + prefetchValues/rows.Cols
	for i, k := range likeliest {
		if k > keyCeiling(t.radius) {
			continue
		}
		var next []float32
		if i+lead < len(likeliest) {
			next = rows.Row(w.row(likeliest[i+lead].row()))
		}
		t.measure(w.part, w.row(k.row()), next)
		w.cost += measureCost(rows.Cols)
		w.followLimit(t)
	}
	t.measured += n
	rest := t.waiting[n:]
	t.waiting = t.waiting[:copy(t.waiting, rest[:partition(rest, keyCeiling(t.radius))])]
}

// tighten gives rows the bounds of their wide codes, and returns those that still pass.
func (w *sifting) tighten(t *trail, rows []keyed) []keyed {
	codes, lead := w.wide.codes, 1+4*prefetchValues/w.wide.width
	for i, k := range rows {
		square := codes.Square(k.row(), &t.wideCode, rows[min(i+lead, len(rows)-1)].row())
		rows[i] = keyRow(lowerBound(square, codes.Slack(k.row())+t.wideCode.Slack), k.row())
	}
	w.cost += float64(len(rows)) * tightenCost(w.wide.width)
	return rows[:partition(rows, keyCeiling(t.radius))]
}

// prefetchValues is how far ahead of the measuring the memory should be asked for.
const prefetchValues = 384
