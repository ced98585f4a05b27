package mtc

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/mat"
)

// A plainLayer is a layer in float64. Its parameters are each unit's weights, and then the biases.
type plainLayer struct {
	parameters []float64
	units      int
	activation asm.Activation
}

func widen(x []float32) (wide []float64) {
	for _, v := range x {
		wide = append(wide, float64(v))
	}
	return wide
}

func plainOf(net nn.Network) (layers []plainLayer) {
	for _, l := range net {
		layers = append(layers, plainLayer{widen(slices.Concat(l.Matrix().Data, l.Bias)), l.Units(), l.Activation})
	}
	return layers
}

func apply(layers []plainLayer, x []float64) []float64 {
	for _, l := range layers {
		h := slices.Clone(l.parameters[l.units*len(x):])
		for j := range h {
			for i, v := range x {
				h[j] += l.parameters[j*len(x)+i] * v
			}
			h[j] = map[asm.Activation]float64{asm.Linear: h[j], asm.Tanh: math.Tanh(h[j]), asm.ReLU: max(0, h[j]), asm.Sigmoid: 1 / (1 + math.Exp(-h[j]))}[l.activation]
		}
		x = h
	}
	return x
}

func probabilities(layers []plainLayer, x []float64, sharpness float64) []float64 {
	p, sum := apply(layers, x), 0.0
	for k, logit := range p {
		p[k] = math.Exp(sharpness * logit)
		sum += p[k]
	}
	for k := range p {
		p[k] /= sum
	}
	return p
}

func along(x []float64, step float64, v []float64) []float64 {
	x = slices.Clone(x)
	for i := range x {
		x[i] += step * v[i]
	}
	return x
}

func squaredGap(a, b []float64) (sum float64) {
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return sum
}

// evaluated returns a tuner that has evaluated all of some rows, its decoder, and their mean loss.
func evaluated(t *testing.T, c Config, activation ae.Activation, centre float32) (_ *tuner, decoder nn.Network, loss float64) {
	x, labels := noise(9, 5, 3, centre)
	c.Batch, c.Dim = x.Rows, 3
	c.Encoder = must(ae.Fit(t.Context(), x, ae.Config{Hidden: []int{6, 4}, Activation: activation, Epochs: 1}))(t)
	f := &fitting{data: must(newData(t.Context(), x, labels))(t)}
	f.config = must(c.complete(t.Context(), f.data))(t)
	rng := rand.New(rand.NewPCG(1, 1))
	net, decoder := c.Encoder.Layers()
	net = append(slices.Clip(net), nn.Layer{Weights: nn.RandomWeights(rng, 4, 3, 2), Bias: make([]float32, 3)})
	tuner := newTuner(&f.config, f.data, net, decoder, tangentsOf(t, f), 0)
	return tuner, decoder, tuner.Evaluate([]int{0, 1, 2, 3, 4, 5, 6, 7, 8}, 0)
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, c := range map[string]Config{
		"plain":          {TangentStep: Off, AdversarialStep: Off},
		"propagation":    {TangentStep: Off, AdversarialStep: Off, TangentPenalty: 20},
		"tangent step":   {TangentStep: 0.7, AdversarialStep: Off},
		"adversary":      {TangentStep: Off, AdversarialStep: 0.5, Agreement: 2},
		"reconstruction": {TangentStep: Off, AdversarialStep: Off, Reconstruction: 0.3},
		"all":            {TangentStep: 0.7, AdversarialStep: 0.5, TangentPenalty: 20, Reconstruction: 0.3},
	} {
		for _, activation := range []ae.Activation{ae.Tanh, ae.Sigmoid, ae.ReLU} {
			t.Run(fmt.Sprint(name, "/", activation), func(t *testing.T) { checkGradient(t, c, activation) })
		}
	}
}

