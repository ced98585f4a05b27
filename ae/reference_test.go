package ae_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/mat"
)

// A reference restates a model in plain float64, with explicit Jacobians. It
// knows only the model's file, as a reader in another language would.
type reference struct {
	config           ae.Config
	encoder, decoder stack
	// Each parameter appears once, though tied layers share it.
	weights, biases [][]float64
}

type stack []layer

type layer struct {
	weights, bias []float64 // weights has a row for each unit, or for each input if transposed
	transposed    bool
	activation    ae.Activation
}

func referenceOf(t testing.TB, m *ae.Model) *reference {
	t.Helper()
	file, err := modelfile.Decode(marshal(t, m))
	must(t, err)
	r := &reference{config: m.Config()}
	read := func(half string, i int, tiedTo *layer) layer {
		bias, err := file.Vector(fmt.Sprintf("%s.%d.bias", half, i))
		must(t, err)
		l := layer{bias: widen(bias), activation: r.config.Activation}
		r.biases = append(r.biases, l.bias)
		if l.transposed = tiedTo != nil; l.transposed {
			l.weights = tiedTo.weights
			return l
		}
		weights, err := file.Matrix(fmt.Sprintf("%s.%d.weight", half, i))
		must(t, err)
		l.weights = widen(weights.Data)
		r.weights = append(r.weights, l.weights)
		return l
	}
	last := len(r.config.Hidden) - 1
	for i := range last + 1 {
		r.encoder = append(r.encoder, read("encoder", i, nil))
	}
	for i := range last + 1 {
		var tiedTo *layer
		if r.config.Weights == ae.Tied {
			tiedTo = &r.encoder[last-i]
		}
		r.decoder = append(r.decoder, read("decoder", i, tiedTo))
	}
	r.encoder[last].activation, r.decoder[last].activation = r.config.Code, r.config.Output
	return r
}

func activate(a ae.Activation, x float64) (h, slope float64) {
	switch a {
	case ae.Sigmoid:
		h = 1 / (1 + math.Exp(-x))
		return h, h * (1 - h)
	case ae.Tanh:
		h = math.Tanh(x)
		return h, 1 - h*h
	case ae.Softplus:
		return math.Log1p(math.Exp(x)), 1 / (1 + math.Exp(-x))
	case ae.ReLU:
		if x < 0 {
			return 0, 0
		}
	}
	return x, 1
}

// apply returns the output at x, and the Jacobian's product with v if v is not nil.
func (s stack) apply(x, v []float64) (y, jv []float64) {
	for _, l := range s {
		y, jv = make([]float64, len(l.bias)), make([]float64, len(l.bias))
		for unit, sum := range l.bias {
			for i := range x {
				w := l.weights[unit*len(x)+i]
				if l.transposed {
					w = l.weights[i*len(y)+unit]
				}
				if sum += w * x[i]; v != nil {
					jv[unit] += w * v[i]
				}
			}
			h, slope := activate(l.activation, sum)
			y[unit], jv[unit] = h, slope*jv[unit]
		}
		x, v = y, jv
	}
	return y, jv
}

func (s stack) at(x []float64) []float64 {
	y, _ := s.apply(x, nil)
	return y
}

// jacobian returns the columns of the Jacobian at x.
func (s stack) jacobian(x []float64) [][]float64 {
	columns := make([][]float64, len(x))
	for i := range columns {
		axis := make([]float64, len(x))
		axis[i] = 1
		_, columns[i] = s.apply(x, axis)
	}
	return columns
}

func (r *reference) reconstruct(x []float64) []float64 { return r.decoder.at(r.encoder.at(x)) }

// loss returns the mean over x's rows of every term that involves no noise.
func (r *reference) loss(x mat.Matrix) (mean float64) {
	for i := range x.Rows {
		row := widen(x.Row(i))
		mean += (r.reconstructionLoss(row) + r.penalties(row)) / float64(x.Rows)
	}
	return mean
}

func (r *reference) reconstructionLoss(x []float64) (loss float64) {
	y := r.reconstruct(x)
	if r.config.Loss == ae.SquaredError {
		return squaredDistance(x, y)
	}
	for j := range x {
		loss -= x[j]*math.Log(y[j]) + (1-x[j])*math.Log(1-y[j])
	}
	return loss
}

func (r *reference) penalties(x []float64) float64 {
	c := &r.config
	if c.Contraction <= 0 && c.Rank <= 0 && c.Isometry <= 0 {
		return 0
	}
	j := r.encoder.jacobian(x)
	norm, anisometry := squaredNorm(j...), 0.0
	if c.Isometry > 0 {
		for _, column := range j {
			projected := make([]float64, len(column)) // a column of JJᵀJ
			for _, other := range j {
				for k, v := range other {
					projected[k] += v * dot(other, column)
				}
			}
			anisometry += squaredDistance(projected, column)
		}
	}
	excess := norm - float64(c.Dim)
	return max(c.Contraction, 0)*norm + max(c.Rank, 0)*excess*excess + c.Isometry*anisometry
}

func (r *reference) parameters() (all []*float64) {
	for _, tensors := range [][][]float64{r.weights, r.biases} {
		for _, tensor := range tensors {
			for i := range tensor {
				all = append(all, &tensor[i])
			}
		}
	}
	return all
}

func (r *reference) values() (all []float64) {
	for _, p := range r.parameters() {
		all = append(all, *p)
	}
	return all
}

// gradient differentiates the loss and the weight decay by central differences.
func (r *reference) gradient(x mat.Matrix) (gradient []float64) {
	const step = 1e-6
	objective := func() float64 { return r.loss(x) + max(r.config.WeightDecay, 0)*squaredNorm(r.weights...)/2 }
	for _, p := range r.parameters() {
		value := *p
		*p = value + step
		above := objective()
		*p = value - step
		gradient = append(gradient, (above-objective())/(2*step))
		*p = value
	}
	return gradient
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

func squaredNorm(vectors ...[]float64) (sum float64) {
	for _, v := range vectors {
		sum += dot(v, v)
	}
	return sum
}

func squaredDistance(a, b []float64) (sum float64) {
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return sum
}
