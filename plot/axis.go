package plot

import (
	"math"
	"strconv"
)

// An Axis describes one direction of a [Chart]. Its range is that of the data.
type Axis struct {
	Label string
	Scale Scale
	Zero  bool // widens the range to hold zero, unless the scale is Log
}

// leastSpan returns what a covers before any data widens it.
func (a Axis) leastSpan() span {
	s := emptySpan()
	if a.Zero {
		s.include(a.Scale.position(0))
	}
	return s
}

// A Scale is a way to space values along an [Axis].
type Scale int

const (
	Linear Scale = iota
	Log          // leaves out values that are not positive
	Count        // linear, with ticks at whole numbers only
)

// position returns v on the evenly spaced form of the scale. It is not finite
// for a value that the scale cannot show.
func (s Scale) position(v float64) float64 {
	if s == Log {
		return math.Log10(v)
	}
	return v
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// A span is the range of positions that an axis covers.
type span struct{ lo, hi float64 }

func emptySpan() span { return span{math.Inf(1), math.Inf(-1)} }

// spanOf returns the range of the finite values.
func spanOf(values ...[]float64) span {
	s := emptySpan()
	for _, list := range values {
		for _, v := range list {
			s.include(v)
		}
	}
	return s
}

// include widens s to hold v, if v is finite.
func (s *span) include(v float64) {
	if finite(v) {
		s.lo, s.hi = min(s.lo, v), max(s.hi, v)
	}
}

// padded returns s with some room at both ends, and never without length.
func (s span) padded() span {
	if s.lo > s.hi {
		return span{0, 1}
	}
	size := max(math.Abs(s.lo), math.Abs(s.hi))
	pad := 0.04 * (s.hi - s.lo)
	switch {
	case size < 1e-290:
		pad = 1
	case pad < 1e-14*size: // ticks closer than this could not be told apart
		pad = 0.1 * size
	}
	return span{s.lo - pad, s.hi + pad}
}

// share returns how far along s the position v lies, from 0 to 1.
func (s span) share(v float64) float64 { return (v - s.lo) / (s.hi - s.lo) }

// ticks returns the positions and labels of round values in r, about n at most.
func (s Scale) ticks(r span, n int) (at []float64, labels []string) {
	n = max(n, 2)
	if s == Log && r.hi-r.lo >= 1 {
		return logTicks(r, n)
	}
	if s == Log { // within a decade, round values are spaced evenly enough
		r = span{math.Pow(10, r.lo), math.Pow(10, r.hi)}
	}
	step := roundUp((r.hi - r.lo) / float64(n))
	if s == Count {
		step = max(step, 1)
	}
	first := math.Ceil(r.lo / step)
	for i := range n + 1 {
		if v := (first + float64(i)) * step; v <= r.hi {
			at = append(at, s.position(v))
			labels = append(labels, tickLabel(v, step))
		}
	}
	return at, labels
}

// logTicks marks powers of ten, and their doubles and halves if there is room.
func logTicks(r span, n int) (at []float64, labels []string) {
	factors := []float64{1}
	if 3*(r.hi-r.lo) <= float64(max(n, 6)) {
		factors = []float64{1, 2, 5}
	}
	stride := int(math.Ceil((r.hi - r.lo) / float64(n)))
	for e := int(math.Floor(r.lo)); float64(e) <= r.hi; e += stride {
		for _, f := range factors {
			v := f * math.Pow10(e)
			if p := math.Log10(v); r.lo <= p && p <= r.hi {
				at = append(at, p)
				labels = append(labels, tickLabel(v, math.Pow10(e)))
			}
		}
	}
	return at, labels
}

// roundUp returns the least of 1, 2 or 5 times a power of ten that reaches v.
func roundUp(v float64) float64 {
	unit := math.Pow10(decade(v))
	for _, f := range [...]float64{1, 2, 5} {
		if f*unit >= v {
			return f * unit
		}
	}
	return 10 * unit
}

// decade returns the exponent of v's leading digit, forgiving a rounding error.
func decade(v float64) int { return int(math.Floor(math.Log10(math.Abs(v)) + 1e-12)) }

// tickLabel writes v with just the digits that tell it from its neighbours.
func tickLabel(v, step float64) string {
	switch {
	case v == 0:
		return "0"
	case -5 < decade(step) && decade(step) < 6:
		return strconv.FormatFloat(v, 'f', max(-decade(step), 0), 64)
	}
	return strconv.FormatFloat(v, 'g', decade(v)-decade(step)+1, 64)
}
