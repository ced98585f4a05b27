// Parzen windows of equal weight have terms that are all one multiple of the squared distances,
// whatever σ is. So one pass of products gives the held-out rows' log-densities at several rungs of σ.

package parzen

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	// A pass serves a flight of rungs. The first starts just under the spacing, since the best σ is seldom lower.
	flightRungs, firstRung = 6, -1
	// Choosing can bear terms that are wrong by about roughError. Roundings mostly
	// cancel, so that is so while their bound is under as much for each column.
	roughError = 2e-3
)

// A flight holds a value for each of its rungs.
type flight [flightRungs]float64

// climb adds to losses those of the flight that has a rung, unless products cannot give them.
func (s *chooser) climb(ctx context.Context, losses map[int]float64, rung int, shapes []gaussians, c Config) error {
	first, sigmas := firstRung+flightRungs*int(math.Floor(float64(rung-firstRung)/flightRungs)), flight{}
	for i := range sigmas {
		sigmas[i] = s.sigmaAt(first + i)
	}
	var values []flight
	var weights []float64
	for i, split := range s.splits {
		some, err := logDensitiesAt(ctx, sigmas, shapes[i], split.held.rows, c.Workers)
		if some == nil {
			return err
		}
		values, weights = append(values, some...), append(weights, split.held.weights...)
	}
	each := make([]float64, len(values))
	for i := range sigmas {
		for row := range values {
			each[row] = -values[row][i]
		}
		losses[first+i] = s.endTrial(c, each, weights)
	}
	return nil
}

// logDensitiesAt returns rough log-densities at each row of x for some rising σ, or nil if it cannot.
func logDensitiesAt(ctx context.Context, sigmas flight, g gaussians, x mat.Matrix, workers int) ([]flight, error) {
	if slices.Min(g.weights) != slices.Max(g.weights) {
		return nil, nil
	}
	t := newTerms(g.withSigma(func(float64) float64 { return sigmas[0] }))
	if !(t.typicalSlack() <= roughError*float64(t.cols())) {
		return nil, nil
	}
	s, err := newProductSum(ctx, t, workers)
	if err != nil {
		return nil, err
	}
	values := make([]flight, x.Rows)
	err = s.eachGroup(ctx, x.Rows, workers, func(w *sweep, lo, hi int) { w.climb(s, values[lo:hi], sigmas, x.Slice(lo, hi), ctx.Done()) })
	// Only products that overflow leave a value that is not finite.
	if err != nil || slices.ContainsFunc(values, func(v flight) bool { return !(math.Abs(sum(v[:])) <= math.MaxFloat64) }) {
		return nil, err
	}
	return values, nil
}

// climb is run for a flight of σ, of which the sum has the first. It trusts every term.
func (w *sweep) climb(s *productSum, dst []flight, sigmas flight, x mat.Matrix, done <-chan struct{}) {
	w.productSum = s
	w.load(x, nil)
	defer w.release()
	var scales flight
	for i, sigma := range sigmas {
		scales[i] = square(sigmas[0] / sigma)
	}
	for lo := 0; lo < w.len() && !closed(done); lo += w.blockSize {
		for i := range w.panels {
			p := &w.panels[i]
			w.block.Resize(min(w.blockSize, w.len()-lo), len(p.folds))
			w.estimate(lo, p.columns)
			addFlights(dst[i*asm.PanelWidth():][:len(p.folds)], p.shifts[:len(p.folds)], w.block.Block(), &scales)
		}
	}
	for j := range dst {
		top := min(0, float64(w.panels[j/asm.PanelWidth()].shifts[j%asm.PanelWidth()]))
		for i, scale := range scales {
			dst[j][i] = w.highest + float64(w.cols())/2*math.Log(scale) + scale*top + math.Log(dst[j][i])
		}
	}
}

// addFlights raises each column's top to its greatest term, and keeps its sums those of exp(scale·(term − top)).
func addFlights(sums []flight, tops []float32, terms asm.Block, scales *flight) {
	var room [len(zeros)]float32
	row := room[:copy(room[:], tops)]
	asm.RaiseToColumnMax(row, terms)
	for j, top := range row {
		for i := 0; top > tops[j] && i < len(scales); i++ {
			sums[j][i] *= math.Exp(scales[i] * (float64(tops[j]) - float64(top)))
		}
	}
	copy(tops, row)
	for i, scale := range scales {
		clear(row)
		asm.AddScaledColumnExps(row, terms, tops, float32(scale))
		for j, sum := range row {
			sums[j][i] += float64(sum)
		}
	}
}
