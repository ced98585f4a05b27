// For round Gaussians of one weight −h, the term of mean x at the query q is
//
//	(peak − h‖x‖²) + 2h·q·x − h‖q‖²
//
// which takes half the work of differences, but whose parts cancel. In base 2, the first
// part is a sphere's level, and the last only moves the exponent of every power alike.

package asm

import (
	"math"
	"unsafe"
)

// Spheres sums the exponentials of the terms of Gaussians that have no directions and one weight.
type Spheres struct {
	gaussians *Gaussians
	h         float64
	levels    []Column
}

// NewSpheres returns a view of g, whose blocks must all be set, and whose weights must all be −h.
func NewSpheres(g *Gaussians, h float64) *Spheres {
	if g.dim != 0 {
		panic(wrongShape)
	}
	s := &Spheres{g, h, make([]Column, g.Blocks())}
	for at := range s.levels {
		var squares [BlockRows]float64
		block := g.block(at)
		for j := range g.cols {
			for i, x := range &block[1+j] {
				squares[i] += float64(x) * float64(x)
			}
		}
		for i, square := range &squares {
			s.levels[at][i] = float32(math.Log2E * (float64(block[0][i]) - h*square))
		}
	}
	return s
}

// A term may be as low as LeastSphereTerm, and any lower counts as about that. None may be over 0.
const LeastSphereTerm = (leastExponent - headroom + 1) * math.Ln2

const (
	// Powers are raised by 2^headroom, to use the exponents above 0 too.
	leastExponent, headroom = -126, 96
	// Adding wholeShift to a number leaves its nearest integer in the low bits, with the exponent's bias.
	wholeShift = 1.5*(1<<23) + 127
	// The exponential of logPowerScale, times the monic polynomial with powerCoefficients, is within 3e-6 of 2ˣ, for x within ±½.
	logPowerScale = -4.649113698443833
)

var powerCoefficients = [...]float32{5.84298529, 25.10401657, 72.42591564, 104.49225564}

// ProbeExtra is the number of values that a probe has beyond its query's.
const ProbeExtra = 2

// Aim sets probe to what Sum needs of a query, for which h‖q‖² must be under a million.
// The sums at the probe are those at the query, divided by the exponential of the result.
func (s *Spheres) Aim(probe, query []float32) (logScale float64) {
	if len(query) != s.gaussians.cols || len(probe) != len(query)+ProbeExtra {
		panic(wrongShape)
	}
	for j, q := range query {
		probe[j] = float32(2 * s.h * math.Log2E * float64(q))
	}
	own := s.h * SquaredDistance(query, 1, query, 0, nil)
	whole := headroom - math.Ceil(own*math.Log2E)
	probe[len(query)], probe[len(query)+1] = float32(leastExponent-whole), float32(wholeShift+whole)
	return logPowerScale - whole*math.Ln2 - own
}

type spheresCall struct {
	totals, probes, means, levels    unsafe.Pointer
	queries, probeBytes, count, cols int
	coefficients                     [len(powerCoefficients)]float32
}

// SphereRun is the most blocks that Sum takes, which keeps its float32 sums within 4e-5.
const SphereRun = 64

// Sum adds to totals[i] the sum at probe i over the blocks from lo up to hi, but for those
// Gaussians among them that are omitted.
func (s *Spheres) Sum(totals []float32, probes Block, lo, hi int, omitted []int32) {
	g, levels := s.gaussians, s.levels[lo:hi:len(s.levels)]
	rows, sums := probes.operand(len(totals), g.cols+ProbeExtra, reads), perRow(totals, len(totals), writes)
	if len(levels) > SphereRun {
		panic(wrongShape)
	}
	if len(omitted) > 0 {
		var masked [SphereRun]Column
		levels = masked[:copy(masked[:], levels)]
		Omit(levels, lo, omitted)
	}
	c := spheresCall{probeBytes: rows.stride, cols: g.cols, coefficients: powerCoefficients}
	// Queries take turns at as many blocks as stay in cache. The count sets the order of the sums, so it follows the width alone.
	const tileQueries = 6
	run := max(1, callColumns/tileQueries/g.blockColumns())
	for at := 0; at < len(levels); at += run {
		c.count, c.levels, c.means = min(run, len(levels)-at), unsafe.Pointer(&levels[at]), unsafe.Pointer(&g.block(lo + at)[1])
		step := tileQueries * (run / c.count)
		for i := 0; i < len(totals); i += step {
			c.queries, c.totals, c.probes = min(step, len(totals)-i), sums.at(i), rows.at(i)
			c.dispatch()
		}
	}
}

func spheresGo(c *spheresCall) {
	size, k := c.cols+2, &c.coefficients
	means, totals := unsafe.Slice((*Column)(c.means), c.count*size-2), unsafe.Slice((*float32)(c.totals), c.queries)
	for query := range totals {
		probe, total := operand{c.probes, c.probeBytes}.row(query, c.cols+ProbeExtra), 0.0
		least, shift := probe[c.cols], probe[c.cols+1]
		for at := range c.count {
			block, levels := means[at*size:][:c.cols], (*Column)(unsafe.Add(c.levels, 4*BlockRows*at))
			for i := 0; i < BlockRows; i += 4 {
				var x0, x1, x2, x3, sum float32
				for j, q := range probe[:len(block)] {
					four := (*[4]float32)(block[j][i:])
					x0, x1, x2, x3 = x0+q*four[0], x1+q*four[1], x2+q*four[2], x3+q*four[3]
				}
				for n, x := range [...]float32{x0, x1, x2, x3} {
					x = atLeast(x+levels[i+n], least)
					rounded := x + shift
					x -= rounded - shift
					sum += ((((x+k[0])*x+k[1])*x+k[2])*x + k[3]) * math.Float32frombits(math.Float32bits(rounded)<<23)
				}
				total += float64(sum)
			}
		}
		totals[query] += float32(total)
	}
}
