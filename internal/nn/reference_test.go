package nn

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// This file restates networks in plain float64, with explicit Jacobians.

type dense [][]float64

func denseOf(m mat.Matrix) dense {
	d := make(dense, m.Rows)
	for i := range d {
		for _, v := range m.Row(i) {
			d[i] = append(d[i], float64(v))
		}
	}
	return d
}

func fill(rows, cols int, f func(i, j int) float64) dense {
	d := make(dense, rows)
	for i := range d {
		d[i] = make([]float64, cols)
		for j := range cols {
			d[i][j] = f(i, j)
		}
	}
	return d
}

func (a dense) t() dense { return fill(len(a[0]), len(a), func(i, j int) float64 { return a[j][i] }) }

func (a dense) minus(b dense) dense {
	return fill(len(a), len(a[0]), func(i, j int) float64 { return a[i][j] - b[i][j] })
}

func (a dense) times(b dense) dense {
	return fill(len(a), len(b[0]), func(i, j int) (sum float64) {
		for k := range b {
			sum += a[i][k] * b[k][j]
		}
		return sum
	})
}

func (a dense) squaredNorm() (sum float64) {
	for _, row := range a {
		for _, v := range row {
			sum += v * v
		}
	}
	return sum
}

// A reference holds the parameters of some layers, each once.
type reference struct {
	weights map[*Weights]dense
	biases  map[*float32][]float64
}

func referenceOf(layers Network) reference {
	r := reference{map[*Weights]dense{}, map[*float32][]float64{}}
	for _, l := range layers {
		r.weights[l.Weights] = denseOf(l.Weights.packed.Unpack())
		r.biases[&l.Bias[0]] = denseOf(mat.RowVector(l.Bias))[0]
	}
	return r
}

func activate(a asm.Activation, x float64) (h, slope float64) {
	sigmoid := 1 / (1 + math.Exp(-x))
	switch {
	case a == asm.Sigmoid:
		return sigmoid, sigmoid * (1 - sigmoid)
	case a == asm.Tanh:
		return math.Tanh(x), 1 / math.Pow(math.Cosh(x), 2)
	case a == asm.Softplus:
		return math.Log1p(math.Exp(x)), sigmoid
	case a == asm.ReLU && x < 0:
		return 0, 0
	}
	return x, 1
}

// apply returns the network's output at x, and its Jacobian with a row for each output.
func (r reference) apply(net Network, x []float64) (y []float64, jacobian dense) {
	for depth, l := range net {
		w := r.weights[l.Weights]
		if l.Tied {
			w = w.t()
		}
		y = dense{x}.times(w)[0]
		slopes := make([]float64, len(y))
		for j := range y {
			y[j], slopes[j] = activate(l.Activation, y[j]+r.biases[&l.Bias[0]][j])
		}
		own := fill(len(y), len(x), func(i, j int) float64 { return slopes[i] * w[j][i] })
		if depth > 0 {
			own = own.times(jacobian)
		}
		x, jacobian = y, own
	}
	return y, jacobian
}

func randomMatrix(rng *rand.Rand, rows, cols int) mat.Matrix {
	m := mat.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.Float32()
	}
	return m
}

func randomNetwork(rng *rand.Rand, a asm.Activation, widths ...int) Network {
	var net Network
	for i, units := range widths[1:] {
		limit := float32(2 / math.Sqrt(float64(widths[i])))
		net = append(net, Layer{Weights: RandomWeights(rng, widths[i], units, limit), Bias: randomMatrix(rng, 1, units).Data, Activation: a})
	}
	return net
}

// mirror returns a random decoder for an encoder.
func mirror(rng *rand.Rand, encoder Network, a asm.Activation, tied bool) (decoder Network) {
	for _, l := range slices.Backward(encoder) {
		own := randomNetwork(rng, a, l.Units(), l.Inputs())[0]
		if tied {
			own.Weights, own.Tied = l.Weights, true
		}
		decoder = append(decoder, own)
	}
	return decoder
}
