package parzen

import "math"

// A tally sums exponentials, to the same bits in whatever order they come. It sorts the terms
// into bins one nat wide, which hold whole numbers, and keeps only the highest few.
//
// The greatest term is at least top, and each that is dropped is under top − depth + 1.
// So n terms lose less than n·e^(1−depth) of their sum, which depthFor makes skippedShare.
type tally struct {
	top   float64 // the floor of the greatest term
	depth int
	bins  [mostDepth]uint64 // bin b sums exp(term − level), for the level top − b
}

const (
	skippedShare = 1e-4
	// mostDepth serves 2³¹ terms, and so many times e·binUnit fit in a bin.
	mostDepth, binUnit = 32, 1 << 31
)

func depthFor(terms int) int { return 1 + int(math.Ceil(math.Log(float64(terms)/skippedShare))) }

func (t *tally) reset(depth int) { *t = tally{top: math.Inf(-1), depth: depth} }

// floor returns the value under which no term counts.
func (t *tally) floor() float64 { return t.top - float64(t.depth-1) }

func (t *tally) add(term float64) {
	level := math.Floor(term)
	if level > t.top {
		rise := int(min(level-t.top, float64(t.depth)))
		copy(t.bins[rise:t.depth], t.bins[:])
		clear(t.bins[:rise])
		t.top = level
	}
	if bin := t.top - level; bin < float64(t.depth) {
		t.bins[int(bin)] += uint64(binUnit * math.Exp(term-level))
	}
}

// log returns the logarithm of the sum.
func (t *tally) log() float64 {
	total := 0.0
	for b := t.depth - 1; b >= 0; b-- {
		total = total/math.E + float64(t.bins[b])
	}
	return t.top + math.Log(total/binUnit)
}
