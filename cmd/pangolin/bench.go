package main

import (
	"context"
	"flag"
	"fmt"
	"time"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/cmd/pangolin/internal/digits"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

const benchDetails = `
It needs no files. Each figure is a mean over -time, on the built-in digits.
Training and batches use all workers, and one row uses one.

  pangolin bench -workers 2 -time 2s`

// The sizes are modest, so that the slowest board finishes.
const benchUnits, benchBatch, benchNeighbors = 256, 64, 10

// A benchmark times this machine on the built-in digits.
type benchmark struct {
	runFlags
	each time.Duration

	console *console
	rows    mat.Matrix
	queries mat.Matrix // none of which is among the rows
}

func defineBench(flags *flag.FlagSet) action {
	var b benchmark
	b.runFlags.define(flags)
	flags.DurationVar(&b.each, "time", 400*time.Millisecond, "repeat each task for this `duration`")
	return func(ctx context.Context, c *console, _ []string) error {
		if b.each <= 0 {
			return usagef("-time must be above 0")
		}
		b.console = c
		if err := describeProgram(c.stdout, par.Workers(b.workers)); err != nil {
			return err
		}
		for _, step := range []func(context.Context) error{b.load, b.products, b.network, b.search} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

func (b *benchmark) load(context.Context) error {
	data, err := digits.Train()
	if err != nil {
		return err
	}
	for i := range data.X.Data {
		data.X.Data[i] /= 255
	}
	b.queries, b.rows = data.X.Slice(0, 1000), data.X.Slice(1000, data.X.Rows)
	return nil
}

// A task is one line of the report.
type task struct {
	name     string
	run      func(call int) error
	describe func(seconds float64) string // given the time of one call
}

// measure repeats each task, after a first call that grows its buffers, and prints its line.
func (b *benchmark) measure(ctx context.Context, tasks ...task) error {
	for _, t := range tasks {
		var (
			start   time.Time
			elapsed time.Duration
			calls   int
		)
		for ; elapsed < b.each; calls++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := t.run(calls); err != nil {
				return err
			}
			if now := b.console.now(); calls == 0 {
				start = now
			} else {
				elapsed = now.Sub(start)
			}
		}
		var r report
		r.addf(t.name, "%s", t.describe(elapsed.Seconds()/float64(calls-1)))
		if err := r.print(b.console.stdout); err != nil {
			return err
		}
	}
	return nil
}

func gigaflops(flops float64, note string) func(float64) string {
	return func(seconds float64) string { return fmt.Sprintf("%8.2f GFLOP/s   %s", flops/seconds/1e9, note) }
}

func rowRate(rows int, note string) func(float64) string {
	return func(seconds float64) string { return fmt.Sprintf("%8.0f rows/s    %s", float64(rows)/seconds, note) }
}

func latency(note string) func(float64) string {
	return func(seconds float64) string { return fmt.Sprintf("%8.1f µs        %s", 1e6*seconds, note) }
}

func (b *benchmark) products(ctx context.Context) error {
	const rounds = 1 << 16
	left, right := b.rows.Slice(0, 128), b.queries
	dst, flops := mat.New(left.Rows, right.Rows), 2*float64(left.Rows*left.Cols*right.Rows)
	product := func(name string, workers int) task {
		m := mat.Multiplier{Workers: workers}
		note := fmt.Sprintf("%d×%d×%d, %s", left.Rows, left.Cols, right.Rows, plural(workers, "worker"))
		return task{name, func(int) error { m.MulNT(dst, left, right); return nil }, gigaflops(flops, note)}
	}
	return b.measure(ctx,
		task{"peak", func(int) error { asm.PeakFMA(rounds); return nil }, gigaflops(asm.PeakFMA(rounds), "multiply-adds alone, 1 worker")},
		product("product", 1),
		product("shared product", par.Workers(b.workers)))
}

func (b *benchmark) network(ctx context.Context) error {
	config := ae.Config{Kind: ae.Contractive, Hidden: []int{benchUnits}, Batch: benchBatch, Seed: b.seed, Workers: b.workers}
	trainer, err := ae.NewTrainer(b.rows.Slice(0, 4*benchBatch), config)
	if err != nil {
		return err
	}
	note := fmt.Sprintf("contractive auto-encoder %d→%d", b.rows.Cols, benchUnits)
	if err := b.measure(ctx, task{"training", func(call int) error {
		_, err := trainer.Step(batchOf(b.rows, call))
		return err
	}, rowRate(benchBatch, fmt.Sprintf("%s, batches of %d", note, benchBatch))}); err != nil {
		return err
	}
	model, err := trainer.Snapshot()
	if err != nil {
		return err
	}
	code := make([]float32, benchUnits)
	return b.measure(ctx, task{"encode one row", func(call int) error {
		return model.Encode(code, b.queries.Row(call%b.queries.Rows))
	}, latency(note)})
}

func (b *benchmark) search(ctx context.Context) error {
	index, err := knn.Fit(ctx, b.rows, knn.Config{Borrow: true, Workers: b.workers})
	if err != nil {
		return err
	}
	var (
		one  []knn.Neighbor
		many [][]knn.Neighbor
	)
	note := fmt.Sprintf("%d nearest of %d×%d", benchNeighbors, b.rows.Rows, b.rows.Cols)
	return b.measure(ctx, task{"search one row", func(call int) (err error) {
		one, err = index.Search(one, b.queries.Row(call%b.queries.Rows), benchNeighbors)
		return err
	}, latency(note)}, task{"search", func(call int) (err error) {
		many, err = index.SearchBatch(ctx, many, batchOf(b.queries, call), benchNeighbors)
		return err
	}, rowRate(benchBatch, fmt.Sprintf("%s, batches of %d", note, benchBatch))})
}

// batchOf takes the batches of x in turn.
func batchOf(x mat.Matrix, call int) mat.Matrix {
	lo := call % (x.Rows / benchBatch) * benchBatch
	return x.Slice(lo, lo+benchBatch)
}
