package fuzz

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/mat"
)

// A trial holds one trained model, and its answers in a batch on one worker.
type trial struct {
	kind
	rows    mat.Matrix
	file    []byte
	queries []asked
}

type asked struct {
	query
	x    mat.Matrix
	want []float64
}

// TestConformance holds every kind of model to the conventions that all share.
func TestConformance(t *testing.T) {
	// The long form is large enough for threads to start.
	rows, queries, cols := 150, 70, 64
	if testing.Short() {
		rows, queries, cols = 12, 3, 4
	}
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			goroutines := runtime.NumGoroutine()
			tr := newTrial(t, k, sheets(1, rows, cols), queries)
			t.Run("round trip", tr.roundTrip)
			t.Run("damaged files", tr.damagedFiles)
			t.Run("bad queries", tr.badQueries)
			t.Run("batches", tr.batches)
			t.Run("workers", tr.workers)
			t.Run("cancelled queries", tr.cancelledQueries)
			t.Run("allocation", tr.allocation)
			t.Run("sharing", tr.sharing)
			if !k.untrained {
				t.Run("bad training data", tr.badTrainingData)
				t.Run("cancelled training", tr.cancelledTraining)
			}
			wantGoroutines(t, goroutines)
		})
	}
}

func newTrial(t *testing.T, k kind, rows mat.Matrix, queries int) *trial {
	lent := rows.Clone()
	m := must(k.fit(t.Context(), lent, 1))(t)
	if !slices.Equal(lent.Data, rows.Data) {
		t.Fatal("training changed its rows")
	}
	tr := &trial{kind: k, rows: rows, file: must(m.MarshalBinary())(t)}
	clear(lent.Data) // which the model must not rely on
	for _, q := range m.queries(1) {
		x := sheets(2, queries, q.width)
		want, err := q.batch(t.Context(), x)
		if err != nil || !finite(want...) || len(want) < queries {
			t.Fatalf("%s gives %v, with error %v", q.name, want, err)
		}
		tr.queries = append(tr.queries, asked{q, x, want})
	}
	if len(tr.queries) == 0 {
		t.Fatal("the model answers nothing")
	}
	return tr
}

// loaded returns the same questions for a model that is fresh from its file.
func (tr *trial) loaded(t *testing.T, workers int) []asked {
	file := slices.Clone(tr.file)
	m := must(tr.load(file))(t)
	clear(file) // which the model must not keep
	again := slices.Clone(tr.queries)
	for i, q := range m.queries(workers) {
		again[i].query = q
	}
	return again
}

func (a asked) expect(t *testing.T, how string, got []float64, err error) {
	t.Helper()
	if err != nil {
		t.Errorf("%s %s: %v", a.name, how, err)
	} else if !slices.Equal(got, a.want) {
		t.Errorf("%s gives another answer %s:\ngot  %.8g…\nwant %.8g…", a.name, how, got[:min(8, len(got))], a.want[:min(8, len(a.want))])
	}
}

func (a asked) expectBatch(t *testing.T, how string) {
	t.Helper()
	got, err := a.batch(t.Context(), a.x)
	a.expect(t, how, got, err)
}

// rowByRow appends the answers to dst.
func (a asked) rowByRow(dst []float64, row rowForm) (_ []float64, err error) {
	for i := 0; i < a.x.Rows && err == nil; i++ {
		dst, err = row(dst, a.x.Row(i))
	}
	return dst, err
}

func (tr *trial) roundTrip(t *testing.T) {
	if again := must(must(tr.load(tr.file))(t).MarshalBinary())(t); !bytes.Equal(again, tr.file) {
		t.Error("saving again gives another file")
	}
	for _, a := range tr.loaded(t, 1) {
		a.expectBatch(t, "after loading")
	}
}

func (tr *trial) damagedFiles(t *testing.T) {
	rng, tries := rand.New(rand.NewPCG(3, 0)), 64
	if testing.Short() {
		tries = 2
	}
	for try := range tries {
		// Half fall in the first kilobyte, where the header is.
		at, flipped := rng.IntN(min(len(tr.file), 1024<<(try%2*20))), slices.Clone(tr.file)
		flipped[at] ^= 1 << rng.IntN(8)
		for how, file := range map[string][]byte{"cut": tr.file[:at], "flipped": flipped, "lengthened": append(slices.Clone(tr.file), tr.file[at])} {
			if _, err := tr.load(file); !errors.Is(err, pangolin.ErrDamaged) {
				t.Errorf("%s at byte %d, the file gives %v", how, at, err)
			}
		}
	}
	other := bytes.Replace(tr.file, []byte(`"kind":"`+fileKind(tr.file)), []byte(`"kind":"`+strings.ToUpper(fileKind(tr.file))), 1)
	if _, err := tr.load(reseal(other)); !errors.Is(err, pangolin.ErrKind) {
		t.Errorf("a file of another kind gives %v", err)
	}
}

