package ae

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A network is an encoder's layers, and then as many of a decoder.
type network nn.Network

func (n network) encoder() nn.Network { return nn.Network(n[:len(n)/2]) }
func (n network) decoder() nn.Network { return nn.Network(n[len(n)/2:]) }
func (n network) clone() network      { return network(nn.Network(n).Clone()) }

// around returns n with inner between its encoder and its decoder.
func (n network) around(inner network) network {
	return network(slices.Concat(n.encoder(), nn.Network(inner), n.decoder()))
}

func (a Activation) kernel() asm.Activation {
	return [...]asm.Activation{Linear: asm.Linear, Sigmoid: asm.Sigmoid, Tanh: asm.Tanh, ReLU: asm.ReLU, Softplus: asm.Softplus}[a]
}

// A layerPlan is what complete settings say of one layer.
type layerPlan struct {
	inputs, units int
	activation    Activation
	tiedTo        int // a layer's number, or −1
}

// plan lists the layers for data of the given width.
func (c *Config) plan(cols int) []layerPlan {
	depth, inputs := len(c.Hidden), cols
	plans := make([]layerPlan, 2*depth)
	for i, units := range c.Hidden {
		mirror := &plans[2*depth-1-i]
		plans[i], *mirror = layerPlan{inputs, units, c.Activation, -1}, layerPlan{units, inputs, c.Activation, -1}
		if c.Weights == Tied {
			mirror.tiedTo = i
		}
		inputs = units
	}
	plans[depth-1].activation, plans[2*depth-1].activation = c.Code, c.Output
	return plans
}

// newNetwork draws Glorot's initial weights, sized to the data's unit. Biases
// put the data's mean at the middle of every activation, and return it unchanged.
// A table's wide layers are spread about that middle: with all units centred, the
// network is an odd function, and is slow to bend around a curved surface.
func newNetwork(c *Config, p *profile, rng *rand.Rand) network {
	plans := c.plan(p.Cols)
	net, mean, unitBelow := make(network, len(plans)), p.Mean, p.Unit()
	hiddenUnit := c.hiddenUnit(p)
	for i, plan := range plans {
		// The output and a linear code are in the data's unit; other layers have their own.
		last, unit := i == len(plans)-1, hiddenUnit
		if last && plan.activation != Sigmoid && plan.activation != Tanh || plan.activation == Linear {
			unit = p.Unit()
		} else if last {
			unit = 1
		}
		l := &net[i]
		l.BiasGain = float32(unit)
		if l.Tied = plan.tiedTo >= 0; l.Tied {
			l.Weights = net[plan.tiedTo].Weights
		} else {
			gain := unit / unitBelow
			l.Weights = nn.RandomWeights(rng, plan.inputs, plan.units, float32(gain*math.Sqrt(6/float64(plan.inputs+plan.units))))
			l.Weights.Gain = float32(gain)
		}
		l.Bias = make([]float32, plan.units)
		h := mat.New(1, plan.units)
		l.Apply(h, mat.RowVector(mean))
		for j, v := range h.Data {
			if l.Bias[j] = -v; last {
				l.Bias[j] += plan.activation.inverse(p.Mean[j])
			} else if plan.activation != Linear && !p.Intensities && plan.units > p.Cols {
				l.Bias[j] += float32(unit * rng.NormFloat64())
			}
		}
		l.Activation = plan.activation.kernel()
		l.Apply(h, mat.RowVector(mean))
		mean, unitBelow = h.Data, unit
	}
	return net
}

// hiddenUnit returns the size of the hidden layers' values. It is 1, unless tied
// weights that magnified small data on the way in would do so again on the way out.
func (c *Config) hiddenUnit(p *profile) float64 {
	if c.Weights == Tied && c.Output != Sigmoid {
		return min(1, p.Unit())
	}
	return 1
}

// inverse returns an input that gives about y, but is not so far out that the slope vanishes.
func (a Activation) inverse(y float32) float32 {
	const margin = 0.01
	v := float64(y)
	switch a {
	case Sigmoid:
		v = min(max(v, margin), 1-margin)
		v = math.Log(v / (1 - v))
	case Tanh:
		v = math.Atanh(min(max(v, margin-1), 1-margin))
	case ReLU:
		v = max(v, margin)
	case Softplus:
		v = max(v, margin)
		v += math.Log(-math.Expm1(-v))
	}
	return float32(v)
}
