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

	transpose               lazyCopy
	pairs, pairsOfTranspose lazyCopy  // in bfloat16, with their rows paired
	norms                   []float32 // ‖Wⱼ‖² of each unit, if a penalty needs them

	// Gain multiplies the learning rate, for weights of unusual size.
	Gain float32
}

type lazyCopy struct {
	once sync.Once
	*mat.Packed
}

func (c *lazyCopy) get(build func() mat.Packed) *mat.Packed {
	c.once.Do(func() {
		built := build()
		c.Packed = &built
	})
	return c.Packed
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
	return w.transpose.get(func() mat.Packed { return w.packed.T() })
}

// rounded is matrix in bfloat16.
func (w *Weights) rounded(transposed bool) *mat.Packed {
	if transposed {
		return w.pairsOfTranspose.get(func() mat.Packed { return pairRows(w.packed.T()) })
	}
	return w.pairs.get(func() mat.Packed { return pairRows(w.packed) })
}

func pairRows(w mat.Packed) mat.Packed {
	rows, cols := w.Dims()
	pairs := mat.NewPacked(asm.Halved(rows), cols)
	for i := range w.Panels() {
		from, _ := w.Panel(i)
		to, _ := pairs.Panel(i)
		asm.PairRows(asm.Pairs(to), from.Block())
	}
	return pairs
}

// forgetCopies spares a new graph the upkeep of copies that it may never use.
func (w *Weights) forgetCopies() {
	w.transpose, w.pairs, w.pairsOfTranspose = lazyCopy{}, lazyCopy{}, lazyCopy{}
}

// refreshCopies follows a change to some rows of a panel, of which the first is even. Scratch can hold them.
func (w *Weights) refreshCopies(panel int, r Rows, scratch mat.Matrix) {
	changed, first := w.packed.Panel(panel)
	changed = r.Of(changed)
	if w.transpose.Packed != nil {
		w.transpose.SetT(first, r.Lo, changed)
	}
	if w.pairs.Packed != nil {
		pairs, _ := w.pairs.Panel(panel)
		asm.PairRows(asm.Pairs(Rows{r.Lo / 2, asm.Halved(r.Hi)}.Of(pairs)), changed.Block())
	}
	if w.pairsOfTranspose.Packed != nil {
		scratch.Resize(changed.Rows, asm.Halved(changed.Cols))
		asm.PairColumns(asm.Pairs(scratch), changed.Block())
		w.pairsOfTranspose.SetT(first/2, r.Lo, scratch)
	}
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