var notFinite = []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1))}

// spoilt returns a copy of x with v in row 2, column 1.
func spoilt(x mat.Matrix, v float32) mat.Matrix {
	x = x.Clone()
	x.Set(2, 1, v)
	return x
}

// hollow returns a matrix that claims more values than it holds.
func hollow(x mat.Matrix) mat.Matrix {
	x.Data = slices.Clip(x.Data[:len(x.Data)-1])
	return x
}

func wantError(t *testing.T, what string, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(err.Error(), w) }) {
		t.Errorf("%s gives %v, want %q that names %q", what, err, kind, words)
	}
}

func (tr *trial) badTrainingData(t *testing.T) {
	fit := func(x mat.Matrix) error { _, err := tr.fit(t.Context(), x, 1); return err }
	for _, v := range notFinite {
		wantError(t, "a value that is not finite", fit(spoilt(tr.rows, v)), pangolin.ErrValue, "row 2", "column 1")
	}
	wantError(t, "a matrix without columns", fit(mat.New(tr.rows.Rows, 0)), pangolin.ErrShape)
	wantError(t, "a hollow matrix", fit(hollow(tr.rows)), pangolin.ErrShape)
}

func (tr *trial) badQueries(t *testing.T) {
	for _, a := range tr.queries {
		if a.draws {
			continue
		}
		x := a.x.Slice(0, 3).Clone()
		batch := func(x mat.Matrix) ([]float64, error) { return a.batch(t.Context(), x) }
		refuse := func(x mat.Matrix, kind error, inBatch, inRow string) {
			t.Helper()
			_, err := batch(x)
			wantError(t, a.name+" of a batch", err, kind, inBatch, inRow)
			if a.newRow != nil {
				_, err = a.newRow()(nil, x.Row(2))
				wantError(t, a.name+" of a row", err, kind, inRow)
			}
		}
		for _, v := range notFinite {
			refuse(spoilt(x, v), pangolin.ErrValue, "row 2", "column 1")
		}
		for _, width := range []int{0, a.width - 1, a.width + 1} {
			refuse(mat.New(3, width), pangolin.ErrShape, "", "")
		}
		_, err := batch(hollow(x))
		wantError(t, a.name+" of a hollow matrix", err, pangolin.ErrShape)
		for _, v := range []float32{math.MaxFloat32, -1e30, 1e19, math.SmallestNonzeroFloat32} {
			if got, err := batch(spoilt(x, v)); err == nil && !finite(got...) || err != nil && !errors.Is(err, pangolin.ErrValue) {
				t.Errorf("%s of %v gives %.3g, with error %v", a.name, v, got, err)
			}
		}
		a.expectBatch(t, "after errors")
	}
}

func (tr *trial) batches(t *testing.T) {
	for _, a := range tr.queries {
		if got, err := a.batch(t.Context(), mat.New(0, a.width)); err != nil || len(got) > 0 {
			t.Errorf("%s of no rows gives %v, with error %v", a.name, got, err)
		}
		if a.draws {
			continue
		}
		if a.newRow != nil {
			got, err := a.rowByRow(nil, a.newRow())
			a.expect(t, "row by row", got, err)
		}
		// The rows are a view, with NaN on both sides.
		framed := mat.Of(a.x.Rows, a.width+2, slices.Repeat(notFinite[:1], a.x.Rows*(a.width+2))).View(0, 1, a.x.Rows, a.width)
		mat.Copy(framed, a.x)
		var got []float64
		size := 1
		if a.series {
			size = framed.Rows
		}
		for lo := 0; lo < framed.Rows; lo, size = lo+size, 3*size-1 {
			got = append(got, must(a.batch(t.Context(), framed.Slice(lo, min(lo+size, framed.Rows))))(t)...)
		}
		a.expect(t, "in smaller batches", got, nil)
	}
}

