// Round Gaussians of one σ are summed by products, a Gaussian in each lane, so one query fills
// the lanes as well as a batch. The result shows how far from the origin the centres that count
// can be, and so what rounding may have cost. If that is too much, differences take over.

package parzen

import (
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
)

// newSphereSum returns nil if the Gaussians are out of float32's reach.
func newSphereSum(ctx context.Context, t *terms, workers int) (*directSum, error) {
	s, err := newDirectSumIn(ctx, newFrame(t.centres, t.sigmas[0]), t, workers)
	if s != nil {
		s.spheres = asm.NewSpheres(s.blocks, s.sharpnessOf(t.sigmas[0]))
	}
	return s, err
}

// Past an h‖q‖² of mostOwnPart, trusts would refuse any result.
const mostOwnPart = trustedError / (24 * roundoff)

// sumSpheres sets the log-densities, and returns the queries for which products will not do.
func (p *pass) sumSpheres(dst []float64, omit omissions, done <-chan struct{}) (failed querySet) {
	var logScales, totals [passQueries]float64
	p.probes.Resize(len(dst), p.cols()+asm.ProbeExtra)
	for i := range dst {
		if p.sharpnessOf(p.sigmas[0])*square(p.radii[i]) <= mostOwnPart {
			logScales[i] = p.spheres.Aim(p.probes.Row(i), p.placed.Row(i))
		} else {
			failed |= 1 << i
			clear(p.probes.Row(i))
		}
	}
	if failed == 1<<len(dst)-1 {
		return failed
	}
	for lo := 0; lo < p.blocks.Blocks() && !closed(done); lo += asm.SphereRun {
		var sums [passQueries]float32
		hi := min(lo+asm.SphereRun, p.blocks.Blocks())
		p.spheres.Sum(sums[:len(dst)], p.probes.Block(), lo, hi, nil)
		for i := range omit {
			if omitted := omit[i].within(lo*asm.BlockRows, hi*asm.BlockRows); len(omitted) > 0 {
				sums[i] = 0
				p.spheres.Sum(sums[i:i+1], p.probes.Slice(i, i+1).Block(), lo, hi, omitted)
			}
		}
		for i := range dst {
			totals[i] += float64(sums[i])
		}
	}
	for i := range dst {
		logSum := logScales[i] + math.Log(totals[i])
		if dst[i] = p.highest + logSum; !p.trusts(i, float64(p.depth)-min(logSum, 0)) {
			failed |= 1 << i
		}
	}
	return failed
}

// trusts reports whether products give a query's terms well enough, down to some fall from the highest peak.
func (p *pass) trusts(query int, fall float64) bool {
	h, radius := p.sharpnessOf(p.sigmas[0]), p.radii[query]
	bound := boundOf(p.cols(), 0, h, radius+math.Sqrt(fall/h), fall)
	return -fall >= asm.LeastSphereTerm && bound.at(radius) <= trustedError
}
