package knn

import (
	"math"
	"slices"
)

// A Neighbor is a row that a search found.
type Neighbor struct {
	ID       int
	Distance float64 // in the index's metric, and not squared
}

func (a Neighbor) before(b Neighbor) bool {
	return a.Distance < b.Distance || a.Distance == b.Distance && a.ID < b.ID
}

// A shortlist is the Reducer that keeps the k nearest rows within a radius.
type shortlist struct {
	found  []Neighbor
	metric Metric
	k      int
	last   Neighbor // only rows before it can join
}

// Up to sortedLength rows are kept in order. Longer lists are cut back whenever they double.
const sortedLength = 128

func (l *shortlist) reset(m Metric, g goal) {
	*l = shortlist{l.found[:0], m, g.k, Neighbor{math.MaxInt, g.radius}}
}

func (l *shortlist) limit() float64 { return l.metric.squaredLimit(l.last.Distance) }

func (l *shortlist) Take(id int, squared float64) float64 {
	switch n := (Neighbor{id, l.metric.distance(squared)}); {
	case !n.before(l.last):
	case l.k > sortedLength:
		if l.found = append(l.found, n); len(l.found)/2 >= l.k {
			l.cut()
		}
	default:
		if len(l.found) < l.k {
			l.found = append(l.found, n)
		}
		found, i := l.found, len(l.found)-1
		for ; i > 0 && n.before(found[i-1]); i-- {
			found[i] = found[i-1]
		}
		if found[i] = n; len(found) == l.k {
			l.last = found[l.k-1]
		}
	}
	return l.limit()
}

func (l *shortlist) cut() {
	slices.SortFunc(l.found, func(a, b Neighbor) int {
		if a.before(b) {
			return -1
		}
		return 1
	})
	if len(l.found) >= l.k {
		l.found, l.last = l.found[:l.k], l.found[l.k-1]
	}
}

// result views the rows found, nearest first.
func (l *shortlist) result() []Neighbor {
	if l.k > sortedLength {
		l.cut()
	}
	return l.found
}

// length returns that of the result.
func (l *shortlist) length() int { return min(l.k, len(l.found)) }
