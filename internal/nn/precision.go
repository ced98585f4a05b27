package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/enum"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Precision is that of the factors in training's products. Sums, weights and the optimiser are always float32.
type Precision int

const (
	Float32 Precision = iota
	BFloat16
)

// PrecisionNames spells the precisions.
var PrecisionNames = enum.Names[Precision]{Setting: "precision", Values: []string{"f32", "bf16"}}

func (p Precision) String() string                   { return PrecisionNames.String(p) }
func (p Precision) MarshalText() ([]byte, error)     { return PrecisionNames.Marshal(p) }
func (p *Precision) UnmarshalText(text []byte) error { return PrecisionNames.Unmarshal(p, text) }

// Available returns p if this CPU can multiply in it, and otherwise Float32.
func (p Precision) Available() Precision {
	if asm.HasBF16() {
		return p
	}
	return Float32
}

// leastRoundedSide is the size of weights that repays rounding the other factor.
// It also leaves a classifier's logits and a narrow code exact.
const leastRoundedSide = 32

// rounds reports whether products with w are in bfloat16.
func (p Precision) rounds(w *Weights) bool {
	rows, cols := w.packed.Dims()
	return p == BFloat16 && asm.HasBF16() && min(rows, cols) >= leastRoundedSide
}

// A multiplier takes the rows of a trace or a sweep through weights, in its precision.
type multiplier struct {
	precision Precision
	pairs     mat.Matrix // each row's rounded values
}

func newMultiplier(p Precision, net Network, rows int) multiplier {
	widest := 0
	for i := range net {
		if p.rounds(net[i].Weights) {
			widest = max(widest, net[i].Inputs(), net[i].Units())
		}
	}
	return multiplier{p, mat.New(rows, asm.Halved(widest))}
}

// set makes some rows of dst s(xW + bias), or s(xWᵀ + bias). The bias may be nil.
func (m *multiplier) set(r Rows, dst, x mat.Matrix, w *Weights, transposed bool, bias []float32, s asm.Activation) {
	if !m.precision.rounds(w) {
		w.matrix(transposed).Affine(r.Of(dst), r.Of(x), bias, s)
		return
	}
	if bias == nil {
		clear(r.values(&dst))
		m.multiply(r, dst, dst, x, w.rounded(transposed), s)
	} else {
		m.multiply(r, dst, repeat(bias, dst.Rows), x, w.rounded(transposed), s)
	}
}

// add is set for dst + xW.
func (m *multiplier) add(r Rows, dst, x mat.Matrix, w *Weights, transposed bool) {
	if m.precision.rounds(w) {
		m.multiply(r, dst, dst, x, w.rounded(transposed), asm.Linear)
	} else {
		w.matrix(transposed).AddMul(r.Of(dst), r.Of(x))
	}
}

// multiply sets some rows of dst to s(init + x·w), for a w of paired rows.
func (m *multiplier) multiply(r Rows, dst, init, x mat.Matrix, w *mat.Packed, s asm.Activation) {
	pairs := m.pairs
	pairs.Cols = asm.Halved(x.Cols)
	asm.PairColumns(asm.Pairs(r.Block(pairs)), r.Block(x))
	var space [2 * asm.MaxSparseDepth]uint16
	skips := w.WorthSkipping(r.Of(pairs))
	for part := r; part.Lo < r.Hi; part = (Rows{part.Hi, r.Hi}) {
		var sparse asm.Sparse
		if skips {
			sparse = asm.NewSparse(space[:], part.Block(pairs))
			part.Hi = part.Lo + sparse.Rows()
		}
		for i := range w.Panels() {
			panel, first := w.Panel(i)
			c, start := columns(part.Block(dst), first, panel.Cols), columns(part.Block(init), first, panel.Cols)
			if panel.Cols = panel.Stride; skips {
				sparse.PairProduct(c, start, asm.Pairs(panel))
			} else {
				asm.PairProduct(c, start, asm.Pairs(part.Block(pairs)), asm.Pairs(panel))
			}
			if s != asm.Linear {
				s.Apply(c, c)
			}
		}
	}
}

func columns(b asm.Block, first, cols int) asm.Block {
	b.Cols, b.Data = cols, b.Data[first:]
	return b
}
