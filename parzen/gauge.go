// Rounding moves z = x − mean by a few parts in 2²⁴ of its length, in any direction, and leaves the
// directions as far from orthonormal. Across a Gaussian whose spreads are thousands of σ, that shows.
// There the form is found in float64, as the least over a of
//
//	‖z − Σ aⱼvⱼ‖²/σ² + Σ aⱼ²/sⱼ²
//
// which holds for any vⱼ.

package parzen

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/scratch"
)

// A gauge works out single terms from differences, and so at any offset. It serves one goroutine.
type gauge struct {
	z, along         []float32
	wideZ, wideAlong []float64
}

func (m *gauge) reserve(cols, dim int) {
	m.z, m.along = scratch.Resize(m.z, cols), scratch.Resize(m.along, dim)
	m.wideZ, m.wideAlong = scratch.Resize(m.wideZ, cols), scratch.Resize(m.wideAlong, dim)
}

// term returns g's term at x, given that at its mean.
func (m *gauge) term(g Gaussian, peak float64, x []float32) float64 {
	if len(g.Spreads) == 0 {
		return peak - asm.SquaredDistance(x, 1, g.Mean, 1, nil)/(2*square(g.Sigma))
	}
	if len(m.z) != len(x) || len(m.along) != len(g.Spreads) {
		m.reserve(len(x), len(g.Spreads))
	}
	if fall, doubt := m.narrowFall(g, x); doubt <= max(trustedError, relativeError/2*math.Abs(peak-fall)) {
		return peak - fall
	}
	return peak - m.wideFall(g, x)
}

// lengthError bounds how far the fourth power of a direction's length is from 1, which scales the fall along it.
const lengthError = 32 * roundoff

// narrowFall returns how far the term at x is below the peak, in float32, and by how much that may be wrong.
func (m *gauge) narrowFall(g Gaussian, x []float32) (fall, doubt float64) {
	size, unit := atlas.Difference(m.z, x, g.Mean)
	clear(m.along)
	asm.AddRowDots(m.along, g.Directions.Block(), asm.Repeat(m.z, len(m.along)))
	asm.SubtractRows(m.z, g.Directions.Block(), m.along)
	across := 1 / (2 * square(g.Sigma))
	rest := across * asm.SquaredDistance(m.z, 1, m.z, 0, nil)
	inPlane, slope := 0.0, across*rest
	for j, along := range m.along {
		weight := 1 / (2 * (square(g.Sigma) + square(float64(g.Spreads[j]))))
		inPlane, slope = inPlane+weight*square(float64(along)), slope+square(weight*float64(along))
	}
	doubt = asm.Doubt(len(x), len(m.along), size, slope, across) + lengthError*inPlane
	return (rest + inPlane) * unit * unit, doubt * unit * unit
}

// wideFall finds the fall by descent on one aⱼ at a time. The directions are so nearly
// orthonormal that a pass leaves about 1e-12 of what it gains.
func (m *gauge) wideFall(g Gaussian, x []float32) float64 {
	const mostPasses, settledGain = 8, 1e3
	z, along, variance := m.wideZ, m.wideAlong, square(g.Sigma)
	for i, mean := range g.Mean {
		z[i] = float64(x[i]) - float64(mean)
	}
	clear(along)
	for pass, gain := 0, math.Inf(1); pass < mostPasses && gain > settledGain; pass++ {
		gain = 0
		for j, spread := range g.Spreads {
			direction, s2, dot := g.Directions.Row(j)[:len(z)], square(float64(spread)), 0.0
			for i, v := range direction {
				dot += float64(v) * z[i]
			}
			step := (dot*s2 - along[j]*variance) / (s2 + variance)
			for i, v := range direction {
				z[i] -= step * float64(v)
			}
			along[j], gain = along[j]+step, gain+step*step/variance
		}
	}
	form := 0.0
	for _, rest := range z {
		form += rest * rest / variance
	}
	for j, spread := range g.Spreads {
		if spread != 0 {
			form += square(along[j] / float64(spread))
		}
	}
	return form / 2
}
