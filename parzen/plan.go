package parzen

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

// A summer finds the log-sum-exp of the terms, at queries that have been checked.
type summer interface {
	one(x []float32) float64
	batch(ctx context.Context, dst []float64, x mat.Matrix, omit omissions, workers int) error
}

const (
	// A search pays for leastSearched rows or more, if under searchedShare of them count.
	leastSearched, searchedShare = 1024, 1. / 128
	// The ways to sum are compared on trialQueries of the centres.
	trialQueries = 8
)

// newSummer picks the quickest way to sum. Only round Gaussians of one σ can be searched for.
func newSummer(ctx context.Context, t *terms, round bool, workers int) (summer, error) {
	slack := t.typicalSlack()
	trusted, searchable := slack <= trustedError, round && t.len() >= leastSearched
	if !trusted && t.cols() <= mostDirectCols {
		s, err := newDirectSum(ctx, t, workers)
		if err != nil || s != nil && s.pays(slack, searchable) {
			return s, err
		}
	}
	if searchable && (!trusted || t.shareThatCounts() < searchedShare) {
		return newNearSum(ctx, t, workers)
	}
	return newProductSum(ctx, t, workers)
}

// pays weighs working out all terms in lanes against ruling most out and taking the rest
// one by one. The costs are rough nanoseconds for a term, of which only the ratios matter.
func (s *directSum) pays(slack float64, searchable bool) bool {
	values := float64((s.dim() + 1) * s.cols())
	inLanes, rulingOut, alone := (3+0.35*values)/float64(asm.Lanes()), 0.5+0.15*values/float64(asm.Lanes()), 150+0.3*values
	if searchable {
		slack, rulingOut, alone = 0, 0.1, 50
	}
	return inLanes < rulingOut+alone*s.shareWithin(float64(s.depth)+2*slack)
}

// typicalSlack guesses the bound on the error of products, for most blocks and queries.
func (t *terms) typicalSlack() float64 {
	sigma := slices.Min(t.sigmas)
	f, x := newFrame(t.centres, sigma), make([]float32, t.cols())
	// A query lies as far from its centre as the spreads reach, which in a mixture is most of the way.
	var radii, reaches []float64
	for _, i := range pick.Spread(t.len(), 256) {
		radius := f.place(x, t.centres.Row(i))
		reach := radius
		for _, spread := range t.at(i).Spreads {
			reach = math.Hypot(reach, float64(spread)/f.unit)
		}
		radii, reaches = append(radii, radius), append(reaches, reach)
	}
	slices.Sort(radii)
	slices.Sort(reaches)
	bound := boundOf(t.cols(), t.dim(), 1/(2*square(sigma/f.unit)), radii[len(radii)*99/100], 0)
	return bound.at(reaches[len(reaches)*3/4])
}

// shareThatCounts estimates the share of round terms that a tally keeps, for a query like the centres.
func (t *terms) shareThatCounts() float64 {
	ids, counted := pick.Spread(t.len(), 16/searchedShare), 0
	values := make([]float64, len(ids))
	for _, self := range pick.Spread(len(ids), trialQueries) {
		for i, id := range ids {
			values[i] = t.roundPart(id, t.centres.Row(ids[self]), nil)
		}
		values[self] = math.Inf(-1)
		floor := slices.Max(values) - float64(t.depth)
		for _, v := range values {
			if v > floor {
				counted++
			}
		}
	}
	return float64(counted) / float64(trialQueries*len(ids))
}
