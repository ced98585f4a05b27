// Where products lose too many digits to be summed as they are, and yet many terms count, every
// term is worked out from differences, a Gaussian in each lane. That takes about twice the
// multiplications and a second copy of the Gaussians, but nothing in it cancels.

package parzen

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A directSum holds the Gaussians in a frame at the origin, since a shift would round them.
type directSum struct {
	*terms
	frame
	highest float64 // of the peaks, which the blocks hold less this
	blocks  *asm.Gaussians
	passes  scratch.Pool[pass]
}

// mostDirectCols keeps a block in cache, and float32's sums accurate.
const mostDirectCols = 128

// newDirectSum returns nil if the Gaussians are out of float32's reach.
func newDirectSum(ctx context.Context, t *terms, workers int) (*directSum, error) {
	n, cols, dim := t.len(), t.cols(), t.dim()
	s := &directSum{terms: t, frame: frameAt(make([]float32, cols), slices.Min(t.sigmas)), highest: slices.Max(t.peaks), blocks: asm.NewGaussians(n, cols, dim)}
	var tooFar atomic.Bool
	err := par.Each(ctx, workers, ints.CeilDiv(n, asm.BlockRows), func(block, _ int) error {
		mean, weights := make([]float32, cols), make([]float32, dim+1)
		for i := block * asm.BlockRows; i < min(n, (block+1)*asm.BlockRows); i++ {
			g := t.at(i)
			if s.place(mean, g.Mean) > farthest {
				tooFar.Store(true)
			}
			weight := func(spread float32) float32 {
				return float32(-0.5 / (square(g.Sigma/s.unit) + square(float64(spread)/s.unit)))
			}
			for j, spread := range g.Spreads {
				weights[j] = weight(spread)
			}
			weights[dim] = weight(0)
			s.blocks.Set(i, float32(t.peaks[i]-s.highest), mean, g.Directions.Block(), weights)
		}
		return nil
	})
	if err != nil || tooFar.Load() {
		return nil, err
	}
	return s, nil
}

// A pass takes a few queries over the blocks. It is one goroutine's working memory.
type pass struct {
	*directSum
	placed  mat.Matrix
	stretch []asm.Column // of terms, for each query in turn
	gaps    []asm.Column
	gauge   atlas.Gauge
}

const (
	// passQueries read a run of runBytes of blocks while it is in the nearest cache.
	passQueries, runBytes = 16, 1 << 14
	// A query's terms are summed stretchBlocks at a time.
	stretchBlocks = 64
)

func (s *directSum) one(x []float32) float64 {
	var result [1]float64
	p := s.passes.Get()
	defer s.passes.Put(p)
	p.run(s, result[:], mat.RowVector(x), nil, nil)
	return result[0]
}

func (s *directSum) batch(ctx context.Context, dst []float64, x mat.Matrix, omit omissions, workers int) error {
	err := par.Each(ctx, workers, ints.CeilDiv(x.Rows, passQueries), func(task, _ int) error {
		lo, hi := task*passQueries, min((task+1)*passQueries, x.Rows)
		p := s.passes.Get()
		defer s.passes.Put(p)
		p.run(s, dst[lo:hi], x.Slice(lo, hi), omit.slice(lo, hi), ctx.Done())
		return nil
	})
	return cmp.Or(err, ctx.Err())
}

func (p *pass) run(s *directSum, dst []float64, x mat.Matrix, omit omissions, done <-chan struct{}) {
	p.directSum = s
	p.placed.Resize(x.Rows, x.Cols)
	var radii [passQueries]float64
	for i := range dst {
		dst[i], radii[i] = math.Inf(-1), p.place(p.placed.Row(i), x.Row(i))
	}
	p.eachStretch(omit, done, func(query int, terms []asm.Column) { dst[query] = logAdd(dst[query], logSumExp(terms)) })
	for i, fall := range dst {
		// Rounding is relative to the fall from the highest peak, and the promise to the result. No term was skipped.
		dst[i] += p.highest
		slack := roundoff * float64(p.cols()+p.dim()+8) * math.Abs(fall)
		if !(radii[i] <= farthest && slack <= trustedError+3*skippedShare+relativeError*math.Abs(dst[i])) {
			dst[i] = p.sumOneByOne(x.Row(i), omit.of(i), done)
		}
	}
}

// eachStretch gives take the terms at each placed query, less the highest peak.
func (p *pass) eachStretch(omit omissions, done <-chan struct{}, take func(query int, terms []asm.Column)) {
	blocks, run := ints.CeilDiv(p.len(), asm.BlockRows), max(1, runBytes/p.blocks.BlockBytes())
	p.stretch, p.gaps = scratch.Resize(p.stretch, p.placed.Rows*stretchBlocks), scratch.Resize(p.gaps, p.cols())
	for first := 0; first < blocks && !closed(done); first += stretchBlocks {
		length := min(stretchBlocks, blocks-first)
		for lo := 0; lo < length; lo += run {
			for i := range p.placed.Rows {
				p.blocks.Terms(p.stretch[i*stretchBlocks:][lo:min(lo+run, length)], first+lo, p.placed.Row(i), p.gaps)
			}
		}
		for i := range p.placed.Rows {
			terms := p.stretch[i*stretchBlocks:][:length]
			for _, id := range omit.of(i) {
				if block := int(id)/asm.BlockRows - first; block >= 0 && block < length {
					terms[block][id%asm.BlockRows] = float32(math.Inf(-1))
				}
			}
			take(i, terms)
		}
	}
}

func greatest(terms []asm.Column) float32 {
	tops := terms[0]
	asm.RaiseToColumnMax(tops[:], asm.Columns(terms))
	return slices.Max(tops[:])
}

func logSumExp(terms []asm.Column) float64 {
	top := greatest(terms)
	if math.IsInf(float64(top), -1) {
		return float64(top)
	}
	var shifts, sums asm.Column
	for i := range shifts {
		shifts[i] = top
	}
	asm.AddColumnExps(sums[:], asm.Columns(terms), shifts[:])
	total := 0.0
	for _, sum := range sums {
		total += float64(sum)
	}
	return float64(top) + math.Log(total)
}

// sumOneByOne serves the queries that float32 cannot.
func (p *pass) sumOneByOne(query []float32, omitted []int32, done <-chan struct{}) float64 {
	var t tally
	t.reset(p.depth)
	for i := 0; i < p.len() && !closed(done); i++ {
		if !slices.Contains(omitted, int32(i)) {
			t.add(p.exact(&p.gauge, i, query))
		}
	}
	return t.log()
}

// shareWithin estimates the share of the terms that are within depth of the greatest, for a query like the centres.
func (s *directSum) shareWithin(depth float64) float64 {
	p, ids := &pass{directSum: s}, pick.Spread(s.len(), trialQueries)
	omit, tops := make(omissions, len(ids)), slices.Repeat([]float32{-math.MaxFloat32}, len(ids))
	p.placed.Resize(len(ids), s.cols())
	for i, id := range ids {
		p.place(p.placed.Row(i), s.centres.Row(id))
		omit[i] = []int32{int32(id)}
	}
	p.eachStretch(omit, nil, func(query int, terms []asm.Column) { tops[query] = max(tops[query], greatest(terms)) })
	counted := 0
	p.eachStretch(omit, nil, func(query int, terms []asm.Column) {
		for _, term := range asm.Columns(terms).Data {
			if float64(term) >= float64(tops[query])-depth {
				counted++
			}
		}
	})
	return float64(counted) / float64(len(ids)*s.len())
}
