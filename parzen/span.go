// Manifold Parzen's directions are mixes of the differences from a row to its k neighbours,
// and so their dot products with a query are mixes of numbers that the first product has
// found already. With fₘ = 2h·xₘ, and Tₘ = fₘ·q − h‖q‖² + κₘ the round part of term m,
//
//	v = Σₘ bₘ(fₘ − f)   gives   v·q = Σₘ bₘ(Tₘ − T) − Σₘ bₘ(κₘ − κ)
//
// That takes k + 1 multiplications for each direction in place of D.

package parzen

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// spansPay weighs a Gaussian's product with its directions against gathering and mixing its neighbours' terms.
func spansPay(g *gaussians) bool {
	k := g.neighborCount()
	return k > 0 && 2*((k+1)*(g.dim()+16)+64) < g.dim()*g.cols()
}

// A spanner is one goroutine's memory for finding mixes.
type spanner struct {
	z, rebuilt          mat.Matrix
	zRows, directionsOf [][]float32
	multiplier          mat.Multiplier
}

// useSpans gives s its mixes, unless they would be too coarse to rule most terms out.
// That is so where neighbours are very close for their distance from the origin.
func (s *productSum) useSpans(ctx context.Context, radii []float64, workers int) error {
	n := s.len()
	mixes, offsets, bounds := mat.New(n*s.dim(), s.neighborCount()+1), s.offsets.Clone(), slices.Clone(s.bounds)
	spanners := make([]spanner, min(len(bounds), par.Workers(workers)))
	err := par.Each(ctx, workers, len(bounds), func(block, worker int) error {
		var added errorBound
		for i := block * s.blockSize; i < min(n, (block+1)*s.blockSize); i++ {
			added.cover(spanners[worker].mix(s, atlas.Part(mixes, s.dim(), i), offsets.Row(i), i, radii))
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
		s.mixes, s.offsets, s.bounds = mixes, offsets, bounds
	}
	return err
}

// mix sets Gaussian i's mixes, whose last column is for its own term, and moves its offsets
// to suit. It returns a bound on the error that they add to the term.
func (w *spanner) mix(s *productSum, mixes mat.Matrix, offsets []float32, i int, radii []float64) errorBound {
	cols, k, directions := s.cols(), s.neighborCount(), s.at(i).Directions
	own, neighbors := s.factors.Row(i), s.neighborsOf(i)
	reach, lowest := radii[i], s.peaks[i]
	w.z.Resize(k, cols)
	w.zRows, w.directionsOf = resize(w.zRows, k), resize(w.directionsOf, mixes.Rows)
	for m, id := range neighbors {
		w.zRows[m], reach, lowest = w.z.Row(m), max(reach, radii[id]), min(lowest, s.peaks[id])
		asm.Combine(asm.Row(w.zRows[m]), 1, asm.Row(s.factors.Row(int(id))[:cols]), -1, asm.Row(own[:cols]))
	}
	for j := range w.directionsOf {
		w.directionsOf[j] = directions.Row(j)
	}
	// A right singular vector v of Z is (Zv)ᵀZ/‖Zv‖².
	b := mixes.View(0, 0, mixes.Rows, k)
	asm.Dots(b.Block(), w.directionsOf, w.zRows)
	var growth, miss float64 // the gains' sums of ‖b‖₁² and of ‖v − bZ‖²
	for j, gain := range s.gains.Row(i) {
		row, offset, total, size := b.Row(j), float64(offsets[j]), 0.0, 0.0
		scale := 1 / max(asm.SquaredDistance(row, 1, row, 0, nil), 0x1p-100)
		for m, id := range neighbors {
			row[m] = float32(scale * float64(row[m]))
			v := float64(row[m])
			offset += v * (float64(s.factors.Data[int(id)*(cols+2)+cols+1]) - float64(own[cols+1]))
			total, size = total+v, size+math.Abs(v)
		}
		mixes.Set(j, k, float32(-total))
		offsets[j], growth = float32(offset), growth+float64(gain)*square(size+math.Abs(total))
	}
	w.rebuilt.Resize(b.Rows, cols)
	w.multiplier.Workers = 1
	w.multiplier.Mul(w.rebuilt, b, w.z)
	for j, gain := range s.gains.Row(i) {
		miss += float64(gain) * asm.SquaredDistance(w.rebuilt.Row(j), 1, directions.Row(j), 1, nil)
	}

	// Mixing magnifies the error of the T and its own rounding. Coordinates of
	// length at most x + q that are wrong by δ have squares wrong by δ(2(x + q) + δ).
	h, peak := s.sharpness(i), lowest-s.highest
	round := boundOf(cols, 0, h, reach, peak).plus(2*roundoff*float64(k+4), sizeOf(h, reach, peak))
	delta := errorBound{0, math.Sqrt(miss)}.plus(math.Sqrt(growth), round)
	return delta.times(delta.plus(2*math.Sqrt(h), errorBound{radii[i], 1}))
}

// estimateBySpans is estimate, given every term's round part.
func (w *sweep) estimateBySpans(lo int) {
	dim, k, queries := w.dim(), w.neighborCount(), w.block.Cols
	w.gathered.Resize(k+1, asm.Padded(queries))
	w.along.Resize(dim, queries)
	mat.Copy(w.block, w.round.Slice(lo, lo+w.block.Rows))
	for row := range w.block.Rows {
		i, term := lo+row, w.block.Row(row)
		for m, id := range w.neighborsOf(i) {
			copy(w.gathered.Data[m*w.gathered.Stride:], w.round.Data[int(id)*queries:][:queries])
		}
		copy(w.gathered.Row(k), term)
		multiply(w.along, atlas.Part(w.mixes, dim, i), w.gathered)
		asm.AddSquaredGaps(term, w.along.Block(), w.offsets.Row(i), w.gains.Row(i))
	}
}
