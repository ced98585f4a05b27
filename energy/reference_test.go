package energy

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/nn"
)

// This file restates the network in plain float64, and takes every derivative as a central difference.

type referenceLayer struct {
	weights [][]float64 // a row for each unit
	bias    []float64
}

type reference []referenceLayer

func referenceOf(net nn.Network) (r reference) {
	for _, l := range net {
		layer, w := referenceLayer{bias: widen(l.Bias)}, l.Matrix()
		for j := range w.Rows {
			layer.weights = append(layer.weights, widen(w.Row(j)))
		}
		r = append(r, layer)
	}
	return r
}

// parameters lists the addresses of all weights and biases.
func (r reference) parameters() (all []*float64) {
	for _, l := range r {
		for _, values := range append(slices.Clone(l.weights), l.bias) {
			for i := range values {
				all = append(all, &values[i])
			}
		}
	}
	return all
}

func (r reference) potential(h []float64) float64 {
	for i, l := range r {
		next := make([]float64, len(l.bias))
		for j := range next {
			if next[j] = l.bias[j] + dot(l.weights[j], h); i < len(r)-1 {
				next[j] = max(next[j], 0) + math.Log1p(math.Exp(-math.Abs(next[j])))
			}
		}
		h = next
	}
	return h[0]
}

// referenceEnergy returns the package comment's formula.
func referenceEnergy(m *Model) func(x []float64) float64 {
	r := referenceOf(m.net)
	return func(x []float64) float64 {
		u := make([]float64, len(x))
		for j := range u {
			u[j] = (x[j] - float64(m.mean[j])) / m.spread
		}
		return math.Pow(m.spread/m.Config().Sigma, 2) * (dot(u, u)/2 - r.potential(u))
	}
}

func gradientOf(f func([]float64) float64, x []float64, step float64) []float64 {
	gradient, y := make([]float64, len(x)), slices.Clone(x)
	for j := range x {
		y[j] = x[j] + step
		above := f(y)
		y[j] = x[j] - step
		gradient[j], y[j] = (above-f(y))/(2*step), x[j]
	}
	return gradient
}

func hessianOf(f func([]float64) float64, x []float64, step float64) (hessian [][]float64) {
	for i := range x {
		hessian = append(hessian, gradientOf(func(y []float64) float64 { return gradientOf(f, y, step)[i] }, x, step))
	}
	return hessian
}

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i, v := range x {
		wide[i] = float64(v)
	}
	return wide
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func combine(alpha float64, a []float64, beta float64, b []float64) []float64 {
	sum := make([]float64, len(a))
	for i := range sum {
		sum[i] = alpha*a[i] + beta*b[i]
	}
	return sum
}

func distance(a, b []float64) float64 {
	difference := combine(1, a, -1, b)
	return math.Sqrt(dot(difference, difference))
}

func times(m [][]float64, v []float64) (product []float64) {
	for _, row := range m {
		product = append(product, dot(row, v))
	}
	return product
}

func trace(m [][]float64) (sum float64) {
	for i := range m {
		sum += m[i][i]
	}
	return sum
}
