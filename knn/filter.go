// The filter passes queries over the codes of a sieve, and measures only the
// rows whose lower bound is within a query's limit.

package knn

import (
	"math"
	"math/bits"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/scratch"
)

// A filter has a sieve of the rows' full width, and perhaps a narrow one in the
// principal directions. Rows that pass the narrow one are tried on the wide one singly.
// A query unlike the rows lets too many through, and then moves to the wide one.
type filter struct {
	narrow, wide *sieve
	guide        guide // if there is a narrow sieve
	rows         int
	members      []int32 // the part's rows that the sieves hold, in order, or nil for all
	// A distance d between scaled rows is at most gain·d + offset between their projections.
	gain, offset float64
}

func (f *filter) strategy() Strategy { return Filter }

// row returns the part's number for a sieve's ith row.
func (f *filter) row(i int) int { return listed(f.members, i) }

// A trail is one probe's state in a filter.
type trail struct {
	*probe
	code                 *asm.Code // one of the next two, for the sieve in use
	narrowCode, wideCode asm.Code
	radius               float32 // the probe's limit, as the sieves see it
	home                 span    // the rows that are sifted first
	next                 int     // the first row of the others that is not yet sifted
	waiting              []keyed // the sieves' rows, under their lower bounds
	reviewAt             int     // the number waiting that calls for a review
	measured             int     // or ruled out by the wide code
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
	// A home is longer, since a query's first limit comes from it.
	homeBytes = 1 << 19
	// A query stays with a narrow sieve that passes under one in leavingShare of the rows.
	leavingShare = 5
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
	w.active = w.active[:0]
	for i := range w.trails {
		t := &w.trails[i]
		t.probe, t.next, t.waiting, t.measured = probes[i], 0, t.waiting[:0], 0
		w.followLimit(t)
		w.scheduleReview(t)
		w.active = append(w.active, t)
	}
	w.encode(f.wide, func(t *trail, _ []float32) *asm.Code { return &t.wideCode })
	if f.narrow == nil {
		for _, t := range w.active {
			t.code, t.home = &t.wideCode, span{0, min(f.rows, f.wide.runRows(asm.FilterRows, homeBytes))}
		}
		w.siftHomes(s, f.wide)
	} else {
		w.sweepNarrow(s)
	}
	w.sweep(s, f.wide, math.MaxInt)
	for i := 0; i < len(w.trails) && !s.cancelled(); i++ {
		w.measureAll(&w.trails[i])
	}
	w.filter, w.part, w.run = nil, nil, asm.Codes{}
}

// sweepNarrow takes the trails as far as the narrow sieve serves them, and leaves them ready for the wide one.
func (w *sifting) sweepNarrow(s *searcher) {
	if w.room == nil {
		w.room = asm.NewCodes(w.wide.runRows(sweepRows, sweepBytes), w.wide.width)
	}
	w.encode(w.narrow, func(t *trail, y []float32) *asm.Code {
		t.code, t.home = &t.narrowCode, w.guide.narrowDown(y, w.rows, w.narrow.runRows(asm.FilterRows, homeBytes))
		return t.code
	})
	slices.SortStableFunc(w.active, func(a, b *trail) int { return a.home.lo - b.home.lo })
	w.siftHomes(s, w.narrow)
	w.sweep(s, w.narrow, w.budget(len(w.trails)))
	w.active = w.active[:0]
	for i := range w.trails {
		if t := &w.trails[i]; t.next < w.rows {
			t.code, t.waiting, w.active = &t.wideCode, w.tighten(t, t.waiting), append(w.active, t)
		}
	}
}

// siftHomes takes each trail through its home. Those that share one are together.
func (w *sifting) siftHomes(s *searcher, v *sieve) {
	for trails := w.active; len(trails) > 0 && !s.cancelled(); {
		home, n := trails[0].home, 1
		for n < min(len(trails), asm.FilterQueries()) && trails[n].home == home {
			n++
		}
		w.run = v.codes.Run(w.room, home.lo, home.hi)
		w.sift(trails[:n], home.len())
		for i, t := range trails[:n] {
			if t.opens() {
				w.open(i, t)
			} else {
				w.collect(i, t, home, span{})
			}
			w.reviewIfDue(t)
		}
		w.cost += float64(n*home.len()) * siftCost(v.width, typicalGroup)
		trails = trails[n:]
	}
}

