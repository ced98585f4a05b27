// Where the products cannot be trusted, they still give each term a ceiling. The terms that may
// count wait under those, and are worked out from differences unless a greater one rules them out.

package parzen

import (
	"cmp"
	"math"
	"slices"
)

// A candidate is a term that is at most its ceiling.
type candidate struct {
	id      int
	ceiling float64
}

// mostWaiting returns how many candidates wait for a greater term to rule them out. With
// spans a sweep has few queries, and terms that are measured together share their neighbours.
func (w *sweep) mostWaiting() int {
	if w.spans != nil {
		return 2048
	}
	return 256
}

// cutoff returns the value under which a term is as safe to skip as those that a tally drops.
func (f *fold) cutoff() float64 { return f.least - float64(f.exact.depth-1) }

// A block with an error of uselessError may have overflowed.
const uselessError = 1e20

// shortlist sets aside the terms in one of the block's columns that may count. Top is the greatest.
func (w *sweep) shortlist(f *fold, column, lo int, top, slack float64) {
	useless := !(slack < uselessError)
	if !useless {
		if f.least = max(f.least, top-slack); top+slack < f.cutoff() {
			return
		}
	}
	cutoff := f.cutoff()
	for i := range w.block.Rows {
		ceiling := float64(w.block.Data[i*w.block.Stride+column]) + slack
		if useless {
			ceiling = math.Inf(1)
		}
		if ceiling < cutoff {
			continue
		}
		if f.omitted.has(lo + i) {
			continue
		}
		if f.waiting = append(f.waiting, candidate{lo + i, ceiling}); len(f.waiting) == w.mostWaiting() {
			w.review(f)
		}
	}
}

// review makes room among the candidates, if possible by dropping those that no longer count.
func (w *sweep) review(f *fold) {
	if f.prune(); len(f.waiting) > w.mostWaiting()/2 {
		w.turn++
		w.measure(f, f.waiting)
		f.waiting = f.waiting[:0]
	}
}

func (f *fold) prune() {
	cutoff := f.cutoff()
	f.waiting = slices.DeleteFunc(f.waiting, func(c candidate) bool { return c.ceiling < cutoff })
}

// settle measures the last candidates, but for the lowest, whose ceilings are together too small to count.
func (w *sweep) settle(f *fold) {
	if f.prune(); len(f.waiting) == 0 {
		return
	}
	slices.SortFunc(f.waiting, func(a, b candidate) int { return cmp.Compare(b.ceiling, a.ceiling) })
	w.turn++
	w.measure(f, f.waiting[:1])
	rest := f.waiting[1:]
	for skipped := 0.0; len(rest) > 0; rest = rest[:len(rest)-1] {
		if skipped += math.Exp(rest[len(rest)-1].ceiling - f.least); !(skipped <= skippedShare) {
			break
		}
	}
	w.measure(f, rest)
}

// measure works out from differences those candidates that still count.
func (w *sweep) measure(f *fold, candidates []candidate) {
	for _, c := range candidates {
		if c.ceiling < f.cutoff() {
			continue
		}
		if closed(w.done) {
			return
		}
		term, ok := 0.0, false
		if w.spans != nil {
			term, ok = w.measureBySpans(c.id, f.query)
		}
		if !ok {
			term = w.exact(&w.gauge, c.id, f.query)
		}
		f.exact.add(term - w.highest)
		f.least = max(f.least, term-w.highest)
	}
}
