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

// A search is not worth its index for fewer than leastSearched rows.
const leastSearched = 1024

// A block of Gaussians is one call of assembly, and a few take as much memory as 32. So each may have at most mostLaneValues.
const mostLaneValues = 129 * 128

// A lane sums a direction's products in one run, which over more like columns than this would miss the promised precision.
const mostShapedLaneCols = 256

// newSummer picks the quickest way to sum. Round says that the Gaussians have no directions and one σ.
func newSummer(ctx context.Context, t *terms, round bool, workers int) (summer, error) {
	slack, searchable := t.typicalSlack(), round && t.len() >= leastSearched
	inLanes, err := t.lanesPay(ctx, slack, round, searchable, workers)
	if err != nil {
		return nil, err
	}
	if inLanes {
		newSum := newDirectSum
		if slack <= trustedError {
			newSum = newSphereSum
		}
		if s, err := newSum(ctx, t, workers); s != nil || err != nil {
			return s, err
		}
	}
	if searchable {
		return newNearSum(ctx, t, workers)
	}
	return newProductSum(ctx, t, workers)
}

// lanesPay weighs working out all terms in lanes against ruling most out and taking the rest
// one by one. The costs are rough nanoseconds for a term, of which only the ratios matter.
func (t *terms) lanesPay(ctx context.Context, slack float64, round, searchable bool, workers int) (bool, error) {
	const cachedValues = 384 // of a Gaussian, if a block of them is to stay in the nearest cache
	values, lanes := float64((t.dim()+1)*t.cols()), float64(asm.Lanes())
	inLanes, rulingOut, alone := (3+0.35*values)/lanes, 0.5+0.15*values/lanes, 150+0.3*values
	switch trusted := slack <= trustedError; {
	case values > mostLaneValues, t.dim() > 0 && t.cols() > mostShapedLaneCols:
		return false, nil
	case trusted && !searchable:
		return round, nil
	case trusted:
		inLanes = (1 + 0.15*values) / lanes
	case values > cachedValues && t.dim() > 0:
		inLanes = max(inLanes, 0.13*values) // twice what the next cache costs, since a small sample overrates the share
	}
	if searchable {
		slack, rulingOut, alone = 0, 0.1+0.03*values/lanes, 50+0.1*values
	}
	if spansPay(&t.gaussians) {
		alone = 250 + float64(t.neighborCount()*t.dim())
	}
	// A sample takes time too, so there is none where it could gain little.
	if inLanes < rulingOut || inLanes > alone/2 {
		return inLanes < rulingOut, nil
	}
	share, err := t.shareWithin(ctx, float64(t.depth)+2*slack, workers)
	return inLanes < rulingOut+alone*share, err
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
	bound := boundOf(t.cols(), t.dim(), f.sharpnessOf(sigma), radii[len(radii)*99/100], 0)
	// Past the bound, round Gaussians turn to lanes. Others are taken one by one, which few queries can afford.
	percentile := 75
	if t.dim() > 0 {
		percentile = 99
	}
	return bound.at(reaches[len(reaches)*percentile/100])
}

// shareWithin estimates, from a sample, the share of the terms that are within depth of the greatest for a query like the centres.
func (t *terms) shareWithin(ctx context.Context, depth float64, workers int) (float64, error) {
	const trialQueries, sampleValues, leastSample, mostSample = 8, 1 << 18, 256, 4096
	size := min(max(sampleValues/(t.dim()+1)/t.cols(), leastSample), mostSample)
	s, err := newDirectSum(ctx, newTerms(t.pick(pick.Spread(t.len(), size))), workers)
	if s == nil {
		return 0, err
	}
	p, ids := new(pass), pick.Spread(s.len(), trialQueries)
	p.load(s, pick.Rows(s.centres, ids))
	omit, all := make(omissions, len(ids)), make([][]asm.Column, len(ids))
	for i, id := range ids {
		omit[i] = []int32{int32(id)}
	}
	p.eachStretch(1<<len(ids)-1, omit, ctx.Done(), func(query, _ int, terms, _ []asm.Column) { all[query] = append(all[query], terms...) })
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	counted := 0
	for _, terms := range all {
		floor := max(greatest(terms)-float32(depth), -math.MaxFloat32)
		for _, term := range asm.Columns(terms).Data {
			if term >= floor {
				counted++
			}
		}
	}
	return float64(counted) / float64(len(ids)*s.len()), nil
}
