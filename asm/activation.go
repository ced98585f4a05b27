package asm

// An Activation is a layer's non-linearity s. Sigmoid, Tanh and Softplus are
// within 4 ulp over the whole float32 range, except that results under 2⁻¹²⁶
// may become 0. Infinities give the functions' limits.
type Activation int

// The activations.
const (
	Linear Activation = iota
	Sigmoid
	Tanh
	ReLU
	Softplus
)

// Apply sets dst = s(x).
func (a Activation) Apply(dst, x Block) {
	switch a {
	case Sigmoid:
		sigmoid(dst, x)
	case Tanh:
		tanh(dst, x)
	case ReLU:
		relu(dst, x)
	case Softplus:
		softplus(dst, x)
	default:
		Copy(dst, x)
	}
}

// ApplyRow is Apply for one row, in place, and with less overhead.
func (a Activation) ApplyRow(x []float32) {
	if a == Linear {
		return
	}
	var c call
	c.rows, c.cols, c.count = 1, len(x), 2
	c.operands[0] = perColumn(x, len(x), writes)
	c.operands[1] = c.operands[0]
	c.run(activationKernels[a])
}

var activationKernels = [...]kernel{Sigmoid: sigmoidKernel, Tanh: tanhKernel, ReLU: reluKernel, Softplus: softplusKernel}

// Slope sets dst = s′(x), given the outputs h = s(x). Slopes under 2⁻⁴⁰ become 0.
func (a Activation) Slope(dst, h Block) {
	switch a {
	case Sigmoid:
		sigmoidSlope(dst, h)
	case Tanh:
		tanhSlope(dst, h)
	case ReLU:
		reluSlope(dst, h)
	case Softplus:
		softplusSlope(dst, h)
	default:
		linearSlope(dst, h)
	}
}

// Backward sets dst = s′·dh + s″·ds. That is a loss's gradient with respect to
// x, given those with respect to the outputs h and the slopes s.
func (a Activation) Backward(dst, dh, ds, h, s Block) {
	// s″ = s′·(c0 + c1·h + c2·s′)
	var c0, c1, c2 float32
	switch a {
	case Sigmoid:
		c0, c1 = 1, -2
	case Tanh:
		c1 = -2
	case Softplus:
		c0, c2 = 1, -1
	}
	backward(dst, dh, ds, h, s, c0, c1, c2)
}
