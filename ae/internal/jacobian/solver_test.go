package jacobian

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

func gaussian(rng *rand.Rand, rows, cols int) mat.Matrix {
	m := mat.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

func randomNetwork(rng *rand.Rand, activation asm.Activation, widths ...int) (net nn.Network) {
	for i, units := range widths[1:] {
		w := nn.RandomWeights(rng, widths[i], units, float32(2/math.Sqrt(float64(widths[i]))))
		net = append(net, nn.Layer{Weights: w, Bias: gaussian(rng, 1, units).Data, Activation: activation})
	}
	return net
}

// networkWithValues returns a linear layer whose singular value i is value(i).
func networkWithValues(rng *rand.Rand, inputs, units int, value func(i float64) float64) nn.Network {
	n := min(inputs, units)
	u, _ := mat.QR(gaussian(rng, inputs, n))
	v, _ := mat.QR(gaussian(rng, units, n))
	for e := range u.Data {
		u.Data[e] *= float32(value(float64(e % n)))
	}
	w := mat.New(inputs, units)
	new(mat.Multiplier).MulNT(w, u, v)
	return nn.Network{{Weights: nn.NewWeights(mat.Pack(w)), Bias: make([]float32, units)}}
}

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i, v := range x {
		wide[i] = float64(v)
	}
	return wide
}

