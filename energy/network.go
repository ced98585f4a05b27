package energy

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A frame maps rows x to the network's inputs u = (x − μ)/s. Everything is learned
// in terms of u, so that neither the data's scale nor its offset matters.
type frame struct {
	mean    []float32
	spread  float64
	inverse []float32 // 1/s for each column
}

func newFrame(mean []float32, spread float64) frame {
	return frame{mean, spread, slices.Repeat([]float32{float32(1 / spread)}, len(mean))}
}

// usableSpread reports whether s and 1/s are both normal numbers in float32, with room for the rows' tails.
func usableSpread(s float64) bool { return s >= 0x1p-120 && s <= 0x1p120 }

func (f *frame) enter(u, x mat.Matrix) { asm.ShiftScale(u.Block(), x.Block(), f.mean, f.inverse) }

func (f *frame) leave(x, u mat.Matrix) {
	asm.Combine(x.Block(), float32(f.spread), u.Block(), 1, asm.Repeat(f.mean, u.Rows))
}

// widths lists those of φ's input, hidden layers and output.
func (c *Config) widths(cols int) []int { return slices.Concat([]int{cols}, c.Hidden, []int{1}) }

// activation returns that of a layer, counted from 0.
func (c *Config) activation(layer int) asm.Activation {
	if layer == len(c.Hidden) {
		return asm.Linear
	}
	return asm.Softplus
}

// newNetwork draws φ's initial weights, which keep the size of values from layer to
// layer. Random biases spread the units' bends across the data, and leave most units
// off at any one row, so that each can shape its own part of the valley.
func newNetwork(c *Config, cols int, rng *rand.Rand) nn.Network {
	const meanBias, innerGain, outputGain = -1.5, 0.6, 0.4
	widths := c.widths(cols)
	net := make(nn.Network, len(widths)-1)
	for i := range net {
		inputs, l := widths[i], &net[i]
		l.Weights = nn.RandomWeights(rng, inputs, widths[i+1], float32(math.Sqrt(3/float64(inputs))))
		l.Bias, l.Activation = make([]float32, widths[i+1]), c.activation(i)
		if i == len(c.Hidden) {
			// Along the data φ must grow to about ½‖u‖², which is in proportion to the width.
			l.Weights.Gain = outputGain * float32(cols)
			break
		}
		if i > 0 {
			l.Weights.Gain = innerGain
		}
		for j := range l.Bias {
			l.Bias[j] = float32(meanBias + rng.NormFloat64())
		}
	}
	return net
}
