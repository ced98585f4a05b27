// Package surface draws noisy points from smooth surfaces whose tangents are
// known, to measure how well a model learns them.
package surface

import (
	"math"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin/mat"
)

// A Surface is a smooth map from the cube [−1, 1]^Dim to rows of Width values.
type Surface struct {
	Name       string
	Dim, Width int
	// Noise is the deviation of the Gaussian noise on each value.
	Noise float64
	At    func(t []float64) []float64
}

// All returns surfaces of dimension 1 to 4 in 10 to 50 dimensions. The seed picks their embeddings.
func All(seed uint64) []Surface {
	rng := rand.New(rand.NewPCG(seed, 0))
	return []Surface{
		sines(rng, "sine sheet", 2, 20, 1.5),
		sines(rng, "sine curve", 1, 10, 3),
		sines(rng, "sine solid", 3, 30, 1),
		sines(rng, "sine 4-fold", 4, 50, 0.8),
		rotated(rng, "Swiss roll", 2, 10, 0.1, func(t []float64) []float64 {
			angle := math.Pi * (3 + 1.5*t[0])
			return []float64{angle * math.Cos(angle), 10.5 * t[1], angle * math.Sin(angle)}
		}),
		rotated(rng, "trefoil", 1, 15, 0.02, func(t []float64) []float64 {
			a := math.Pi * t[0]
			return []float64{math.Sin(a) + 2*math.Sin(2*a), math.Cos(a) - 2*math.Cos(2*a), math.Sin(3 * a)}
		}),
		rotated(rng, "torus", 2, 25, 0.01, func(t []float64) []float64 {
			a, b := math.Pi*t[0], math.Pi*t[1]
			return []float64{(2 + math.Cos(b)) * math.Cos(a), (2 + math.Cos(b)) * math.Sin(a), math.Sin(b)}
		}),
		rotated(rng, "3-sphere", 3, 12, 0.01, func(t []float64) []float64 {
			r, a, b := math.Sqrt((1+t[0])/2), math.Pi*t[1], math.Pi*t[2]
			s := math.Sqrt(max(0, 1-r*r))
			return []float64{r * math.Cos(a), r * math.Sin(a), s * math.Cos(b), s * math.Sin(b)}
		}),
	}
}

// sines is x = sin(reach·At + φ), for a Gaussian A.
func sines(rng *rand.Rand, name string, dim, width int, reach float64) Surface {
	a, phases := gaussian(rng, dim, width), make([]float64, width)
	for j := range phases {
		phases[j] = 2 * math.Pi * rng.Float64()
	}
	return Surface{name, dim, width, 0.02, func(t []float64) []float64 {
		x := combine(t, a)
		for j := range x {
			x[j] = math.Sin(reach*x[j] + phases[j])
		}
		return x
	}}
}

// rotated sets a shape in a random subspace, without changing its distances.
func rotated(rng *rand.Rand, name string, dim, width int, noise float64, shape func(t []float64) []float64) Surface {
	basis := orthonormal(gaussian(rng, len(shape(make([]float64, dim))), width))
	return Surface{name, dim, width, noise, func(t []float64) []float64 { return combine(shape(t), basis) }}
}

// A Plane is an orthonormal basis of a tangent plane.
type Plane [][]float64

// Draw returns n noisy points, and the tangent plane at each.
func (s Surface) Draw(rng *rand.Rand, n int) (mat.Matrix, []Plane) {
	const step = 1e-7
	x, planes := mat.New(n, s.Width), make([]Plane, n)
	for i := range n {
		t := make([]float64, s.Dim)
		for k := range t {
			t[k] = (2*rng.Float64() - 1) * (1 - step)
		}
		point := s.At(t)
		for j, v := range point {
			x.Set(i, j, float32(v+s.Noise*rng.NormFloat64()))
		}
		for k := range t {
			t[k] += step
			planes[i] = append(planes[i], combine([]float64{1, -1}, [][]float64{s.At(t), point}))
			t[k] -= step
		}
		orthonormal(planes[i])
	}
	return x, planes
}

// Alignment returns the mean squared cosine between the plane and some unit
// vectors: 1 if they lie in it, and Dim/Width by chance.
func (p Plane) Alignment(vectors mat.Matrix) (mean float64) {
	for i := range vectors.Rows {
		for _, direction := range p {
			cosine := 0.0
			for j, v := range vectors.Row(i) {
				cosine += float64(v) * direction[j]
			}
			mean += cosine * cosine / float64(vectors.Rows)
		}
	}
	return mean
}

func gaussian(rng *rand.Rand, rows, cols int) [][]float64 {
	m := make([][]float64, rows)
	for i := range m {
		for range cols {
			m[i] = append(m[i], rng.NormFloat64())
		}
	}
	return m
}

func combine(weights []float64, rows [][]float64) []float64 {
	sum := make([]float64, len(rows[0]))
	for i, row := range rows {
		for j, v := range row {
			sum[j] += weights[i] * v
		}
	}
	return sum
}

// orthonormal applies Gram–Schmidt in float64, apart from the code that it helps to test.
func orthonormal(rows [][]float64) [][]float64 {
	dot := func(a, b []float64) (sum float64) {
		for j := range a {
			sum += a[j] * b[j]
		}
		return sum
	}
	for i := range rows {
		for _, earlier := range rows[:i] {
			rows[i] = combine([]float64{1, -dot(rows[i], earlier)}, [][]float64{rows[i], earlier})
		}
		rows[i] = combine([]float64{1 / math.Sqrt(dot(rows[i], rows[i]))}, rows[i:i+1])
	}
	return rows
}
