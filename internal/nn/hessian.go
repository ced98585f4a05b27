package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Hessian forms B·∇²φ·Bᵀ at one row, for a potential φ and a fixed matrix B.
// Only the activations bend, so with zₗ the push of B's rows up to layer l's
// activation, and gₗ the pull of 1 down to its output, that is exactly
//
//	Σₗ zₗ·diag(s″ₗ⊙gₗ)·zₗᵀ
//
// It serves one goroutine, and allocates nothing after its first call.
type Hessian struct {
	potential   *Potential
	z           []mat.Matrix // for each hidden layer; the first is the same at every row
	scaled      mat.Matrix
	term        mat.Matrix
	bends, none []float32
	multiplier  mat.Multiplier
}

// NewHessian returns the Hessian of net, which has at least one hidden layer, along the rows of b.
func NewHessian(net Network, b mat.Matrix) *Hessian {
	h := &Hessian{potential: NewPotential(net, mat.New(1, net.Inputs())), term: mat.New(b.Rows, b.Rows)}
	widest := 0
	for _, l := range net[:len(net)-1] {
		h.z, widest = append(h.z, mat.New(b.Rows, l.Units())), max(widest, l.Units())
	}
	h.scaled, h.bends, h.none = mat.New(b.Rows, widest), make([]float32, widest), make([]float32, widest)
	h.multiplier.Workers = 1
	net[0].forward().Affine(h.z[0], b, nil, asm.Linear)
	return h
}

// Input returns the row at which Form works.
func (h *Hessian) Input() []float32 { return h.potential.Input().Data }

// Form sets dst to the product at the present input.
func (h *Hessian) Form(dst mat.Matrix) {
	t := h.potential.trace
	h.potential.Forward(Rows{0, 1})
	dst.Zero()
	for i, z := range h.z {
		l, bends := &t.layers[i], h.bends[:z.Cols]
		t.net[i].Activation.Backward(asm.Row(bends), asm.Row(h.none[:z.Cols]), h.potential.pull.unscaled[i].Block(), l.h.Block(), l.slope.Block())
		h.scaled.Resize(z.Rows, z.Cols)
		asm.ScaleColumns(h.scaled.Block(), z.Block(), bends)
		h.multiplier.MulNT(h.term, h.scaled, z)
		asm.Combine(dst.Block(), 1, dst.Block(), 1, h.term.Block())
		if i+1 < len(h.z) {
			asm.ScaleColumns(h.scaled.Block(), z.Block(), l.slope.Row(0))
			t.net[i+1].forward().Affine(h.z[i+1], h.scaled, nil, asm.Linear)
		}
	}
}
