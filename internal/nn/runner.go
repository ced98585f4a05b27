package nn

import (
	"cmp"
	"fmt"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Runner applies a trained network, or a run of its layers, to users' rows,
// which it checks. Any number of goroutines may share it.
type Runner struct {
	widest  int // of the hidden layers
	workers scratch.Pool[worker]
}

// NewRunner returns a runner for net.
func NewRunner(net Network) *Runner {
	r := new(Runner)
	for i := range net[:len(net)-1] {
		r.widest = max(r.widest, net[i].Units())
	}
	return r
}

// One row passes through layers of up to stackWidth units without borrowing memory.
const stackWidth = 128

// Row sets dst to net's output for x. It allocates nothing after its first call.
func (r *Runner) Row(net Network, dst, x []float32) error {
	if len(x) != net.Inputs() || len(dst) != net.Outputs() {
		return cmp.Or(check.Width("the input", len(x), net.Inputs()), check.Width("the destination", len(dst), net.Outputs()))
	}
	if !asm.Finite(x) {
		return check.Finite(mat.RowVector(x))
	}
	if r.widest <= stackWidth {
		var onStack [2 * stackWidth]float32
		net.ApplyRow(dst, x, onStack[:])
	} else {
		w := r.workers.Get()
		w.outputs.Resize(2, r.widest)
		net.ApplyRow(dst, x, w.outputs.Data)
		r.workers.Put(w)
	}
	if !asm.Finite(dst) {
		return overflow(0)
	}
	return nil
}

func overflow(row int) error {
	return fmt.Errorf("%w: row %d is so large that its result overflows", check.ErrValue, row)
}
