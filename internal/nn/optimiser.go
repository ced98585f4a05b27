package nn

import (
	"cmp"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
)

// An Optimiser says how to move parameters along their gradient.
type Optimiser struct {
	// Adam selects Kingma and Ba's method in place of gradient descent with momentum.
	Adam bool
	// Momentum is the share of the last step's direction that is kept: β₁ for Adam.
	Momentum float64
	Rate     float64
	// WeightDecay adds ½·WeightDecay·‖W‖² to the mean loss. Biases do not decay.
	WeightDecay float64
	// DecayByGain measures each W in units of its Gain there, so that the data's scale does not matter.
	DecayByGain bool
	// LossUnit divides the objective, so that one rate suits losses of any size; 0 means 1.
	LossUnit float64
}

const (
	adamBeta2   = 0.999
	adamEpsilon = 1e-8
)

// A stepRule is an optimiser at one step, as the kernels take it.
type stepRule struct {
	adam                    bool
	scale                   float32 // turns the rows' summed gradient into their mean
	momentum, rate, epsilon float32
	weightDecay             float32
	decayByGain             bool
}

// rule returns the rule for the given step, counted from 1.
func (o Optimiser) rule(step, rows int) stepRule {
	unit := cmp.Or(o.LossUnit, 1)
	r := stepRule{
		adam: o.Adam, scale: float32(1 / (float64(rows) * unit)),
		momentum: float32(o.Momentum), rate: float32(o.Rate), weightDecay: float32(o.WeightDecay / unit), decayByGain: o.DecayByGain,
	}
	if o.Adam {
		// The running means start at zero; the rate and epsilon absorb the correction for that.
		root := math.Sqrt(1 - math.Pow(adamBeta2, float64(step)))
		r.rate = float32(o.Rate * root / (1 - math.Pow(o.Momentum, float64(step))))
		r.epsilon = float32(adamEpsilon * root)
	}
	return r
}

// apply moves the parameters w. Mean and square are their running state.
func (r *stepRule) apply(w, mean, square, gradient asm.Block, decay []float32, gain float32) {
	if r.adam {
		asm.Adam(w, mean, square, gradient, decay, r.scale, 1-r.momentum, 1-adamBeta2, gain*r.rate, r.epsilon/gain)
	} else {
		// The gradient shrinks as the weights grow, so the gain counts twice.
		asm.Momentum(w, mean, gradient, decay, r.scale, r.momentum, gain*gain*r.rate)
	}
}