func checkGradient(t *testing.T, c Config, activation ae.Activation) {
	tuner, decoder, got := evaluated(t, c, activation, 3)
	net, depth := slices.Concat(tuner.net, decoder), len(tuner.net)
	layers, frozen, used := plainOf(net), plainOf(tuner.net), tuner.config
	// The moved rows and the network's own answers are constants.
	loss := func() (mean float64) {
		for i, label := range tuner.labels {
			moved := widen(tuner.moved.Row(i))
			p := probabilities(layers[:depth], moved, 1)
			if label != Unlabeled {
				mean -= math.Log(p[label]) / float64(len(tuner.data.labelled))
			} else if used.moves() {
				for k, target := range probabilities(frozen, widen(tuner.centred.Row(i)), sharpness) {
					mean -= used.Agreement * target * math.Log(p[k]) / 9
				}
			}
			if used.TangentPenalty > 0 {
				const h = 1e-5
				v := widen(tuner.v.Row(i))
				slopes := squaredGap(probabilities(layers[:depth], along(moved, h, v), 1), probabilities(layers[:depth], along(moved, -h, v), 1)) / (4 * h * h)
				mean += used.TangentPenalty * float64(used.Dim) * slopes / 9
			}
			if used.Reconstruction > 0 {
				mean += used.Reconstruction * squaredGap(apply(layers[depth:], apply(layers[:depth-1], moved)), widen(tuner.x.Row(i))) / 9
			}
		}
		return mean
	}
	if want := loss(); !(math.Abs(got-want) < 1e-5*(1+want)) {
		t.Fatalf("the loss is %v, want %v", got, want)
	}
	net[0].Weights.Gain = 1
	tuner.graph.Update(nn.Optimiser{Rate: 1})
	for n, after := range plainOf(net) {
		for i, v := range layers[n].parameters {
			const h = 1e-5
			layers[n].parameters[i] = v + h
			above := loss()
			layers[n].parameters[i] = v - h
			want := (above - loss()) / (2 * h)
			layers[n].parameters[i] = v
			if got := v - after.parameters[i]; !(math.Abs(got-want) < 2e-5+1e-4*math.Abs(want)) {
				t.Fatalf("layer %d, parameter %d: the gradient is %v, and the finite difference %v", n, i, got, want)
			}
		}
	}
}

func TestTheAdversaryClimbsTheCrossEntropy(t *testing.T) {
	tuner, _, _ := evaluated(t, Config{TangentStep: Off, AdversarialStep: 0.5}, ae.Tanh, 0)
	layers := plainOf(tuner.net)
	for i, class := range tuner.labels {
		x := widen(tuner.x.Row(i))
		if p := probabilities(layers, x, 1); class == Unlabeled {
			class = slices.Index(p, slices.Max(p))
		}
		gradient := make([]float64, len(x))
		for j := range x {
			axis := make([]float64, len(x))
			axis[j] = 1
			gradient[j] = math.Log(probabilities(layers, along(x, -1e-6, axis), 1)[class] / probabilities(layers, along(x, 1e-6, axis), 1)[class])
		}
		want := along(x, 0.5/math.Sqrt(squaredGap(gradient, make([]float64, len(x)))), gradient)
		if got := widen(tuner.moved.Row(i)); !(squaredGap(got, want) < 1e-9) {
			t.Errorf("row %d moves to %v, want %v", i, got, want)
		}
	}
}

// axes gives every point the tangents 3e₀ and −e₁, and a third of no strength.
type axes struct{}

func (axes) Tangents(dst mat.Matrix, values, _ []float32) error {
	dst.Zero()
	for i := range dst.Rows {
		dst.Set(i, i, []float32{3, -1, 1}[i])
	}
	copy(values, []float32{1, 1, 0})
	return nil
}

func TestTangentStepsHaveTheirLengthAndStayInThePlane(t *testing.T) {
	x, labels := noise(2000, 4, 2, 0)
	c := Config{Source: axes{}, Dim: 3, TangentStep: 0.6, AdversarialStep: Off, Batch: x.Rows, Hidden: []int{2}, Pretraining: Off}
	f := &fitting{data: must(newData(t.Context(), x, labels))(t)}
	f.config = must(c.complete(t.Context(), f.data))(t)
	net, _ := must(f.findEncoder(t.Context()))(t).Layers()
	tuner := newTuner(&f.config, f.data, net, nil, tangentsOf(t, f), 0)
	defer tuner.graph.Release()
	tuner.Evaluate(training.New(rand.New(rand.NewPCG(0, 0)), x.Rows, false, nil).Training, 0)
	for j, want := range []float64{0.12, 0.12, 0, 0} {
		variance := 0.0
		for i := range x.Rows {
			variance += math.Pow(float64(tuner.moved.At(i, j)-tuner.x.At(i, j)), 2) / float64(x.Rows)
		}
		if math.Abs(variance-want) > 0.1*want {
			t.Errorf("steps along axis %d have the variance %v, want %v", j, variance, want)
		}
	}
}

func TestRoundedTangentsKeepTheirDirection(t *testing.T) {
	tangents, _ := noise(7, 300, 1, 0)
	b := newBundle(1, tangents.Cols, tangents.Rows)
	if err := b.set(0, tangents, slices.Repeat([]float32{1}, 7), make([]uint32, tangents.Cols)); err != nil {
		t.Fatal(err)
	}
	for j := range tangents.Rows {
		got, weights, v := make([]float32, tangents.Cols), make([]float32, b.dim), widen(tangents.Row(j))
		weights[j] = 1
		b.combine(got, 0, weights)
		zero := make([]float64, len(v))
		if gap := math.Sqrt(squaredGap(widen(got), along(zero, 1/math.Sqrt(squaredGap(v, zero)), v))); !(gap < 0.01) {
			t.Errorf("tangent %d has moved by %v", j, gap)
		}
	}
}
