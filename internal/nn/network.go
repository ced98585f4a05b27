package nn

import (
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Layer computes h = s(xW + b), or s(xWᵀ + b) if it is tied to another's weights.
type Layer struct {
	Weights    *Weights
	Tied       bool
	Bias       []float32
	Activation asm.Activation
	// BiasGain is to the bias what Weights.Gain is to the weights; 0 means 1.
	BiasGain float32
}

// Inputs returns the width of x.
func (l *Layer) Inputs() int {
	rows, cols := l.Weights.packed.Dims()
	if l.Tied {
		return cols
	}
	return rows
}

// Units returns the width of h.
func (l *Layer) Units() int { return len(l.Bias) }

// Matrix returns a plain copy of the weights, with a row for each unit.
func (l *Layer) Matrix() mat.Matrix {
	if l.Tied {
		return l.Weights.packed.Unpack()
	}
	return l.Weights.packed.T().Unpack()
}

// Apply sets h from x.
func (l *Layer) Apply(h, x mat.Matrix) { l.forward().Affine(h, x, l.Bias, l.Activation) }

func (l *Layer) forward() *mat.Packed { return l.Weights.matrix(l.Tied) }

// A Network applies its layers in order.
type Network []Layer

// Inputs returns the width of the network's input.
func (n Network) Inputs() int { return n[0].Inputs() }

// Outputs returns the width of the network's output.
func (n Network) Outputs() int { return n[len(n)-1].Units() }

// Cost returns the multiply-adds that one row takes.
func (n Network) Cost() int {
	cost := 0
	for i := range n {
		cost += n[i].Inputs() * n[i].Units()
	}
	return cost
}

// ApplyRow is [Network.Apply] for one row, with the same values. It passes between the
// halves of scratch, each of which must hold the widest layer but the last.
func (n Network) ApplyRow(dst, x, scratch []float32) {
	for i := range n {
		l, h := &n[i], dst
		if i < len(n)-1 {
			h = scratch[i%2*len(scratch)/2:][:l.Units()]
		}
		l.forward().AffineRow(h, x, l.Bias, l.Activation)
		x = h
	}
}

// Logits returns a network with the same parameters that stops before the last activation.
func (n Network) Logits() Network {
	logits := slices.Clone(n)
	logits[len(n)-1].Activation = asm.Linear
	return logits
}

// Clone returns a network with its own parameters, tied as n's are.
func (n Network) Clone() Network {
	clone, copies := slices.Clone(n), map[*Weights]*Weights{}
	for i, l := range n {
		if copies[l.Weights] == nil {
			copies[l.Weights] = &Weights{packed: l.Weights.packed.Clone(), Gain: l.Weights.Gain}
		}
		clone[i].Weights, clone[i].Bias = copies[l.Weights], slices.Clone(l.Bias)
	}
	return clone
}

// CentreOn changes the first biases so that n takes rows less their centre, or with
// a sign of −1 changes them back. Far from 0, a step on a weight would shift its
// unit by the rate times that distance, and nothing could be learned.
func (n Network) CentreOn(centre []float32, sign float64) {
	w := n[0].Matrix()
	for j, bias := range n[0].Bias {
		shift := 0.0
		for i, v := range w.Row(j) {
			shift += float64(v) * float64(centre[i])
		}
		n[0].Bias[j] = float32(float64(bias) + sign*shift)
	}
}

// Finite reports whether no parameter is NaN or infinite.
func (n Network) Finite() bool {
	for _, l := range n {
		if !finite(mat.RowVector(l.Bias)) {
			return false
		}
		for i := range l.Weights.packed.Panels() {
			if panel, _ := l.Weights.packed.Panel(i); !finite(panel) {
				return false
			}
		}
	}
	return true
}

func finite(x mat.Matrix) bool {
	_, _, found := check.NonFinite(x)
	return !found
}
