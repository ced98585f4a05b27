package tangentdist

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestOneQueryAllocatesNothing(t *testing.T) {
	rows := gaussianRows(1, 10, testWidth)
	onEverySetup(t, func(t *testing.T, c Config) {
		m := must(Fit(t.Context(), rows, classesOf(10), c))(t)
		found, shares := make([]knn.Neighbor, 3), make([]float32, 3)
		ask := func(query []float32) {
			_, searchErr := m.Search(found, query, 3)
			if _, err := m.Classify(shares, query); err != nil || searchErr != nil {
				t.Fatal(err, searchErr)
			}
		}
		// The count includes the runtime's own, so one clean try is enough.
		var before, after runtime.MemStats
		for try := range 20 {
			ask(rows.Row(0))
			runtime.GC()
			runtime.GC() // two empty a sync.Pool
			query := gaussianRows(uint64(2+try), 1, testWidth).Data
			runtime.ReadMemStats(&before)
			ask(query)
			if runtime.ReadMemStats(&after); after.Mallocs == before.Mallocs {
				return
			}
		}
		t.Errorf("a query makes %d allocations", after.Mallocs-before.Mallocs)
	})
}

func TestGoroutinesShareAModel(t *testing.T) {
	rows := gaussianRows(1, 8, testWidth)
	onEverySetup(t, func(t *testing.T, c Config) {
		m := must(Fit(t.Context(), rows, nil, c))(t)
		want := must(m.SearchBatch(t.Context(), nil, rows, 3))(t)
		var group sync.WaitGroup
		for i := range rows.Rows {
			group.Add(1)
			go func() {
				defer group.Done()
				if got, err := m.Search(nil, rows.Row(i), 3); err != nil || !slices.Equal(got, want[i]) {
					t.Errorf("row %d: got %v (%v), want %v", i, got, err, want[i])
				}
			}()
		}
		group.Wait()
	})
	if !slices.Equal(rows.Data, gaussianRows(1, 8, testWidth).Data) {
		t.Error("the rows changed")
	}
}

func TestCancellationStopsEachWorkerAtItsRow(t *testing.T) {
	const workers, cancelAt = 3, 5
	var calls atomic.Int32
	var cancel context.CancelFunc
	c := Config{Dim: 4, Workers: workers, Source: sourceFunc(func(dst mat.Matrix, values, x []float32) error {
		if cancel != nil && calls.Add(1) >= cancelAt {
			cancel()
		}
		return untidy(dst, values, x)
	})}
	rows := gaussianRows(1, 200, 5)
	m := must(Fit(t.Context(), rows, nil, c))(t)
	for name, work := range map[string]func(context.Context) error{
		"Fit":           func(ctx context.Context) error { _, err := Fit(ctx, rows, nil, c); return err },
		"SearchBatch":   func(ctx context.Context) error { _, err := m.SearchBatch(ctx, nil, rows, 1); return err },
		"TangentsBatch": func(ctx context.Context) error { return m.TangentsBatch(ctx, mat.New(800, 5), mat.New(200, 4), rows) },
	} {
		var ctx context.Context
		ctx, cancel = context.WithCancel(t.Context())
		calls.Store(0)
		if err := work(ctx); !errors.Is(err, context.Canceled) || calls.Load() >= cancelAt+workers {
			t.Errorf("%s returns %v after %d rows", name, err, calls.Load())
		}
		cancel()
	}
}

func TestALongBatchGoesInRounds(t *testing.T) {
	if testing.Short() {
		t.Skip("ranks a million pairs")
	}
	const rows = 1100
	var reports []int
	x, c := gaussianRows(1, rows, 3), Config{Dim: 1, Sides: Query, Shortlist: All, Progress: func(done, total int) { reports = append(reports, done, total) }}
	m := must(Fit(t.Context(), x, nil, c))(t)
	lists := must(m.SearchBatch(t.Context(), nil, x, 3))(t)
	if !slices.Equal(reports, []int{rows / 2, rows, rows, rows}) {
		t.Errorf("progress went %v", reports)
	}
	others := must(m.SearchSelf(t.Context(), nil, nil, 2))(t)
	for _, i := range []int{0, rows/2 - 1, rows / 2, rows - 1} {
		if want := must(m.Search(nil, x.Row(i), 3))(t); !slices.Equal(lists[i], want) || !slices.Equal(others[i], want[1:]) {
			t.Errorf("row %d: got %v and %v, want %v", i, lists[i], others[i], want)
		}
	}
}
