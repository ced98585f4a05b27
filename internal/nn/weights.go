package nn

import (
	"math/rand/v2"
	"sync"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Weights is a matrix W with a row for each input and a column for each unit. It
// lives packed, so that no product copies it. What derives from it is made when
// first needed, and the optimiser then keeps it current.
type Weights struct {
	packed mat.Packed

	transposeOnce sync.Once
	transpose     *mat.Packed
	norms         []float32 // ‖Wⱼ‖² of each unit, if a penalty needs them

	// Gain multiplies the learning rate, for weights of unusual size.
	Gain float32
}

// NewWeights returns weights that hold w, which they keep.
func NewWeights(w mat.Packed) *Weights { return &Weights{packed: w, Gain: 1} }

// RandomWeights draws each weight evenly from ±limit.
func RandomWeights(rng *rand.Rand, inputs, units int, limit float32) *Weights {
	w := mat.New(inputs, units)
	for i := range w.Data {
		w.Data[i] = limit * (2*rng.Float32() - 1)
	}
	return NewWeights(mat.Pack(w))
}

// matrix returns W or Wᵀ.
func (w *Weights) matrix(transposed bool) *mat.Packed {
	if !transposed {
		return &w.packed
	}
	w.transposeOnce.Do(func() {
		t := w.packed.T()
		w.transpose = &t
	})
	return w.transpose
}

// unitNorms returns the squared norm of each column. It is for building a graph.
func (w *Weights) unitNorms() []float32 {
	if w.norms == nil {
		_, units := w.packed.Dims()
		w.norms = make([]float32, units)
		for i := range w.packed.Panels() {
			panel, first := w.packed.Panel(i)
			asm.AddColumnSquares(w.norms[first:first+panel.Cols], panel.Block())
		}
	}
	return w.norms
}
