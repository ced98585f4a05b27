// Manifold Parzen's directions are mixes of the differences from a row x to its k neighbours xₘ.
// So their dot products with a query q are mixes of its squared distances from those rows:
//
//	v = Σₘ aₘ(xₘ − x)   gives   2v·(q − x) = Σₘ aₘ(‖xₘ − x‖² + ‖q − x‖² − ‖q − xₘ‖²)
//
// That takes k + 1 multiplications for each direction in place of D, and leaves the directions,
// which are most of the model, unread. Estimates mix the round parts Tₘ = peakₘ − h‖q − xₘ‖²
// that the first product has found. The terms that count mix distances measured in float64.

package parzen

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// spans stand in for the directions. In the frame's unit,
//
//	v·(q − x) = Σₘ bₘ(Tₘ − T) − offset,   with b = a/2h
type spans struct {
	mixes   *asm.Mixes // whose weights are the b, and last −Σ b for the Gaussian's own T
	offsets []float64  // n×d
	misses  []float64  // how far each Gaussian's mixes are from its directions, all told
}

// spansPay weighs a Gaussian's product with its directions against gathering and mixing its neighbours' terms.
func spansPay(g *gaussians) bool {
	k := g.neighborCount()
	return k > 0 && 2*((k+1)*(g.dim()+16)+64) < g.dim()*g.cols()
}

// useSpans gives s its spans, unless they would be too coarse to rule most terms out.
// That is so where neighbours are very close for their distance from the origin.
func (s *productSum) useSpans(ctx context.Context, radii []float64, workers int) error {
	n, dim := s.len(), s.dim()
	found := &spans{asm.NewMixes(n, n, s.neighborCount()+1, dim), make([]float64, n*dim), make([]float64, n)}
	bounds, spanners := slices.Clone(s.bounds), make([]spanner, min(n, par.Workers(workers)))
	err := par.Each(ctx, workers, len(bounds), func(block, worker int) error {
		var added errorBound
		for i := block * s.blockSize; i < min(n, (block+1)*s.blockSize); i++ {
			added.cover(spanners[worker].mix(found, s, i, radii))
		}
		bounds[block] = bounds[block].plus(1, added)
		return nil
	})
	const coarseShare = 1. / 16 // of a typical term
	typical, coarse := slices.Sorted(slices.Values(radii))[n/2], 0
	for i := range bounds {
		if !(bounds[i].at(typical) <= coarseShare*s.sharpness(0)*typical*typical) {
			coarse++
		}
	}
	if 8*coarse <= len(bounds) {
		s.spans, s.bounds = found, bounds
	}
	return err
}

// A spanner is one goroutine's memory for finding mixes.
type spanner struct {
	z, rebuilt          mat.Matrix
	zRows, directionsOf [][]float32
	levels              []float64 // Tₘ − T at q = x
	sources             []int32
	squares             []float32
}

