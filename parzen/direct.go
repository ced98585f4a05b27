// Where products lose too many digits to be summed as they are, and yet many terms count, every
// term is worked out from differences, a Gaussian in each lane. That takes about twice the
// multiplications and a second copy of the Gaussians, but nothing in it cancels.

package parzen

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A directSum holds the Gaussians in lanes. Its frame is at the origin, since a shift would
// round them. Only one with spheres is shifted, as their products need.
type directSum struct {
	*terms
	frame
	highest float64 // of the peaks, which the blocks hold less this
	blocks  *asm.Gaussians
	spheres *asm.Spheres // nil unless products are tried first
	passes  scratch.Pool[pass]
}

// A thread lays out taskBytes of blocks at a time.
const taskBytes = 1 << 18

// newDirectSum returns nil if the Gaussians are out of float32's reach.
func newDirectSum(ctx context.Context, t *terms, workers int) (*directSum, error) {
	return newDirectSumIn(ctx, frameAt(make([]float32, t.cols()), slices.Min(t.sigmas)), t, workers)
}

func newDirectSumIn(ctx context.Context, f frame, t *terms, workers int) (*directSum, error) {
	n, cols, dim := t.len(), t.cols(), t.dim()
	s := &directSum{terms: t, frame: f, highest: slices.Max(t.peaks), blocks: asm.NewGaussians(n, cols, dim)}
	var tooFar atomic.Bool
	run := s.blocksIn(taskBytes)
	err := par.Each(ctx, workers, ints.CeilDiv(s.blocks.Blocks(), run), func(task, _ int) error {
		var peaks asm.Column
		var means, weights mat.Matrix
		for lo := task * run * asm.BlockRows; lo < min(n, (task+1)*run*asm.BlockRows); lo += asm.BlockRows {
			hi := min(n, lo+asm.BlockRows)
			means.Resize(hi-lo, cols)
			weights.Resize(hi-lo, dim+1)
			if !s.placeAll(means, t.centres.Slice(lo, hi)) {
				tooFar.Store(true)
			}
			for i := lo; i < hi; i++ {
				peaks[i-lo] = float32(t.peaks[i] - s.highest)
				s.setWeights(weights.Row(i-lo), i)
			}
			s.blocks.SetRun(lo, peaks[:hi-lo], means.Block(), t.directions.Slice(lo*dim, hi*dim).Block(), weights.Block())
		}
		return nil
	})
	if err != nil || tooFar.Load() {
		return nil, err
	}
	return s, nil
}

// setWeights sets dst to −1/2λ for each of Gaussian i's directions, and then for the rest.
func (s *directSum) setWeights(dst []float32, i int) {
	half, variance := -s.unit*s.unit/2, square(s.sigmas[i])
	for j, spread := range s.spreads.Row(i) {
		dst[j] = float32(half / (variance + square(float64(spread))))
	}
	dst[len(dst)-1] = float32(half / variance)
}

// blocksIn returns how many blocks fit in some memory, and at least 1.
func (s *directSum) blocksIn(bytes int) int { return max(1, bytes/s.blocks.BlockBytes()) }

func (s *directSum) one(x []float32) float64 {
	var result [1]float64
	p := s.passes.Get()
	defer s.passes.Put(p)
	p.run(s, result[:], mat.RowVector(x), nil, nil)
	return result[0]
}

func (s *directSum) batch(ctx context.Context, dst []float64, x mat.Matrix, omit omissions, workers int) error {
	workers = par.Workers(workers)
	tasks := min(x.Rows, workers*ints.CeilDiv(ints.CeilDiv(x.Rows, passQueries), workers))
	if s.blocks.Blocks() < s.blocksIn(taskBytes) {
		tasks = ints.CeilDiv(x.Rows, passQueries) // since a few queries would not repay a thread
	}
	err := par.Each(ctx, workers, tasks, func(task, _ int) error {
		lo, hi := par.Split(x.Rows, tasks, task)
		p := s.passes.Get()
		defer s.passes.Put(p)
		p.run(s, dst[lo:hi], x.Slice(lo, hi), omit.slice(lo, hi), ctx.Done())
		return nil
	})
	return cmp.Or(err, ctx.Err())
}