func dot(x, y []float64) (sum float64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

// explicitJacobian returns the rows of J, for linear and tanh layers.
func explicitJacobian(net nn.Network, x []float32) (j [][]float64) {
	h := widen(x)
	for i := range x {
		j = append(j, make([]float64, len(x)))
		j[i][i] = 1
	}
	for _, l := range net {
		w, next, nextJ := l.Matrix(), make([]float64, l.Units()), make([][]float64, l.Units())
		for u := range next {
			weights, slope := widen(w.Row(u)), 1.0
			if next[u] = dot(weights, h) + float64(l.Bias[u]); l.Activation == asm.Tanh {
				next[u] = math.Tanh(next[u])
				slope = 1 - next[u]*next[u]
			}
			nextJ[u] = make([]float64, len(x))
			for i, below := range j {
				for c, v := range below {
					nextJ[u][c] += slope * weights[i] * v
				}
			}
		}
		h, j = next, nextJ
	}
	return j
}

// fullSVD turns the rows of j, by Jacobi's one-sided method, into σᵢvᵢ in falling order.
func fullSVD(j [][]float64) {
	var total float64
	for _, row := range j {
		total += dot(row, row)
	}
	for turned := true; turned; {
		turned = false
		for p, a := range j {
			for _, b := range j[:p] {
				if ab := dot(a, b); math.Abs(ab) > 1e-17*total && ab*ab > 1e-20*dot(a, a)*dot(b, b) {
					sin, cos := math.Sincos(math.Atan(2*ab/(dot(a, a)-dot(b, b))) / 2)
					for i := range a {
						a[i], b[i] = cos*a[i]+sin*b[i], cos*b[i]-sin*a[i]
					}
					turned = true
				}
			}
		}
	}
	slices.SortFunc(j, func(a, b []float64) int { return int(math.Copysign(1, dot(b, b)-dot(a, a))) })
}

func solve(net nn.Network, k int, x mat.Matrix) (*Job, error) {
	job := &Job{Vectors: mat.New(x.Rows*k, x.Cols), Values: mat.New(x.Rows, k), X: x}
	return job, New(net, k, x.Rows).Run(context.Background(), job)
}

// checkAgainst compares results with the rows σᵢvᵢ of a full SVD.
func checkAgainst(t *testing.T, svd [][]float64, vectors mat.Matrix, values []float32) {
	t.Helper()
	top := math.Sqrt(dot(svd[0], svd[0]))
	for i, got := range widen(values) {
		var want float64
		if i < len(svd) {
			want = math.Sqrt(dot(svd[i], svd[i]))
		}
		if !(math.Abs(got-want) <= 1e-4*want+3e-6*top) {
			t.Fatalf("value %d is %g, want %g", i, got, want)
		}
		v := widen(vectors.Row(i))
		if slices.Max(v) < -slices.Min(v) || !(math.Abs(dot(v, v)-1) < 1e-5) {
			t.Fatalf("vector %d leans negative, or has squared length %g", i, dot(v, v))
		}
		for other := range i {
			if overlap := dot(v, widen(vectors.Row(other))); !(math.Abs(overlap) < 1e-5) {
				t.Fatalf("vectors %d and %d overlap by %g", i, other, overlap)
			}
		}
		// Each true vector's share of v, times the gap between their values, must be small.
		var stray, explained float64
		for _, row := range svd {
			if value := math.Sqrt(dot(row, row)); value > 1e-6*top {
				share := dot(row, v) / value
				stray, explained = math.Hypot(stray, share*(value-want)), explained+share*share
			}
		}
		if !(stray <= 1e-4*want+1e-5*top) || want > 1e-2*top && !(explained > 1-1e-4) {
			t.Fatalf("vector %d of value %g strays by %g, and %g of it is in J's row space", i, want, stray, explained)
		}
	}
}

func TestMatchesAFullSVD(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	nets := map[string]nn.Network{
		"one layer":      randomNetwork(rng, asm.Tanh, 130, 140),
		"deep":           randomNetwork(rng, asm.Tanh, 140, 120, 110, 125),
		"bottleneck":     randomNetwork(rng, asm.Tanh, 130, 5, 120),
		"narrow code":    randomNetwork(rng, asm.Tanh, 40, 30, 6),
		"narrow input":   randomNetwork(rng, asm.Tanh, 12, 50),
		"narrow and nil": networkWithValues(rng, 20, 7, func(float64) float64 { return 0 }),
	}
	for name, value := range map[string]func(i float64) float64{
		"zero":        func(i float64) float64 { return 0 },
		"all equal":   func(i float64) float64 { return 2 },
		"nine equal":  func(i float64) float64 { return min(1, 8/i) },
		"inner equal": func(i float64) float64 { return max(2-i, min(0.7, 0.7*8/i)) },
		"near equal":  func(i float64) float64 { return min(1-2e-5*i, 9/i) },
		"close":       func(i float64) float64 { return min(1-5e-4*i, 9/i) },
		"flat":        func(i float64) float64 { return 1 - i/3000 },
		"graded":      func(i float64) float64 { return math.Pow(0.3, i) },
		"cliff":       func(i float64) float64 { return max(1-i/2, 1e-3/(1+i)) },
		"rank three":  func(i float64) float64 { return max(0, 3-i) },
		"tiny":        func(i float64) float64 { return 1e-28 / (1 + i) },
		"huge":        func(i float64) float64 { return 1e30 / (1 + i) },
	} {
		nets[name] = networkWithValues(rand.New(rand.NewPCG(3, 4)), 130, 115, value)
	}
	for name, net := range nets {
		if testing.Short() && net.Inputs() > 100 && name != "nine equal" {
			continue
		}
		x := gaussian(rand.New(rand.NewPCG(5, 6)), 1, net.Inputs())
		svd := explicitJacobian(net, x.Data)
		fullSVD(svd)
		for _, k := range []int{1, 3, 7, 12, net.Inputs()} {
			t.Run(fmt.Sprint(name, "/", k), func(t *testing.T) {
				job, err := solve(net, k, x)
				if err != nil {
					t.Fatal(err)
				}
				checkAgainst(t, svd, job.Vectors, job.Values.Data)
			})
		}
	}
}

func TestARowIgnoresItsCompany(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, net := range []nn.Network{randomNetwork(rng, asm.Sigmoid, 70, 66, 75), randomNetwork(rng, asm.ReLU, 9, 20, 5)} {
		x := gaussian(rng, 27, net.Inputs())
		together, err := solve(net, 2, x)
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i < x.Rows; i += 2 {
			alone, err := solve(net, 2, x.Slice(i, i+1))
			if vectors, values := together.results(i); err != nil || !slices.Equal(vectors.Data, alone.Vectors.Data) || !slices.Equal(values, alone.Values.Data) {
				t.Fatalf("row %d differs when alone (%v)", i, err)
			}
		}
	}
}

func TestOverflowIsAnError(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for _, width := range []int{5, 70} {
		layer := networkWithValues(rng, width, width, func(float64) float64 { return 1e30 })
		if _, err := solve(slices.Concat(layer, layer), 2, mat.New(1, width)); !errors.Is(err, check.ErrValue) {
			t.Errorf("width %d: %v", width, err)
		}
	}
}

func TestSquaredNorms(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	for _, widths := range [][]int{{9, 20}, {9, 20, 4}, {50, 10, 60}} {
		net, x := randomNetwork(rng, asm.Tanh, widths...), gaussian(rng, 50, widths[0])
		norms := slices.Repeat([]float32{7}, x.Rows)
		if err := SquaredNorms(context.Background(), net, norms, x, 2); err != nil {
			t.Fatal(err)
		}
		for i, got := range widen(norms) {
			all := slices.Concat(explicitJacobian(net, x.Row(i))...)
			if want := dot(all, all); !(math.Abs(got-want) <= 1e-4*want) {
				t.Fatalf("%v, row %d: %g, want %g", widths, i, got, want)
			}
		}
	}
}
