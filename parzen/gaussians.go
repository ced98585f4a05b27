// Every estimator ends as a weighted sum of Gaussians. With z = x − centre, orthonormal
// directions vⱼ of variance λⱼ = σ² + sⱼ², and variance σ² across them,
//
//	−2 log N(x) = D log 2πσ² + Σ log(λⱼ/σ²) + ‖z − Σ (vⱼ·z)vⱼ‖²/σ² + Σ (vⱼ·z)²/λⱼ
//
// (Vincent and Bengio 2003, Manifold Parzen Windows). A term is log(weight·N(x)).

package parzen

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/hugepage"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

// gaussians holds n Gaussians with d directions each.
type gaussians struct {
	centres    mat.Matrix // n×D
	directions mat.Matrix // (n·d)×D, each a unit vector or zero
	spreads    mat.Matrix // n×d: the sⱼ
	sigmas     []float64
	weights    []float64 // positive, and of any sum
	// For Manifold, neighbors lists for each Gaussian the k others whose centres span its directions.
	neighbors []int32
	search    *search
}

// A thread takes rowsPerTask Gaussians or samples at a time.
const rowsPerTask = 48

// newGaussians makes room for the shapes of Gaussians at the centres.
func newGaussians(centres mat.Matrix, dim int, weights []float64) gaussians {
	n := centres.Rows
	size := n * dim * centres.Cols
	return gaussians{centres, mat.Of(n*dim, centres.Cols, hugepage.Make[float32](size, size)), mat.New(n, dim), make([]float64, n), weights, nil, new(search)}
}

func (g *gaussians) len() int  { return g.centres.Rows }
func (g *gaussians) cols() int { return g.centres.Cols }
func (g *gaussians) dim() int  { return g.spreads.Cols }

func (g *gaussians) neighborCount() int { return len(g.neighbors) / g.len() }

func (g *gaussians) neighborsOf(i int) []int32 {
	k := g.neighborCount()
	return g.neighbors[i*k:][:k]
}

// A Gaussian is one component of a model. Its covariance is Sigma²·I + Σ Spreads[j]²·vⱼvⱼᵀ,
// where the vⱼ are the rows of Directions. Each is a unit vector orthogonal to the others, or zero.
type Gaussian struct {
	Weight     float64
	Mean       []float32
	Directions mat.Matrix
	Spreads    []float32
	Sigma      float64
}

func (g *gaussians) at(i int) Gaussian {
	return Gaussian{g.weights[i], g.centres.Row(i), atlas.Part(g.directions, g.dim(), i), g.spreads.Row(i), g.sigmas[i]}
}

// peak returns the term at the mean.
func (g Gaussian) peak() float64 {
	stretch := 0.0
	for _, s := range g.Spreads {
		stretch += math.Log1p(square(float64(s) / g.Sigma))
	}
	return math.Log(g.Weight) - (float64(len(g.Mean))*math.Log(2*math.Pi*g.Sigma*g.Sigma)+stretch)/2
}

// mendLengths makes directions unit vectors, unless they are zero. A float32 sum leaves a length wrong
// by up to a rounding for each column, and the fall along it by twice that.
func mendLengths(directions mat.Matrix) {
	for j := range directions.Rows {
		v := directions.Row(j)
		if squared := asm.SquaredDistance(v, 1, v, 0, nil); squared > 0 && math.Abs(squared-1) > lengthError/4 {
			asm.Combine(asm.Row(v), float32(1/math.Sqrt(squared)), asm.Row(v), 0, asm.Row(v))
		}
	}
}

// pick copies some Gaussians, without their neighbours.
func (g *gaussians) pick(ids []int) gaussians {
	some := newGaussians(pick.Rows(g.centres, ids), g.dim(), make([]float64, len(ids)))
	for i, id := range ids {
		from, to := g.at(id), some.at(i)
		mat.Copy(to.Directions, from.Directions)
		copy(to.Spreads, from.Spreads)
		some.sigmas[i], some.weights[i] = from.Sigma, from.Weight
	}
	return some
}

// slice views the Gaussians from lo up to hi, with other weights and no neighbours.
func (g *gaussians) slice(lo, hi int, weights []float64) gaussians {
	return gaussians{g.centres.Slice(lo, hi), g.directions.Slice(lo*g.dim(), hi*g.dim()), g.spreads.Slice(lo, hi), g.sigmas[lo:hi], weights, nil, new(search)}
}

// withSigma returns g with each σ passed through f.
func (g gaussians) withSigma(f func(sigma float64) float64) gaussians {
	g.sigmas = slices.Clone(g.sigmas)
	for i, sigma := range g.sigmas {
		g.sigmas[i] = f(sigma)
	}
	return g
}