// mix sets Gaussian i's part of the spans, and returns a bound on the error that they add to its estimate.
func (w *spanner) mix(dst *spans, s *productSum, i int, radii []float64) errorBound {
	g, h, cols, dim, k := s.at(i), s.sharpness(i), s.cols(), s.dim(), s.neighborCount()
	reach, lowest := radii[i], s.peaks[i]
	w.z.Resize(k, asm.Padded(cols))
	w.zRows, w.levels, w.directionsOf = scratch.Resize(w.zRows, k), scratch.Resize(w.levels, k), scratch.Resize(w.directionsOf, dim)
	neighbors := s.neighborsOf(i)
	for m, id := range neighbors {
		w.levels[m] = s.roundPart(int(id), g.Mean, s.centres.Row(int(neighbors[min(m+2, k-1)]))) - s.peaks[i]
		neighbor := s.centres.Row(int(id))
		w.zRows[m], reach, lowest = w.z.Row(m)[:cols], max(reach, radii[id]), min(lowest, s.peaks[id])
		asm.ShiftScale(asm.Row(w.zRows[m]), asm.Row(neighbor), g.Mean, s.scales)
	}
	for j := range dim {
		w.directionsOf[j] = g.Directions.Row(j)
	}
	// A right singular vector v of Z is (Zv)ᵀZ/‖Zv‖².
	w.sources = append(append(w.sources[:0], neighbors...), int32(i))
	dst.mixes.SetSources(i, w.sources)
	mixes := mat.Matrix(dst.mixes.Weights(i))
	b := mixes.View(0, 0, dim, k)
	asm.Dots(b.Block(), w.directionsOf, w.zRows, s.at(min(i+1, s.len()-1)).Directions.Data)
	var growth, miss float64 // sums of ‖b‖₁² and of ‖v − aZ‖², each times its direction's gain
	for j, gain := range s.gains.Row(i) {
		var offset, total, size float64
		row := b.Row(j)
		scale := 1 / (2 * h * max(asm.SquaredDistance(row, 1, row, 0, nil), 0x1p-100))
		for m, level := range w.levels {
			row[m] = float32(scale * float64(row[m]))
			v := float64(row[m])
			offset, total, size = offset+v*level, total+v, size+math.Abs(v)
		}
		mixes.Set(j, k, float32(-total))
		dst.mixes.SetShape(i, j, float32(offset), float32(math.Sqrt(float64(gain))))
		dst.offsets[i*dim+j], growth = offset, growth+float64(gain)*square(size+math.Abs(total))
	}
	w.rebuilt.Resize(dim, cols)
	atlas.MultiplyPadded(w.rebuilt, b, w.z)
	gaps := w.rebuilt.Block()
	asm.Combine(gaps, float32(2*h), gaps, -1, g.Directions.Block())
	w.squares = scratch.Resize(w.squares, dim)
	clear(w.squares)
	asm.AddRowDots(w.squares, gaps, gaps)
	for j, gain := range s.gains.Row(i) {
		miss += float64(gain) * square(math.Sqrt(float64(w.squares[j]))+2*roundoff)
	}
	dst.misses[i] = math.Sqrt(miss / h)

	// Mixing magnifies the error of the T, and adds rounding of its own. Coordinates of
	// length at most x + q that are wrong by δ have squares wrong by δ(2(x + q) + δ).
	peak, length := lowest-s.highest, errorBound{radii[i], 1}
	round := boundOf(cols, 0, h, reach, peak).plus(6*roundoff*float64(k+4), sizeOf(h, reach, peak))
	delta := errorBound{}.plus(math.Sqrt(miss), length).plus(math.Sqrt(growth), round)
	return delta.times(delta.plus(2*math.Sqrt(h), length))
}

// A spanMixer is a sweep's memory for the use of spans.
type spanMixer struct {
	round mat.Matrix  // every T, at the queries of one panel
	known []knownPart // for each Gaussian
	turn  uint64      // which changes with the query
	gaps  []float64
}

// A knownPart is a T in float64, which holds for as long as its turn lasts.
type knownPart struct {
	turn  uint64
	value float64
}

// estimateRound readies the estimates of a sweep's one panel.
func (w *sweep) estimateRound() {
	w.round.Resize(w.len(), asm.Padded(len(w.folds)))
	w.known, w.gaps = scratch.Resize(w.known, w.len()), scratch.Resize(w.gaps, w.neighborCount())
	for lo := 0; lo < w.len() && !closed(w.done); lo += mostBlockTerms {
		hi := min(lo+mostBlockTerms, w.len())
		atlas.MultiplyPadded(w.round.View(lo, 0, hi-lo, len(w.folds)), w.factors.Slice(lo, hi), w.panels[0].columns)
	}
}

func (w *sweep) estimateBySpans(lo int) {
	rows, queries := w.block.Rows, w.block.Cols
	w.along.Resize(rows, w.round.Cols)
	w.spans.mixes.Squares(w.along.Block(), lo, w.round.Block())
	asm.Combine(w.block.Block(), 1, w.round.View(lo, 0, rows, queries).Block(), 1, w.along.View(0, 0, rows, queries).Block())
}

// measureBySpans returns term i at this turn's query, unless that is so far off that the mixes' misses would show.
func (w *sweep) measureBySpans(i int, query []float32) (term float64, ok bool) {
	neighbors := w.neighborsOf(i)
	own := w.knownPart(i, query, int(neighbors[0]))
	if (w.peaks[i]-own)*(2*w.spans.misses[i]+8*roundoff) > trustedError {
		return 0, false
	}
	for m, id := range neighbors {
		w.gaps[m] = w.knownPart(int(id), query, int(neighbors[min(m+1, len(neighbors)-1)])) - own
	}
	term, first, mixes := own, i*w.dim(), w.spans.mixes.Weights(i)
	for j, gain := range w.gains.Row(i) {
		along, mix := -w.spans.offsets[first+j], mixes.Data[j*mixes.Stride:][:len(w.gaps)]
		for m, gap := range w.gaps {
			along += float64(mix[m]) * gap
		}
		term += float64(gain) * along * along
	}
	return term, true
}

// knownPart returns Gaussian i's T. If it must work that out, it starts to fetch the next centre.
func (w *sweep) knownPart(i int, query []float32, next int) float64 {
	if w.known[i].turn != w.turn {
		w.known[i] = knownPart{w.turn, w.roundPart(i, query, w.centres.Row(next))}
	}
	return w.known[i].value
}