// sweep takes the active trails through the rest of a sieve. One that lets more rows through
// than the budget, beyond those it wants, and one in leavingShare of those so far, stops where it is.
func (w *sifting) sweep(s *searcher, v *sieve, budget int) {
	active, lo := w.active, w.rows
	for _, t := range active {
		if t.next == t.home.lo {
			t.next = t.home.hi
		}
		lo = min(lo, t.next)
	}
	for lo < w.rows && len(active) > 0 && !s.cancelled() {
		run := span{lo, min(w.rows, lo+v.runRows(sweepRows, sweepBytes))}
		w.run = v.codes.Run(w.room, run.lo, run.hi)
		for trails := range slices.Chunk(active, asm.FilterQueries()) {
			if !slices.ContainsFunc(trails, func(t *trail) bool { return t.next < run.hi && !t.home.holds(run.lo, run.hi) }) {
				continue
			}
			w.sift(trails, run.len())
			for i, t := range trails {
				w.collect(i, t, run, t.home)
				w.reviewIfDue(t)
			}
		}
		w.cost += float64(len(active)*run.len()) * siftCost(v.width, typicalGroup)
		kept := active[:0]
		for _, t := range active {
			t.next = max(t.next, run.hi)
			passed := len(t.waiting) + t.measured - allowance(t.wanted, w.rows)
			if passed <= budget || passed < (t.next+t.home.len())/leavingShare {
				kept = append(kept, t)
			}
		}
		active, lo = kept, run.hi
	}
}

// budget returns how many rows it costs as much to tighten as the narrow sieve saves.
func (f *filter) budget(queries int) int {
	queries = min(queries, 4) // since few of a group move to the wide sieve together
	saved := siftCost(f.wide.width, queries) - siftCost(f.narrow.width, queries)
	return int(float64(f.rows) * saved / tightenCost(f.wide.width))
}

// allowance returns how many rows may pass a sieve that is doing well. Even a perfect
// one passes about k·log(rows/k), since a query's limit only falls as rows are seen.
func allowance(wanted, rows int) int {
	k := max(1, min(wanted, rows))
	return 2 * k * bits.Len(uint(rows/k))
}

// encode rounds each active trail's query, into the code that codeOf gives for its projection.
func (w *sifting) encode(v *sieve, codeOf func(t *trail, y []float32) *asm.Code) {
	for trails := range slices.Chunk(w.active, encodedAtOnce) {
		w.encoder.place(v.frame, len(trails), func(i int) ([]float32, float64) { return trails[i].query, trails[i].scale })
		projected := w.encoder.project(v.projection)
		for i, t := range trails {
			y := projected.Row(i)
			code := codeOf(t, y)
			code.RoundQuery(y)
			code.Slack += w.encoder.drift(v.projection, i)
		}
	}
}

// sift sets the hits of some trails in the run, which has so many rows.
func (w *sifting) sift(trails []*trail, rows int) {
	var queries [asm.MaxFilterQueries]asm.FilterQuery
	for i, t := range trails {
		queries[i] = asm.FilterQuery{Code: t.code, Radius: t.radius}
	}
	w.run.Filter(w.hits, queries[:len(trails)], 0, rows)
}

// collect adds to a trail's waiting rows those of the run that are flagged for the
// ith query of the hits, but not those before its next row or in the span to skip.
func (w *sifting) collect(i int, t *trail, run, skip span) {
	squares := &w.hits.Squares[i]
	for word, flags := range w.hits.Flags[i][:ints.CeilDiv(run.len(), asm.FilterStep)] {
		if first := run.lo + word*asm.FilterStep; flags == 0 || first < t.next || skip.holds(first, first+1) {
			continue
		}
		for ; flags != 0; flags &= flags - 1 {
			j := word*asm.FilterStep + bits.TrailingZeros64(flags)
			if w.part.removed == 0 || w.part.isLive(w.row(run.lo+j)) {
				t.waiting = append(t.waiting, keyRow(lowerBound(squares[j], w.run.Slack(j)+t.code.Slack), run.lo+j))
			}
		}
	}
}
