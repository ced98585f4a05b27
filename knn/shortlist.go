package knn

import "slices"

// A Neighbor is a row that a search found.
type Neighbor struct {
	ID       int
	Distance float64 // in the index's metric, and not squared
}

func (a Neighbor) before(b Neighbor) bool {
	return a.Distance < b.Distance || a.Distance == b.Distance && a.ID < b.ID
}

// A shortlist is the Reducer that keeps the k nearest rows within a limit.
type shortlist struct {
	found []Neighbor // with squared distances
	k     int
	limit float64
}

// Up to sortedLength rows are kept in order. Longer lists are cut back whenever they double.
const sortedLength = 128

func (l *shortlist) reset(k int, limit float64) { *l = shortlist{l.found[:0], k, limit} }

func (l *shortlist) Take(id int, squared float64) float64 {
	n := Neighbor{id, squared}
	if l.k > sortedLength {
		if l.found = append(l.found, n); len(l.found)/2 >= l.k {
			l.cut()
		}
		return l.limit
	}
	if len(l.found) < l.k {
		l.found = append(l.found, n)
	} else if !n.before(l.found[l.k-1]) {
		return l.limit
	}
	found, i := l.found, len(l.found)-1
	for ; i > 0 && n.before(found[i-1]); i-- {
		found[i] = found[i-1]
	}
	if found[i] = n; len(found) == l.k {
		l.limit = found[l.k-1].Distance
	}
	return l.limit
}

func (l *shortlist) cut() {
	slices.SortFunc(l.found, func(a, b Neighbor) int {
		if a.before(b) {
			return -1
		}
		return 1
	})
	if len(l.found) >= l.k {
		l.found = l.found[:l.k]
		l.limit = l.found[l.k-1].Distance
	}
}

// result writes the rows within the radius over dst, nearest first.
func (l *shortlist) result(dst []Neighbor, m Metric, radius float64) []Neighbor {
	if l.k > sortedLength {
		l.cut()
	}
	dst = slices.Grow(dst[:0], l.length())
	for _, n := range l.found {
		if d := m.distance(n.Distance); d <= radius {
			dst = append(dst, Neighbor{n.ID, d})
		}
	}
	return dst
}

// length bounds the length of the result.
func (l *shortlist) length() int { return min(l.k, len(l.found)) }
