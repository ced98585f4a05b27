package parzen

import (
	"cmp"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/mat"
)

// A normal is a weighted Gaussian in float64, with the Cholesky factor of its whole covariance.
type normal struct {
	weight float64
	mean   []float64
	lower  [][]float64
}

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for j, v := range x {
		wide[j] = float64(v)
	}
	return wide
}

// newNormal returns the Gaussian whose covariance is noise·I plus the sum of ffᵀ over the factors.
// It rotates each into the Cholesky factor, since a thin Gaussian's noise would be lost in the sum.
func newNormal(weight float64, mean []float64, noise float64, factors [][]float64) normal {
	lower := make([][]float64, len(mean))
	for i := range lower {
		lower[i] = append(make([]float64, i), math.Sqrt(noise))
	}
	for _, f := range factors {
		f = slices.Clone(f)
		for j := range f {
			length := math.Hypot(lower[j][j], f[j])
			cos, sin := lower[j][j]/length, f[j]/length
			for i := j; i < len(f); i++ {
				lower[i][j], f[i] = cos*lower[i][j]+sin*f[i], cos*f[i]-sin*lower[i][j]
			}
		}
	}
	return normal{weight, mean, lower}
}

func (n normal) logDensity(x []float64) (value float64) {
	y := make([]float64, len(x))
	for i, row := range n.lower {
		y[i] = x[i] - n.mean[i]
		for j := range i {
			y[i] -= row[j] * y[j]
		}
		y[i] /= row[i]
		value -= y[i]*y[i]/2 + math.Log(row[i]*math.Sqrt(2*math.Pi))
	}
	return value
}

type reference []normal

func (r reference) terms(x []float32) []float64 {
	terms, wide := make([]float64, len(r)), widen(x)
	for i, n := range r {
		terms[i] = math.Log(n.weight) + n.logDensity(wide)
	}
	return terms
}

func (r reference) logDensity(x []float32) float64 {
	terms, total := r.terms(x), 0.0
	top := slices.Max(terms)
	for _, term := range terms {
		total += math.Exp(term - top)
	}
	return top + math.Log(total)
}

// referenceOf spells out a model's Gaussians.
func referenceOf(m *Model) (r reference) {
	for i := range m.Len() {
		g := m.Gaussian(i)
		factors := make([][]float64, len(g.Spreads))
		for j, spread := range g.Spreads {
			for _, v := range g.Directions.Row(j) {
				factors[j] = append(factors[j], float64(spread)*float64(v))
			}
		}
		r = append(r, newNormal(g.Weight, widen(g.Mean), g.Sigma*g.Sigma, factors))
	}
	return r
}

func scaledGap(x []float32, centre []float64, scale float64) []float64 {
	gap := widen(x)
	for j := range gap {
		gap[j] = scale * (gap[j] - centre[j])
	}
	return gap
}

// manifoldReference builds Manifold Parzen from the rows alone. With d = k
// each covariance is σ²I plus the neighbours' scatter, and needs no SVD.
func manifoldReference(x mat.Matrix, k int, sigma float64) (r reference) {
	for i := range x.Rows {
		var gaps [][]float64
		centre := widen(x.Row(i))
		for other := range x.Rows {
			if other != i {
				gaps = append(gaps, scaledGap(x.Row(other), centre, 1/math.Sqrt(float64(k))))
			}
		}
		length := func(gap []float64) (squared float64) {
			for _, v := range gap {
				squared += v * v
			}
			return squared
		}
		slices.SortFunc(gaps, func(a, b []float64) int { return cmp.Compare(length(a), length(b)) })
		r = append(r, newNormal(1/float64(x.Rows), centre, sigma*sigma, gaps[:k]))
	}
	return r
}

// pass returns the mixture after one pass of expectation-maximisation, with full covariances.
func (r reference) pass(x mat.Matrix, sigma float64) (next reference) {
	for c := range r {
		shares, mean := make([]float64, x.Rows), make([]float64, x.Cols)
		for i := range shares {
			shares[i] = math.Exp(r.terms(x.Row(i))[c] - r.logDensity(x.Row(i)))
		}
		mass := sum(shares)
		for i, share := range shares {
			for j, v := range x.Row(i) {
				mean[j] += share * float64(v) / mass
			}
		}
		var gaps [][]float64
		for i, share := range shares {
			gaps = append(gaps, scaledGap(x.Row(i), mean, math.Sqrt(share/mass)))
		}
		next = append(next, newNormal(mass/float64(x.Rows), mean, sigma*sigma, gaps))
	}
	return next
}
