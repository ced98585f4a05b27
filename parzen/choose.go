// Settings are chosen by descent on held-out rows. The outer search is over the two whole
// numbers that shape the Gaussians. For each shape an inner one finds σ, in steps that are
// ratios to the rows' spacing, so that the choice follows the data's scale.

package parzen

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/atlas"
)

// A chooser tries settings on splits of the data.
type chooser struct {
	asked   Config
	splits  []split
	priors  []float64 // nil unless it chooses for a classifier
	spacing float64
	// The last shape's best σ was spacing·2^(rung/rungsPerOctave).
	rung   int
	trials int
}

const (
	rungsPerOctave = 4
	// On exactly flat data the likelihood has no best σ, and the lowest rung ends its fall.
	lowestRung, highestRung = -8 * rungsPerOctave, 40 * rungsPerOctave
	// A chosen Dim keeps the directions to mostChosenValues.
	mostChosenValues = 1 << 28
	// The networks that are tried pass over about trainedValues values an epoch, in all.
	trainedValues = 1 << 21
	// A new shape must lower the loss by leastGain. For a classifier, that is over one error in enoughHeld rows.
	leastGain = 2.5e-3
)

// sizes lists the values tried for K, Dim and Components. Two steps are about a doubling.
var sizes = []int{1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64}

// choose returns complete settings that fit the data's size.
func choose(ctx context.Context, data table, c Config, priors []float64) (Config, error) {
	rows, cols := data.rows.Rows, data.rows.Cols
	if c = c.within(rows, cols).withNetwork(rows); c.complete() {
		return c, ctx.Err()
	}
	splits, err := newSplits(data, max(1, len(priors)), &c)
	if err != nil {
		return c, err
	}
	s := &chooser{asked: c, splits: splits, priors: priors}
	// The spacing is the likeliest σ if only the nearest row counts.
	if s.spacing, err = atlas.Spacing(ctx, data.rows, c.Workers); err != nil {
		return c, err
	}
	dim := c.Dim
	if c.Estimator != Parzen && dim == 0 {
		if dim, err = atlas.Dimension(ctx, data.rows, c.Workers); err != nil {
			return c, err
		}
	}
	return s.searchShapes(ctx, rows, cols, dim)
}

// within lowers the sizes that are set to what the data allows.
func (c Config) within(rows, cols int) Config {
	c.K, c.Dim, c.Components = min(c.K, max(1, rows-1)), min(c.Dim, cols), min(c.Components, rows)
	switch {
	case c.Estimator == Mixture && (c.Dim >= max(1, cols-1) || cols <= 2):
		c.Dim = Full
	case c.Estimator == Manifold && c.K > 0:
		c.Dim = min(c.Dim, c.K)
	case c.K > 0:
		c.KMean = min(c.KMean, c.K)
	}
	return c
}

// A place in the outer search indexes sizes: for K or Components, and for Dim.
type place struct{ count, dim int }

// at returns the settings for a place. What was asked for stays.
func (s *chooser) at(p place, rows, cols int) Config {
	c := s.asked
	if c.Estimator == Parzen {
		return c
	}
	if c.Estimator == Mixture {
		c.Components, c.Dim = cmp.Or(c.Components, sizes[p.count]), cmp.Or(c.Dim, sizes[p.dim])
		return c.within(rows, cols)
	}
	c.K = cmp.Or(c.K, max(sizes[p.count], c.KMean))
	if c.Estimator == Manifold {
		c.K = max(c.K, c.Dim)
	}
	c.Dim = cmp.Or(c.Dim, min(sizes[p.dim], max(1, mostChosenValues/rows/cols)))
	return c.within(rows, cols)
}

func (s *chooser) searchShapes(ctx context.Context, rows, cols, dim int) (best Config, err error) {
	nearest := func(size int) int {
		i, _ := slices.BinarySearch(sizes, size)
		return min(i, len(sizes)-1)
	}
	here, strides := place{nearest(max(8, dim)), nearest(dim)}, []int{2, 1}
	mostShapes := math.MaxInt
	if s.asked.Estimator == NonLocal {
		// Each shape takes a training, in whose noise a finer step would be lost.
		strides, mostShapes = strides[:1], max(1, trainedValues/rows/cols)
	}
	least, tried := math.Inf(1), map[[3]int]bool{}
	improves := func(p place) bool {
		if err != nil || min(p.count, p.dim) < 0 || max(p.count, p.dim) >= len(sizes) {
			return false
		}
		c, loss := s.at(p, rows, cols), 0.0
		key := [3]int{c.K, c.Components, c.Dim}
		if tried[key] || len(tried) == mostShapes {
			return false
		}
		tried[key] = true
		if c.Sigma, loss, err = s.tryShape(ctx, c); len(tried) > 1 && !(loss < least-leastGain) {
			return false
		}
		here, best, least = p, c, loss
		return true
	}
	improves(here)
	for _, stride := range strides {
		for moved := true; moved; {
			moved = false
			for _, step := range []place{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}} {
				for improves(place{here.count + stride*step.count, here.dim + stride*step.dim}) {
					moved = true
				}
			}
		}
	}
	return best, err
}

func (s *chooser) sigmaAt(rung int) float64 {
	return min(max(s.spacing*math.Exp2(float64(rung)/rungsPerOctave), MinSigma), MaxSigma)
}

// tryShape fits every split once, and returns the best σ for those Gaussians with its loss.
func (s *chooser) tryShape(ctx context.Context, c Config) (sigma, loss float64, err error) {
	var parts []table
	for _, split := range s.splits {
		parts = append(parts, split.parts...)
	}
	c.Sigma = cmp.Or(c.Sigma, s.sigmaAt(-2*rungsPerOctave))
	shapes, err := shape(ctx, parts, len(s.splits[0].parts), c, func(int) {})
	lossAt := func(sigma float64) (loss float64) {
		if c.Sigma = sigma; err == nil {
			loss, err = s.loss(ctx, shapes, parts, c)
		}
		return loss
	}
	if s.asked.Sigma != 0 {
		loss = lossAt(s.asked.Sigma)
		return s.asked.Sigma, loss, err
	}
	// A classifier's loss is level for all small σ, and it should not drift down on noise.
	margin := 0.0
	if s.priors != nil {
		margin = leastGain
	}
	losses, first := map[int]float64{}, s.trials == 0
	lossOf := func(rung int) float64 {
		if _, known := losses[rung]; !known && err == nil && c.Estimator == Parzen && s.priors == nil {
			err = s.climb(ctx, losses, rung, shapes, c)
		}
		if _, known := losses[rung]; !known {
			losses[rung] = lossAt(s.sigmaAt(rung))
		}
		return losses[rung]
	}
	better := func(rung int) bool {
		if rung < lowestRung || rung > highestRung {
			return false
		}
		loss, least := lossOf(rung), losses[s.rung]
		return err == nil && loss < least && (rung > s.rung || loss < least-margin)
	}
	// The first search may have far to go, and takes long strides unless its rungs come by the flight.
	strides := []int{1}
	if lossOf(s.rung); first && len(losses) == 1 {
		strides = []int{rungsPerOctave, 2, 1}
	}
	for _, stride := range strides {
		for _, step := range []int{stride, -stride} {
			for better(s.rung + step) {
				s.rung += step
			}
		}
	}
	return s.sigmaAt(s.rung), losses[s.rung], err
}
