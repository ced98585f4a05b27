package anomaly

// The default score is the distance from a scaled row z to the patch of surface that
// its k nearest training rows xᵢ span. With dᵢ = ‖xᵢ − z‖,
//
//	(1 + λ)·score² = min ‖z − Σ wᵢxᵢ‖² + λ Σ wᵢ²dᵢ²   over weights with Σ wᵢ = 1.
//
// The first term is the reconstruction error of locally linear embedding (Roweis and
// Saul 2000), and the second is the locality penalty of Wang et al. (2010), which keeps
// the patch from reaching far. A step across the surface so costs more than one along
// it. With k = 1 the score is the distance to the nearest row.
//
// With Gᵢⱼ = (xᵢ − z)·(xⱼ − z), solve (G + λ diag d²)u = 1. Then w = u/Σu, and the
// minimum is 1/Σu.
//
// Products are wrapped in float64(), here and wherever they reach a score, which keeps
// the compiler from fusing them into sums on some CPUs and not on others.

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/scratch"
)

const lambda = 2

// A patch is the training rows nearest to some row, nearest first, and room to solve for their weights.
type patch struct {
	rows    [][]float32
	weights []float64
	squares []float64
	factor  []float64
}

func squaredDistance(a, b []float32) float64 { return asm.SquaredDistance(a, 1, b, 1, nil) }

// meanDistance returns that from z to the rows.
func (p *patch) meanDistance(z []float32) float64 {
	sum := 0.0
	for _, x := range p.rows {
		sum += math.Sqrt(squaredDistance(x, z))
	}
	return sum / float64(len(p.rows))
}

// distance returns the score of z, and sets the weights.
func (p *patch) distance(z []float32) float64 {
	k := len(p.rows)
	p.weights, p.squares, p.factor = scratch.Resize(p.weights, k), scratch.Resize(p.squares, k), scratch.Resize(p.factor, k*k)
	u, d2 := p.weights, p.squares
	for i, x := range p.rows {
		if d2[i] = squaredDistance(x, z); d2[i] == 0 {
			clear(u)
			u[i] = 1
			return 0
		}
	}
	if k == 1 {
		u[0] = 1
		return math.Sqrt(d2[0])
	}

	// Cholesky's L, and L⁻¹1 with it. The penalty keeps the matrix far from singular.
	for i, x := range p.rows {
		li := p.factor[i*k:][:i+1]
		for j := range i {
			lj := p.factor[j*k:][:j+1]
			g := (d2[i] + d2[j] - squaredDistance(x, p.rows[j])) / 2
			li[j] = (g - dot(li[:j], lj)) / lj[j]
		}
		li[i] = math.Sqrt(float64((1+lambda)*d2[i]) - dot(li[:i], li))
		u[i] = (1 - dot(li[:i], u)) / li[i]
	}
	sum := dot(u, u)
	for i := k - 1; i >= 0; i-- {
		u[i] /= p.factor[i*k+i]
		for j := range i {
			u[j] -= float64(p.factor[i*k+j] * u[i])
		}
		u[i] /= sum
	}
	return 1 / math.Sqrt((1+lambda)*sum)
}

func dot(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += float64(v * b[i])
	}
	return sum
}
