// Package atlas describes a manifold by charts, each a centre with orthonormal
// directions v and a weight w for each. With z = x − centre, a chart measures
//
//	‖z‖² − Σⱼ wⱼ(vⱼ·z)²
//
// With w = 1 that is the squared distance to a tangent plane. With w = 1 − σ²/λ it is
// σ² times the exponent of a Gaussian with variance λⱼ along vⱼ and σ² elsewhere, as
// in Manifold Parzen windows (Vincent and Bengio 2003).
package atlas

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Part views the k directions of point i, in a matrix that has k for each point.
func Part(directions mat.Matrix, k, i int) mat.Matrix { return directions.Slice(i*k, (i+1)*k) }

// A Chart is a flat piece of a manifold. Its directions are orthonormal or zero,
// and its weights are at most 1.
type Chart struct {
	Centre     []float32
	Directions mat.Matrix
	Weights    []float32
}

// A Gauge measures points against charts. It keeps its buffers, and serves one
// goroutine at a time. The zero value is ready.
type Gauge struct {
	z, along mat.Matrix
}

// A form under this share of ‖z‖² has lost too many digits to the subtraction.
const cancelledShare = 1. / 64

// Measure returns the chart's form at x.
func (g *Gauge) Measure(c Chart, x []float32) float64 {
	k := c.Directions.Rows
	g.z.Resize(1, len(x))
	g.along.Resize(1, k)
	z, along := g.z.Data, g.along.Data
	square, unit := Difference(z, x, c.Centre)
	clear(along)
	asm.AddRowDots(along, c.Directions.Block(), asm.Repeat(z, k))
	var inPlane, forgiven float64
	for j, p := range along {
		inPlane += float64(p) * float64(p) * (1 - float64(c.Weights[j]))
		forgiven += float64(p) * float64(p) * float64(c.Weights[j])
	}
	form := square - forgiven
	if form < cancelledShare*square {
		asm.SubtractRows(z, c.Directions.Block(), along)
		form = SquaredNorm(z) + inPlane
	}
	return form * unit * unit
}

// Difference sets z = (x − y)/unit, and returns ‖z‖². The unit is 1 unless
// that would overflow float32 or vanish in it.
func Difference(z, x, y []float32) (square, unit float64) {
	asm.Combine(asm.Row(z), 1, asm.Row(x), -1, asm.Row(y))
	if square = SquaredNorm(z); square > 0x1p-60 && square < 0x1p60 {
		return square, 1
	}
	for j := range z {
		unit = max(unit, math.Abs(float64(x[j])-float64(y[j])))
	}
	if unit == 0 {
		return 0, 1
	}
	for j := range z {
		z[j] = float32((float64(x[j]) - float64(y[j])) / unit)
	}
	return SquaredNorm(z), unit
}

// SquaredNorm returns ‖z‖², summed in float32.
func SquaredNorm(z []float32) float64 {
	var sum [1]float32
	asm.AddRowDots(sum[:], asm.Row(z), asm.Row(z))
	return float64(sum[0])
}
