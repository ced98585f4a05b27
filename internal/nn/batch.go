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

// Batch is Row for each row of x, with the same bits. After its first call, it allocates nothing for a batch that makes one task.
func (r *Runner) Batch(ctx context.Context, workers int, net Network, dst, x mat.Matrix) error {
	if err := check.Shape("the destination", dst, x.Rows, net.Outputs()); err != nil {
		return err
	}
	return batch{r, net, x, dst, nil}.run(ctx, workers)
}

// Visit is Batch for outputs that need not be kept. Take receives those of some rows at a time, from any thread.
func (r *Runner) Visit(ctx context.Context, workers int, net Network, x mat.Matrix, take func(firstRow int, outputs mat.Matrix)) error {
	return batch{r, net, x, mat.Matrix{}, take}.run(ctx, workers)
}

// A batch's outputs go to take or, if that is nil, to dst.
type batch struct {
	runner *Runner
	net    Network
	x, dst mat.Matrix
	take   func(firstRow int, outputs mat.Matrix)
}

// run shares the work among as many threads as it repays.
func (b batch) run(ctx context.Context, workers int) error {
	if err := check.Shape("the input", b.x, b.x.Rows, b.net.Inputs()); err != nil || b.x.Rows == 0 {
		return err
	}
	rows, cost := b.x.Rows, b.net.Cost()
	workers = int(min(int64(par.Workers(workers)), 1+int64(rows)*int64(cost)/costPerWorker))
	if tasks := workers * (1 + rows/(workers*max(taskRows, taskCost/cost))); tasks > 1 && rows >= fewRows*workers {
		return b.shareRows(ctx, workers, tasks)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return b.part(0, rows, workers)
}

// shareRows is apart from run so that only it moves b to the heap.
func (b batch) shareRows(ctx context.Context, workers, tasks int) error {
	return par.Each(ctx, workers, tasks, func(task, _ int) error {
		lo, hi := par.Split(b.x.Rows, tasks, task)
		return b.part(lo, hi, 1)
	})
}

// A worker is the memory for one part of a batch.
type worker struct {
	buffers Buffers
	outputs mat.Matrix
}

func (b *batch) part(lo, hi, threads int) error {
	if err := check.FiniteFrom(b.x.Slice(lo, hi), lo); err != nil {
		return err
	}
	w := b.runner.workers.Get()
	defer b.runner.workers.Put(w)
	var outputs mat.Matrix
	if b.take == nil {
		outputs = b.dst.Slice(lo, hi)
	} else {
		w.outputs.Resize(hi-lo, b.net.Outputs())
		outputs = w.outputs
	}
	w.buffers.threads = threads
	b.net.Apply(outputs, b.x.Slice(lo, hi), &w.buffers)
	if row, _, found := check.NonFinite(outputs); found {
		return overflow(lo + row)
	}
	if b.take != nil {
		b.take(lo, outputs)
	}
	return nil
}
