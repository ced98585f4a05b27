package pangolin

import (
	"slices"
	"sort"
)

// A ranking compares the scores of anomalies with those of normal rows, as batches of
// both arrive. It is immutable, and a batch costs little more for those before it.
type ranking struct {
	normal, anomalous scoreSet
	wins              float64 // the pairs in which the anomaly scores higher, and half of the ties
}

// with returns the ranking of some more scores too. It sorts them, and keeps them.
func (r ranking) with(normal, anomalous []float64) ranking {
	slices.Sort(normal)
	slices.Sort(anomalous)
	for _, score := range normal {
		r.wins += r.anomalous.size() - r.anomalous.rank(score)
	}
	r.normal = r.normal.with(normal)
	for _, score := range anomalous {
		r.wins += r.normal.rank(score)
	}
	r.anomalous = r.anomalous.with(anomalous)
	return r
}

// A scoreSet is a few sorted runs, each over twice as long as the next.
type scoreSet [][]float64

func (s scoreSet) with(sorted []float64) scoreSet {
	if len(sorted) == 0 {
		return s
	}
	for ; len(s) > 0 && len(s[len(s)-1]) <= 2*len(sorted); s = s[:len(s)-1] {
		sorted = merge(s[len(s)-1], sorted)
	}
	return append(slices.Clip(s), sorted)
}

func (s scoreSet) size() (n float64) {
	for _, run := range s {
		n += float64(len(run))
	}
	return n
}

// rank counts the scores below the given one, and half of those equal to it.
func (s scoreSet) rank(score float64) (n float64) {
	for _, run := range s {
		below, tied := slices.BinarySearch(run, score)
		if n += float64(below); tied {
			n += float64(atMost(run[below:], score)) / 2
		}
	}
	return n
}

// above counts the scores that pass a threshold.
func (s scoreSet) above(threshold float64) (n float64) {
	for _, run := range s {
		n += float64(len(run) - atMost(run, threshold))
	}
	return n
}

func atMost(sorted []float64, limit float64) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i] > limit })
}

func merge(a, b []float64) []float64 {
	all := make([]float64, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if b[0] < a[0] {
			a, b = b, a
		}
		all, a = append(all, a[0]), a[1:]
	}
	return append(append(all, a...), b...)
}