func (tr *trial) workers(t *testing.T) {
	m := must(tr.fit(t.Context(), tr.rows, 3))(t)
	if !bytes.Equal(must(m.MarshalBinary())(t), tr.file) {
		t.Error("three workers train another model than one")
	}
	for _, a := range tr.loaded(t, 5) {
		a.expectBatch(t, "on five workers")
	}
}

// A fuse is a context that cancels itself once it has been consulted some number of times.
type fuse struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
	return f.Context.Err()
}

// cancelEverLater requires that work stops when cancelled, or else ends with the right result.
func cancelEverLater(t *testing.T, name string, work func(ctx context.Context) (right bool, err error)) {
	t.Helper()
	for looks := int64(0); ; looks = 4*looks + 1 {
		f := new(fuse)
		f.left.Store(looks)
		if f.Context, f.cancel = context.WithCancel(t.Context()); looks == 0 {
			f.cancel()
		}
		right, err := work(f)
		if f.cancel(); errors.Is(err, context.Canceled) && f.left.Load() <= 0 {
			continue
		}
		if err != nil || !right || looks == 0 {
			t.Errorf("%s, cancelled after %d looks, gives the error %v; its result is right: %v", name, looks, err, right)
		}
		return
	}
}

func (tr *trial) cancelledTraining(t *testing.T) {
	cancelEverLater(t, "training", func(ctx context.Context) (bool, error) {
		m, err := tr.fit(ctx, tr.rows, 2)
		return err == nil && bytes.Equal(must(m.MarshalBinary())(t), tr.file), err
	})
}

// cancelledQueries takes a fresh model, since what its first query sets up must not be left half made.
func (tr *trial) cancelledQueries(t *testing.T) {
	for _, a := range tr.loaded(t, 2) {
		cancelEverLater(t, a.name, func(ctx context.Context) (bool, error) {
			got, err := a.batch(ctx, a.x)
			return slices.Equal(got, a.want), err
		})
	}
}

// allocation counts for itself, because testing.AllocsPerRun allows only one thread. The count
// includes the runtime's own, so one clean try is enough. Each try takes a fresh model, since
// memory must not grow with a row that needs more work than the first.
func (tr *trial) allocation(t *testing.T) {
	var culprit string
	for range 10 {
		queries := slices.DeleteFunc(tr.loaded(t, 4), func(a asked) bool { return a.newRow == nil })
		rows := make([]rowForm, len(queries))
		for i, a := range queries {
			rows[i] = a.newRow()
			if must(rows[i](nil, a.x.Row(0)))(t); a.series {
				must(rows[i](nil, a.x.Row(1)))(t) // the first that fills a window
			}
		}
		runtime.GC()
		runtime.GC() // two empty a sync.Pool
		culprit = ""
		for i, a := range queries {
			var before, after runtime.MemStats
			dst := make([]float64, 0, 2*len(a.want))
			runtime.ReadMemStats(&before)
			_, err := a.rowByRow(dst, rows[i])
			if runtime.ReadMemStats(&after); err != nil || after.Mallocs != before.Mallocs {
				culprit = a.name
			}
		}
		if culprit == "" {
			return
		}
	}
	t.Errorf("%s of one row allocates", culprit)
}

// sharing has the goroutines make a model's first queries, so that they also race to set up whatever it makes late.
func (tr *trial) sharing(t *testing.T) {
	goroutines, queries := 16, tr.loaded(t, 2)
	if !testing.Short() {
		goroutines = 4 // each has far more to do
	}
	var group sync.WaitGroup
	for g := range goroutines {
		group.Add(1)
		go func() {
			defer group.Done()
			for _, a := range queries {
				if g%2 == 0 || a.newRow == nil {
					a.expectBatch(t, "when shared")
				} else {
					got, err := a.rowByRow(nil, a.newRow())
					a.expect(t, "when shared", got, err)
				}
			}
		}()
	}
	group.Wait()
	for _, a := range queries {
		if !slices.Equal(a.x.Data, sheets(2, a.x.Rows, a.width).Data) {
			t.Errorf("%s changed its input", a.name)
		}
	}
}

// wantGoroutines allows for a goroutine that has done its last work but not yet left the scheduler.
func wantGoroutines(t *testing.T, most int) {
	for tries := 0; runtime.NumGoroutine() > most; tries++ {
		if tries == 5000 {
			t.Fatalf("%d goroutines are left, of %d before", runtime.NumGoroutine(), most)
		}
		time.Sleep(time.Millisecond)
	}
}
