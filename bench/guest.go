package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/bench/internal/machine"
	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/mtc"
	"github.com/pangolin-ml/pangolin/parzen"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// A guest is long work that a host program might run beside its own. It calls progress from the
// model's Progress callback, and stops with the context.
type guest func(ctx context.Context, x mat.Matrix, progress func()) error

const control = "nothing-of-ours"

func guestLines() (all []line) {
	for _, g := range []struct {
		name string
		work guest
	}{
		{control, spinning},
		{"train-cae", func(ctx context.Context, x mat.Matrix, progress func()) error {
			_, err := ae.Fit(ctx, x, ae.Config{Kind: ae.Contractive, Hidden: []int{1000}, Epochs: 2, Progress: func(ae.Progress) { progress() }})
			return err
		}},
		{"train-energy", func(ctx context.Context, x mat.Matrix, progress func()) error {
			_, err := energy.Fit(ctx, x, energy.Config{Sigma: 0.2, Dim: 10, Epochs: 1, Progress: func(energy.Progress) { progress() }})
			return err
		}},
		{"train-mtc", func(ctx context.Context, x mat.Matrix, progress func()) error {
			labels, err := digitsOf(x.Rows)
			if err == nil {
				_, err = mtc.Fit(ctx, x, labels, mtc.Config{Pretraining: 1, Epochs: 1, Precision: ae.BFloat16, Progress: func(mtc.Progress) { progress() }})
			}
			return err
		}},
		{"knn", func(ctx context.Context, x mat.Matrix, progress func()) error {
			index, err := knn.Fit(ctx, x, knn.Config{Progress: func(_, _ int) { progress() }})
			if err == nil {
				_, err = index.SearchBatch(ctx, nil, x, neighbourCount)
			}
			return err
		}},
		{"tangent-knn", func(ctx context.Context, x mat.Matrix, progress func()) error {
			model, err := tangentdist.Fit(ctx, x, nil, tangentdist.Config{Dim: 10, Progress: func(_, _ int) { progress() }})
			if err == nil {
				_, err = model.SearchBatch(ctx, nil, x.Slice(0, 1000), neighbourCount)
			}
			return err
		}},
		{"mparzen", func(ctx context.Context, x mat.Matrix, progress func()) error {
			config := publishedManifold
			config.Progress = func(parzen.Progress) { progress() }
			model, err := parzen.Fit(ctx, x, config)
			if err == nil {
				err = model.LogDensityBatch(ctx, make([]float64, 1000), x.Slice(0, 1000))
			}
			return err
		}},
	} {
		if all = append(all, collectorWait(g.name, g.work)); g.name != control {
			all = append(all, idleBurn(g.name, g.work))
		}
	}
	return all
}

// spinning keeps every core busy in plain Go, and so shows the waits that the runtime and the machine cause.
func spinning(ctx context.Context, _ mat.Matrix, _ func()) error {
	var group sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		group.Add(1)
		go func() {
			defer group.Done()
			for ctx.Err() == nil {
				for start := time.Now(); time.Since(start) < 50*time.Microsecond; {
				}
				runtime.Gosched() // or each collection would take so long that there were too few to compare
			}
		}()
	}
	group.Wait()
	return nil
}

func guestRows() (mat.Matrix, error) { return mnistRows(8192, 784) }

// collectorWait has the host collect again and again while we work. It reads from
// the runtime how long each collection then waited for every thread to stop.
func collectorWait(name string, work guest) line {
	const length, limit = 2500 * time.Millisecond, 1e-3
	return line{name: "guest/collector/" + name, measure: func(run) (row, error) {
		x, err := guestRows()
		if err != nil {
			return row{}, err
		}
		ctx, cancel := context.WithTimeout(context.Background(), length)
		defer cancel()
		before, finished := stoppingWaits(), make(chan error)
		go func() {
			var err error
			for err == nil && ctx.Err() == nil {
				err = work(ctx, x, func() {})
			}
			cancel()
			finished <- err
		}()
		for ctx.Err() == nil {
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
		if err := <-finished; err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return row{}, err
		}
		var waits []float64 // in rising order, each rounded up to the end of its bucket
		after := stoppingWaits()
		for i, count := range after.Counts {
			waits = append(waits, slices.Repeat([]float64{after.Buckets[i+1]}, int(count-before.Counts[i]))...)
		}
		longest := waits[len(waits)-1]
		brief, _ := slices.BinarySearch(waits, limit)
		result := row{
			ours:  figure(1e3*longest) + " ms",
			notes: []string{fmt.Sprintf("the longest of %d waits, of which %d pass 1 ms; median %s ms", len(waits), len(waits)-brief, figure(1e3*waits[len(waits)/2]))},
		}
		if name != control {
			result.target = verdict("<1 ms", longest < limit)
		}
		return result, nil
	}}
}

func stoppingWaits() *metrics.Float64Histogram {
	sample := []metrics.Sample{{Name: "/sched/pauses/stopping/gc:seconds"}}
	metrics.Read(sample)
	return sample[0].Value.Float64Histogram()
}

// idleBurn measures the processor time that passes while the host holds up a call in its
// Progress callback, once workers have finished what they can, and again after the call.
func idleBurn(name string, work guest) line {
	const window, limit = 200 * time.Millisecond, 0.01
	burn := func() float64 {
		start := machine.ProcessorTime()
		time.Sleep(window)
		return float64(machine.ProcessorTime()-start) / float64(window)
	}
	return line{name: "guest/idle/" + name, measure: func(run) (row, error) {
		x, err := guestRows()
		if err != nil {
			return row{}, err
		}
		// The runtime's own work is not ours: collecting, and giving back what reading the rows left.
		debug.SetGCPercent(-1)
		debug.FreeOSMemory()
		calls, stalled := 0, math.NaN()
		err = work(context.Background(), x.Slice(0, 2048), func() {
			if calls++; calls == 1 {
				// Other workers may rightly go on with their tasks, but not for ever.
				for range 10 {
					if stalled = burn(); stalled < limit {
						break
					}
				}
			}
		})
		afterwards := burn()
		return row{
			ours:   fmt.Sprintf("%.2f%% of a core", 100*max(stalled, afterwards)),
			target: verdict("<1%", max(stalled, afterwards) < limit),
			notes:  []string{fmt.Sprintf("%.2f%% while held up, and %.2f%% after the call", 100*stalled, 100*afterwards)},
		}, err
	}}
}
