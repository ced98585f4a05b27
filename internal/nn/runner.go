package nn

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Runner applies a trained network, or a run of its layers, to users' rows,
// which it checks. Any number of goroutines may share it.
type Runner struct {
	widest  int // of the hidden layers
	buffers scratch.Pool[Buffers]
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
		buffers := r.buffers.Get()
		buffers[0].Resize(2, r.widest)
		net.ApplyRow(dst, x, buffers[0].Data)
		r.buffers.Put(buffers)
	}
	if !asm.Finite(dst) {
		return overflow(0)
	}
	return nil
}

func overflow(row int) error {
	return fmt.Errorf("%w: row %d is so large that its result overflows", check.ErrValue, row)
}

// Batch is Row for each row of x, with the same bits.
func (r *Runner) Batch(ctx context.Context, workers int, net Network, dst, x mat.Matrix) error {
	if err := check.Shape("the destination", dst, x.Rows, net.Outputs()); err != nil {
		return err
	}
	return Share(ctx, workers, net, x, func(lo, hi int) error { return r.Part(net, dst.Slice(lo, hi), x.Slice(lo, hi), lo) })
}

const (
	// A task has up to taskRows rows, over which it spreads the cost of reading the weights.
	taskRows = 192
	// costPerWorker is the number of multiply-adds that repay waking a thread.
	costPerWorker = 1 << 22
)

// Share checks that x suits net, and shares its rows among as many workers as they repay.
func Share(ctx context.Context, workers int, net Network, x mat.Matrix, do func(lo, hi int) error) error {
	if err := check.Shape("the input", x, x.Rows, net.Inputs()); err != nil {
		return err
	}
	workers = int(min(int64(par.Workers(workers)), 1+int64(x.Rows)*int64(net.Cost())/costPerWorker))
	tasks := min(x.Rows, workers*(1+x.Rows/(workers*taskRows)))
	return par.Each(ctx, workers, tasks, func(task, _ int) error { return do(par.Split(x.Rows, tasks, task)) })
}

// Part is Batch for one worker's share, whose first row has the given number.
func (r *Runner) Part(net Network, dst, x mat.Matrix, firstRow int) error {
	if err := check.FiniteFrom(x, firstRow); err != nil {
		return err
	}
	buffers := r.buffers.Get()
	net.Apply(dst, x, buffers)
	r.buffers.Put(buffers)
	if row, _, found := check.NonFinite(dst); found {
		return overflow(firstRow + row)
	}
	return nil
}
