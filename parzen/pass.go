package parzen

import (
	"math"
	"math/bits"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A pass takes a few queries over the blocks of a directSum. It is one goroutine's working memory.
type pass struct {
	*directSum
	placed mat.Matrix
	radii  [passQueries]float64
	// A stretch has the terms, and the most that each may truly be, for each query in turn.
	stretch, ceilings []asm.Column
	gaps              []asm.Column
	probes            mat.Matrix
	gauge             gauge
}

const (
	// passQueries read a run of runBytes of blocks while it is in the nearest cache.
	passQueries, runBytes = 48, 1 << 14
	// A query's terms are summed stretchBlocks at a time.
	stretchBlocks = 64
)

// load readies the pass for at most passQueries.
func (p *pass) load(s *directSum, x mat.Matrix) {
	p.directSum = s
	p.placed.Resize(x.Rows, x.Cols)
	for i := range x.Rows {
		p.radii[i] = p.place(p.placed.Row(i), x.Row(i))
	}
	p.stretch, p.gaps = scratch.Resize(p.stretch, x.Rows*p.stretchLength()), scratch.Resize(p.gaps, p.cols()+asm.GapsExtra)
	if p.ceilings = scratch.Resize(p.ceilings, len(p.stretch)*min(1, p.dim())); p.dim() == 0 {
		p.ceilings = p.stretch
	}
	p.gauge.reserve(p.cols(), p.dim())
}

func (s *directSum) stretchLength() int { return min(stretchBlocks, s.blocks.Blocks()) }

func (p *pass) run(s *directSum, dst []float64, x mat.Matrix, omit omissions, done <-chan struct{}) {
	p.load(s, x)
	waiting := querySet(1<<len(dst) - 1)
	if p.spheres != nil {
		waiting = p.sumSpheres(dst, omit, done)
	}
	if waiting != 0 {
		waiting = p.sumDifferences(dst, waiting, omit, done)
	}
	for i := range waiting.all {
		dst[i] = p.sumOneByOne(i, x.Row(i), omit, done)
	}
}

// A stretch whose ceilings lie unseenFall under the sum so far would not change it.
const unseenFall = 40

// sumDifferences sets the log-densities of some queries, and returns those for which float32 will not do.
func (p *pass) sumDifferences(dst []float64, queries querySet, omit omissions, done <-chan struct{}) (failed querySet) {
	var most [passQueries]float64
	for i := range queries.all {
		dst[i], most[i] = math.Inf(-1), math.Inf(-1)
	}
	p.eachStretch(queries, omit, done, func(query, _ int, terms, ceilings []asm.Column) {
		top := greatest(ceilings)
		if float64(top) < dst[query]-unseenFall {
			return
		}
		if most[query] = logAdd(most[query], logSumExp(ceilings, top)); p.dim() == 0 {
			dst[query] = most[query]
			return
		}
		logSum := logSumExp(terms, top)
		if logSum <= float64(top)-unseenFall { // they are equal if top is too large to show the fall
			logSum = logSumExp(terms, greatest(terms))
		}
		dst[query] = logAdd(dst[query], logSum)
	})
	for i := range queries.all {
		// Rounding is relative to the fall from the highest peak, and the promise to the result. No term that counts was skipped.
		doubt, slack := most[i]-dst[i], p.slack(i, -dst[i])
		if dst[i] += p.highest; !(doubt+slack <= trustedError+3*skippedShare+relativeError*math.Abs(dst[i])) || math.IsInf(slack, 1) {
			failed |= 1 << i
		}
	}
	return failed
}

// slack bounds the rounding of a term's sums and, in a shifted frame, that of the query and the mean.
func (p *pass) slack(query int, fall float64) float64 {
	if p.radii[query] > farthest {
		return math.Inf(1)
	}
	slack := (roundoff*float64(p.blocks.Roundings()) + lengthError*float64(min(p.dim(), 1))) * math.Abs(fall)
	if p.spheres != nil {
		blur := 2 * roundoff * p.radii[query] * math.Sqrt(p.sharpnessOf(p.sigmas[0]))
		slack += blur * (blur + 2*math.Sqrt(math.Abs(fall)+float64(p.depth)))
	}
	return slack
}

// eachStretch gives take the terms of the blocks from first on, less the highest peak, at each of some queries.
func (p *pass) eachStretch(queries querySet, omit omissions, done <-chan struct{}, take func(query, first int, terms, ceilings []asm.Column)) {
	blocks, run, room := p.blocks.Blocks(), p.blocksIn(runBytes), p.stretchLength()
	for first := 0; first < blocks && !closed(done); first += room {
		length := min(room, blocks-first)
		for lo := 0; lo < length && !closed(done); lo += run {
			for i := range queries.all {
				from, to := i*room+lo, i*room+min(lo+run, length)
				if p.dim() == 0 {
					p.blocks.Terms(p.stretch[from:to], first+lo, p.placed.Row(i), p.gaps)
				} else {
					p.blocks.TermsAndCeilings(p.stretch[from:to], p.ceilings[from:to], first+lo, p.placed.Row(i), p.gaps)
				}
			}
		}
		for i := range queries.all {
			terms, ceilings := p.stretch[i*room:][:length], p.ceilings[i*room:][:length]
			asm.Omit(terms, first, omit.of(i))
			asm.Omit(ceilings, first, omit.of(i))
			take(i, first, terms, ceilings)
		}
	}
}

func greatest(terms []asm.Column) float32 {
	tops, top := terms[0], float32(math.Inf(-1))
	if len(terms) > 1 {
		asm.RaiseToColumnMax(tops[:], asm.Columns(terms))
	}
	for _, v := range &tops {
		if v > top {
			top = v
		}
	}
	return top
}

// logSumExp sums terms that are at most top. Those more than 70 under it count as only so far.
func logSumExp(terms []asm.Column, top float32) float64 {
	if math.IsInf(float64(top), 0) {
		return float64(top)
	}
	var shifts, sums asm.Column
	for i := range shifts {
		shifts[i] = top
	}
	asm.AddColumnExps(sums[:], asm.Columns(terms), shifts[:])
	total := 0.0
	for i := 0; i < len(sums); i += 4 {
		total += float64(sums[i] + sums[i+1] + (sums[i+2] + sums[i+3]))
	}
	return float64(top) + math.Log(total)
}

// sumOneByOne serves a query that the lanes cannot. They still rule out the terms that do not count.
func (p *pass) sumOneByOne(query int, x []float32, omit omissions, done <-chan struct{}) float64 {
	var t tally
	t.reset(p.depth)
	cutoff := math.Inf(-1)
	p.eachStretch(1<<query, nil, done, func(_, first int, _, ceilings []asm.Column) {
		lo := first * asm.BlockRows
		for i, ceiling := range asm.Columns(ceilings).Data[:min(p.len()-lo, len(ceilings)*asm.BlockRows)] {
			if float64(ceiling) < cutoff || omit.of(query).has(lo+i) {
				continue
			}
			if closed(done) {
				return
			}
			t.add(p.exact(&p.gauge, lo+i, x))
			fall := p.highest - t.floor()
			cutoff = -fall - 2*p.slack(query, fall)
		}
	})
	return t.log()
}

// A querySet has a bit for each of a pass's queries.
type querySet uint64

func (s querySet) all(yield func(query int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
	}
}
