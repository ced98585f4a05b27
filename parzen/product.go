// For Gaussians of any shape, products give all terms at once, with a query in each lane.
// In a frame about the centres' mean, with h = 1/2σ² and wⱼ = 1 − σ²/λⱼ, the term of centre x at q is
//
//	(2h·x, −h, peak − h‖x‖²)·(q, ‖q‖², 1) + Σ h·wⱼ(vⱼ·q − vⱼ·x)²
//
// Its parts cancel, so each block of terms has a bound on float32's error. A block
// whose bound is small is summed as it is. In any other the products only show which
// terms may count, and those are worked out from differences.

package parzen

import (
	"cmp"
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A productSum holds the left factors of the products.
type productSum struct {
	*terms
	frame
	highest        float64    // of the peaks, which the factors hold less this
	factors        mat.Matrix // n×(D+2)
	offsets, gains mat.Matrix // n×d: vⱼ·x and h·wⱼ
	spans          *spans     // nil if the directions themselves are used
	blockSize      int
	bounds         []errorBound // for each block
	sweeps         scratch.Pool[sweep]
}

// trustedError is the greatest error of a term that is summed as the products give it. With
// skippedShare for each of three ways to skip terms, that stays within the promised 1e-3.
const trustedError = 6e-4

// relativeError is the share of a log-density by which it may also err.
const relativeError = 1e-5

// A block's terms stay in the nearest cache, and its factors and directions in the next.
const mostBlockTerms, mostBlockValues = 120, 1 << 16

func newProductSum(ctx context.Context, t *terms, workers int) (*productSum, error) {
	n, cols, dim := t.len(), t.cols(), t.dim()
	s := &productSum{
		terms: t, frame: newFrame(t.centres, slices.Min(t.sigmas)), highest: slices.Max(t.peaks),
		factors: mat.New(n, cols+2), offsets: mat.New(n, dim), gains: mat.New(n, dim),
		blockSize: asm.TileRows() * max(1, min(mostBlockTerms, mostBlockValues/(dim+1)/cols)/asm.TileRows()),
	}
	s.bounds = make([]errorBound, ints.CeilDiv(n, s.blockSize))
	radii := make([]float64, n)
	err := par.Each(ctx, workers, len(s.bounds), func(block, _ int) error {
		for i := block * s.blockSize; i < min(n, (block+1)*s.blockSize); i++ {
			radii[i] = s.setFactors(i)
			s.bounds[block].cover(boundOf(cols, dim, s.sharpness(i), radii[i], s.peaks[i]-s.highest))
		}
		return nil
	})
	if err == nil && spansPay(&t.gaussians) {
		err = s.useSpans(ctx, radii, workers)
	}
	if err == nil && s.spans == nil && dim > 0 {
		err = par.Each(ctx, workers, ints.CeilDiv(n, rowsPerTask), func(task, _ int) error {
			x := make([]float32, cols)
			for i := task * rowsPerTask; i < min(n, (task+1)*rowsPerTask); i++ {
				s.place(x, s.centres.Row(i))
				asm.AddRowDots(s.offsets.Row(i), s.at(i).Directions.Block(), asm.Repeat(x, dim))
			}
			return nil
		})
	}
	return s, err
}

// sharpness returns Gaussian i's h.
func (s *productSum) sharpness(i int) float64 { return s.sharpnessOf(s.sigmas[i]) }

// setFactors returns the distance of Gaussian i from the origin.
func (s *productSum) setFactors(i int) (radius float64) {
	g, row, cols := s.at(i), s.factors.Row(i), s.cols()
	x, h, peak := row[:cols], s.sharpness(i), s.peaks[i]-s.highest
	radius = s.place(x, g.Mean)
	for j, spread := range g.Spreads {
		s.gains.Set(i, j, float32(h/(1+square(g.Sigma/float64(spread)))))
	}
	asm.Combine(asm.Row(x), float32(2*h), asm.Row(x), 0, asm.Row(x))
	row[cols], row[cols+1] = float32(-h), float32(peak-h*radius*radius)
	return radius
}

func (s *productSum) one(x []float32) float64 {
	var result [1]float64
	w := s.sweeps.Get()
	defer s.sweeps.Put(w)
	w.run(s, result[:], mat.RowVector(x), nil, nil)
	return result[0]
}

// groupQueries pass over the Gaussians together. It is a multiple of every tier's panel width.
const groupQueries = 192

func (s *productSum) batch(ctx context.Context, dst []float64, x mat.Matrix, omit omissions, workers int) error {
	return s.eachGroup(ctx, x.Rows, workers, func(w *sweep, lo, hi int) {
		w.run(s, dst[lo:hi], x.Slice(lo, hi), omit.slice(lo, hi), ctx.Done())
	})
}

// eachGroup shares some queries among threads, and lends a sweep for each group of them.
func (s *productSum) eachGroup(ctx context.Context, queries, workers int, do func(w *sweep, lo, hi int)) error {
	workers = par.Workers(workers)
	panels := ints.CeilDiv(queries, asm.PanelWidth())
	groups := min(panels, workers*ints.CeilDiv(queries, workers*groupQueries))
	if s.spans != nil {
		groups = panels // since a sweep holds the round parts of one panel
	}
	err := par.Each(ctx, workers, groups, func(group, _ int) error {
		lo, hi := par.Split(panels, groups, group)
		w := s.sweeps.Get()
		defer s.sweeps.Put(w)
		do(w, lo*asm.PanelWidth(), min(hi*asm.PanelWidth(), queries))
		return nil
	})
	return cmp.Or(err, ctx.Err())
}

// estimate sets the block to the terms from lo on, less the highest peak, at a panel's queries.
func (w *sweep) estimate(lo int, panel mat.Matrix) {
	if w.spans != nil {
		w.estimateBySpans(lo)
		return
	}
	dst, dim := w.block, w.dim()
	atlas.MultiplyPadded(dst, w.factors.Slice(lo, lo+dst.Rows), panel)
	for i, run := 0, asm.TileRows(); dim > 0 && i < dst.Rows; i += run {
		count := min(run, dst.Rows-i)
		w.along.Resize(count*dim, dst.Cols)
		atlas.MultiplyPadded(w.along, w.directions.Slice((lo+i)*dim, (lo+i+count)*dim), panel.Slice(0, w.cols()))
		for j := range count {
			asm.AddSquaredGaps(dst.Row(i+j), atlas.Part(w.along, dim, j).Block(), w.offsets.Row(lo+i+j), w.gains.Row(lo+i+j))
		}
	}
}

// zeros starts a product's sums. No panel is wider.
var zeros [64]float32
