package nn

import (
	"context"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	// A task has up to taskRows rows, over which it spreads the cost of reading the weights,
	// or as many as take taskCost multiply-adds.
	taskRows, taskCost = 192, 1 << 18
	// With under fewRows each, workers share every layer's units, so that each reads only some weights.
	fewRows = 24
	// costPerWorker is the number of multiply-adds that repay waking a thread.
	costPerWorker = 1 << 22
)

// Batch is Row for each row of x, with the same bits.
func (r *Runner) Batch(ctx context.Context, workers int, net Network, dst, x mat.Matrix) error {
	if err := check.Shape("the destination", dst, x.Rows, net.Outputs()); err != nil {
		return err
	}
	return r.share(ctx, workers, net, x, func(w *worker, lo, hi int) error {
		return w.apply(net, dst.Slice(lo, hi), x.Slice(lo, hi), lo)
	})
}

// Visit is Batch for outputs that need not be kept. Take receives those of some rows at a time, from any thread.
func (r *Runner) Visit(ctx context.Context, workers int, net Network, x mat.Matrix, take func(firstRow int, outputs mat.Matrix)) error {
	return r.share(ctx, workers, net, x, func(w *worker, lo, hi int) error {
		w.outputs.Resize(hi-lo, net.Outputs())
		err := w.apply(net, w.outputs, x.Slice(lo, hi), lo)
		if err == nil {
			take(lo, w.outputs)
		}
		return err
	})
}

// share checks that x suits net, and shares the work among as many threads as it repays.
func (r *Runner) share(ctx context.Context, workers int, net Network, x mat.Matrix, do func(w *worker, lo, hi int) error) error {
	if err := check.Shape("the input", x, x.Rows, net.Inputs()); err != nil {
		return err
	}
	cost := net.Cost()
	workers = int(min(int64(par.Workers(workers)), 1+int64(x.Rows)*int64(cost)/costPerWorker))
	tasks, threads := workers*(1+x.Rows/(workers*max(taskRows, taskCost/cost))), 1
	if x.Rows < fewRows*workers {
		tasks, threads = min(x.Rows, 1), workers
	}
	return par.Each(ctx, workers, tasks, func(task, _ int) error {
		w := r.workers.Get()
		defer r.workers.Put(w)
		w.buffers.threads = threads
		lo, hi := par.Split(x.Rows, tasks, task)
		return do(w, lo, hi)
	})
}

// A worker is the memory for one task.
type worker struct {
	buffers Buffers
	outputs mat.Matrix
}

func (w *worker) apply(net Network, dst, x mat.Matrix, firstRow int) error {
	if err := check.FiniteFrom(x, firstRow); err != nil {
		return err
	}
	net.Apply(dst, x, &w.buffers)
	if row, _, found := check.NonFinite(dst); found {
		return overflow(firstRow + row)
	}
	return nil
}
