package parzen

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
)

// terms holds Gaussians with what every way of summing them needs.
type terms struct {
	gaussians
	total float64   // of the weights
	peaks []float64 // each term at its own centre, with its weight as a share of the total
	depth int       // of a tally
}

func newTerms(g gaussians) *terms {
	t := &terms{gaussians: g, total: sum(g.weights), peaks: make([]float64, g.len()), depth: depthFor(g.len())}
	logTotal := math.Log(t.total)
	for i := range t.peaks {
		if i > 0 && g.dim() == 0 && g.weights[i] == g.weights[i-1] && g.sigmas[i] == g.sigmas[i-1] {
			t.peaks[i] = t.peaks[i-1]
		} else {
			t.peaks[i] = g.at(i).peak() - logTotal
		}
	}
	return t
}

// exact returns term i at x.
func (t *terms) exact(m *gauge, i int, x []float32) float64 { return m.term(t.at(i), t.peaks[i], x) }

// roundPart returns what term i at x would be without its directions. It starts to fetch next, which may be nil.
func (t *terms) roundPart(i int, x, next []float32) float64 {
	return t.peaks[i] - asm.SquaredDistance(x, 1, t.centres.Row(i), 1, next)/(2*square(t.sigmas[i]))
}

// An idSet lists some terms in rising order.
type idSet []int32

func (s idSet) has(id int) bool {
	_, found := slices.BinarySearch(s, int32(id))
	return found
}

// within returns the ids from lo up to hi.
func (s idSet) within(lo, hi int) idSet {
	first, _ := slices.BinarySearch(s, int32(lo))
	end, _ := slices.BinarySearch(s, int32(hi))
	return s[first:end]
}

// omissions lists for each query the terms to leave out. Nil leaves out none.
type omissions []idSet

func (o omissions) of(query int) idSet {
	if o == nil {
		return nil
	}
	return o[query]
}

func (o omissions) slice(lo, hi int) omissions {
	if o == nil {
		return nil
	}
	return o[lo:hi]
}
