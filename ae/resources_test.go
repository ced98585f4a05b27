package ae_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// wantNoAllocations counts for itself, because testing.AllocsPerRun allows only one
// thread. The count includes the runtime's own, such as new goroutines until it has
// some to reuse, so one clean try is enough. Two collections empty a sync.Pool.
func wantNoAllocations(t *testing.T, calls int, call func() error) {
	t.Helper()
	wantNoAllocationsAfresh(t, calls, func() func() error { return call })
}

func wantNoAllocationsAfresh(t *testing.T, calls int, prepare func() (call func() error)) {
	t.Helper()
	var before, after runtime.MemStats
	for range 100 {
		call := prepare()
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&before)
		for range calls {
			if err := call(); err != nil {
				t.Fatal(err)
			}
		}
		if runtime.ReadMemStats(&after); after.Mallocs == before.Mallocs {
			return
		}
	}
	t.Errorf("%d calls make %d allocations", calls, after.Mallocs-before.Mallocs)
}

func TestStepAllocatesNothing(t *testing.T) {
	for _, kind := range kinds {
		for _, workers := range []int{1, 4} {
			// Threads start only on work of about this size.
			rows, hidden := 128, [][]int{{260}, {200, 40}}
			if testing.Short() {
				rows, hidden = 4, [][]int{{9}}
			}
			for _, widths := range hidden {
				t.Run(fmt.Sprint(kind, widths, workers), func(t *testing.T) {
					sparse := images(rows, 70)
					dense := matrixOf(rows-1, 70, func(i, j int) float64 { return 0.5 + float64(sparse.At(i, j))/2 })
					trainer := newTrainer(t, sparse, ae.Config{Kind: kind, Hidden: widths, Dim: 2, Batch: rows, Workers: workers})
					wantNoAllocations(t, 2, func() error {
						_, sparseErr := trainer.Step(sparse)
						_, denseErr := trainer.Step(dense)
						return errors.Join(sparseErr, denseErr)
					})
				})
			}
		}
	}
}

func TestOneRowAllocatesNothing(t *testing.T) {
	for _, hidden := range [][]int{{16}, {300, 20}} {
		m := fit(t, images(4, 70), ae.Config{Hidden: hidden, Epochs: 1})
		for _, q := range queries(m) {
			t.Run(fmt.Sprint(q.name, hidden), func(t *testing.T) {
				dst, sparse, dense := make([]float32, q.outputs), images(1, q.inputs).Data, table(2, q.inputs).Row(0)
				wantNoAllocations(t, 3, func() error { return errors.Join(q.row(dst, sparse), q.row(dst, dense)) })
			})
		}
	}
}

// Memory must not grow with a row that needs more iterations than the first, so each try takes a new model.
func TestOneRowsTangentsAllocateNothing(t *testing.T) {
	for _, width := range []int{8, 70} {
		x := table(6, width)
		file := marshal(t, fit(t, x, ae.Config{Hidden: []int{width, width}, Epochs: 2}))
		vectors, values := mat.New(3, width), make([]float32, 3)
		wantNoAllocationsAfresh(t, x.Rows-1, func() func() error {
			m, err := ae.Load(file)
			must(t, err)
			row := 0
			next := func() error { row++; return m.Tangents(vectors, values, x.Row(row-1)) }
			must(t, next())
			return next
		})
	}
}

// wantGoroutines allows for a goroutine that has done its last work but not yet left the scheduler.
func wantGoroutines(t *testing.T, most int) {
	t.Helper()
	for tries := 0; runtime.NumGoroutine() > most; tries++ {
		if tries == 5000 {
			t.Fatalf("%d goroutines are left, of %d before", runtime.NumGoroutine(), most)
		}
		time.Sleep(time.Millisecond)
	}
}

func TestCancellationStopsAtOnceAndLeavesNoGoroutine(t *testing.T) {
	x, before := images(128, 64), runtime.NumGoroutine()
	ctx, cancel := context.WithCancel(t.Context())
	steps := 0
	c := ae.Config{Hidden: []int{130}, Batch: 128, Workers: 4, Progress: func(ae.Progress) { steps++; cancel() }}
	for _, when := range []string{"during", "before"} {
		if m, err := ae.Fit(ctx, x, c); m != nil || !errors.Is(err, context.Canceled) || steps != 1 {
			t.Errorf("cancelled %s training: %d steps in all, error %v", when, steps, err)
		}
		wantGoroutines(t, before)
	}

	trainer := newTrainer(t, x, c)
	takeSteps(t, trainer, x, 1)
	for _, q := range queries(snapshot(t, trainer)) {
		if err := q.batch(ctx, mat.New(600, q.outputs), mat.New(600, q.inputs)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s gives %v when cancelled", q.name, err)
		}
	}
	wantGoroutines(t, before)
}

// The goroutines make the model's first queries, so they also race to set up whatever it makes late.
func TestGoroutinesShareAModel(t *testing.T) {
	x := images(4, 64)
	trainer := newTrainer(t, x, ae.Config{Hidden: []int{140, 6}, Batch: 4})
	serial, shared := snapshot(t, trainer), snapshot(t, trainer)
	want := queries(serial)[2].answers(t, x)
	var group sync.WaitGroup
	for range 16 {
		group.Add(1)
		go func() {
			defer group.Done()
			row, rows := make([]float32, x.Cols), mat.New(x.Rows, x.Cols)
			err := errors.Join(shared.Reconstruct(row, x.Row(0)), shared.WithWorkers(2).ReconstructBatch(t.Context(), rows, x))
			if err != nil || !sameBits(row, want.Row(0)) || !sameBits(rows.Data, want.Data) {
				t.Errorf("the results differ from the serial ones, with error %v", err)
			}
		}()
	}
	takeSteps(t, trainer, x, 3)
	if group.Wait(); !sameBits(x.Data, images(4, 64).Data) {
		t.Error("the input was changed")
	}
}
