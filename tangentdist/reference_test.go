package tangentdist

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i, v := range x {
		wide[i] = float64(v)
	}
	return wide
}

func widenRows(m mat.Matrix) (rows [][]float64) {
	for i := range m.Rows {
		rows = append(rows, widen(m.Row(i)))
	}
	return rows
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// reject removes from v its part in the span of an orthonormal basis, and returns the length left.
func reject(v []float64, basis [][]float64) float64 {
	for range 2 {
		for _, q := range basis {
			along := dot(v, q)
			for i := range v {
				v[i] -= along * q[i]
			}
		}
	}
	return math.Sqrt(dot(v, v))
}

// span returns an orthonormal basis, in the vectors' own memory.
func span(vectors [][]float64) (basis [][]float64) {
	for _, v := range vectors {
		before := math.Sqrt(dot(v, v))
		if length := reject(v, basis); length > 1e-6*before {
			for i := range v {
				v[i] /= length
			}
			basis = append(basis, v)
		}
	}
	return basis
}

// leastSquares is tangent distance in float64: the residual of x − y on both planes'
// unit tangents, each of which has √penalty in a coordinate of its own.
func leastSquares(x, y []float64, a, b [][]float64, penalty float64) float64 {
	tangents := append(span(a), span(b)...)
	for i := range tangents {
		tangents[i] = append(tangents[i], make([]float64, len(tangents))...)
		tangents[i][len(x)+i] = math.Sqrt(penalty)
	}
	z := make([]float64, len(x)+len(tangents))
	for i := range x {
		z[i] = x[i] - y[i]
	}
	return reject(z, span(tangents))
}

// pixelAt reads an image that goes on for ever.
func pixelAt(c ImageConfig, x []float64, line, column, channel int) float64 {
	at := func(line, column int) float64 { return x[(line*c.Width+column)*c.Channels+channel] }
	if i, j := min(max(line, 0), c.Height-1), min(max(column, 0), c.Width-1); c.RepeatEdges || i == line && j == column {
		return at(i, j)
	}
	corners := [...]float64{at(0, 0), at(0, c.Width-1), at(c.Height-1, 0), at(c.Height-1, c.Width-1)}
	slices.Sort(corners[:])
	return (corners[1] + corners[2]) / 2
}

// gaussianFilter smooths an image, or differentiates it along the axes marked, pixel by pixel.
func gaussianFilter(c ImageConfig, x []float64, sigma float64, across, down bool) []float64 {
	radius := max(1, int(math.Round(3*sigma)))
	tap := func(i int, slope bool) float64 {
		var mass, moment float64
		for j := -radius; j <= radius; j++ {
			bell := math.Exp(-float64(j*j) / (2 * sigma * sigma))
			mass, moment = mass+bell, moment+float64(j*j)*bell
		}
		bell := math.Exp(-float64(i*i) / (2 * sigma * sigma))
		if slope {
			return float64(i) * bell / moment
		}
		return bell / mass
	}
	out := make([]float64, len(x))
	for i := -radius; i <= radius; i++ {
		for j := -radius; j <= radius; j++ {
			weight := tap(i, down) * tap(j, across)
			for e := range out {
				out[e] += weight * pixelAt(c, x, e/c.Channels/c.Width+i, e/c.Channels%c.Width+j, e%c.Channels)
			}
		}
	}
	return out
}

// simard returns the seven deformations by their formulas.
func simard(c ImageConfig, x []float64) [][]float64 {
	ix, iy := gaussianFilter(c, x, c.Sigma, true, false), gaussianFilter(c, x, c.Sigma, false, true)
	tangents := make([][]float64, ImageTangents)
	for e := range x {
		u, v := float64(e/c.Channels%c.Width)-float64(c.Width-1)/2, float64(e/c.Channels/c.Width)-float64(c.Height-1)/2
		p, q := ix[e], iy[e]
		for i, t := range []float64{p, q, v*p - u*q, u*p + v*q, u*p - v*q, v*p + u*q, p*p + q*q} {
			tangents[i] = append(tangents[i], t)
		}
	}
	return tangents
}

func gaussianRows(seed uint64, rows, cols int) mat.Matrix {
	rng, m := rand.New(rand.NewPCG(seed, 1)), mat.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

// must(f())(t) returns f's result, or fails the test.
func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }
