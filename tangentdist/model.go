package tangentdist

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Model holds rows for searching by tangent distance, and their labels if they have
// any. It never changes, and is safe to share between goroutines. After its first call, a
// query for one row starts no goroutine, and allocates nothing unless its source does.
type Model struct {
	config Config
	source Source
	image  *Image     // the source, if it is one
	rows   mat.Matrix // smoothed, if they are images
	index  *knn.Index
	// stored has the rows' planes, unless they are not needed or are computed as they are.
	stored  mat.Matrix
	labels  []int
	classes int
	workers scratch.Pool[worker]
	rounds  sync.Pool // which are too large to keep across collections
}

// A worker is the working memory of one goroutine.
type worker struct {
	ruler                ruler
	values               []float32
	query                mat.Matrix
	queryPlane, rowPlane mat.Matrix
	shortlist            []knn.Neighbor
	votes                []float64
}

func newModel(rows mat.Matrix, labels []int, c Config) *Model {
	m := &Model{config: c, source: c.Source, rows: rows, labels: labels}
	m.image, _ = c.Source.(*Image)
	if encoder, ok := c.Source.(AutoEncoder); ok && c.Step > 0 {
		m.source = &secants{encoder: encoder, h: float32(c.Step)}
	}
	if labels != nil {
		m.classes = slices.Max(labels) + 1
	}
	return m
}

func (m *Model) blurs() bool { return m.image != nil && m.image.blur != nil }

// prepare sets dst to x, the row of the given number, as it is compared.
func (m *Model) prepare(dst, x []float32, number int) error {
	if !m.blurs() {
		copy(dst, x)
		return nil
	}
	m.image.smoothInto(dst, x)
	if _, _, found := check.NonFinite(mat.RowVector(dst)); found {
		return fmt.Errorf("%w: row %d is so large that smoothing it overflows", ErrValue, number)
	}
	return nil
}

// prepareAll is prepare for each row of x, whose first has the given number.
func (m *Model) prepareAll(ctx context.Context, dst, x mat.Matrix, first int) error {
	return m.each(ctx, x.Rows, func(i int, _ *worker) error { return m.prepare(dst.Row(i), x.Row(i), first+i) })
}

func (m *Model) attachPCA() {
	if c := &m.config; c.Neighbors > 0 {
		m.source = &localPCA{rows: m.rows, index: m.index, neighbors: c.Neighbors, workers: c.Workers}
	}
}

func (m *Model) report(done, total int) {
	if m.config.Progress != nil {
		m.config.Progress(done, total)
	}
}

// Config returns the settings, with the automatic ones filled in.
func (m *Model) Config() Config { return m.config }

// WithWorkers returns a model that shares m's memory, but has another cap on
// its threads and reports no progress. Workers under 1 mean GOMAXPROCS.
func (m *Model) WithWorkers(workers int) *Model {
	c := m.config
	c.Workers, c.Progress = max(0, workers), nil
	twin := newModel(m.rows, m.labels, c)
	twin.index, twin.stored = m.index.WithWorkers(c.Workers), m.stored
	twin.attachPCA()
	return twin
}

// Len returns the number of rows.
func (m *Model) Len() int { return m.rows.Rows }

// Width returns the number of columns.
func (m *Model) Width() int { return m.rows.Cols }

// Dim returns the number of tangents at a point.
func (m *Model) Dim() int { return m.config.Dim }

// taskItems is the number of items in a task: neighbouring ones often share their data.
const taskItems = 32

// each calls do for items 0 to n−1, on the model's threads.
func (m *Model) each(ctx context.Context, n int, do func(i int, w *worker) error) error {
	tasks := max(min(n, par.Workers(m.config.Workers)), n/taskItems)
	return par.Each(ctx, m.config.Workers, tasks, func(task, _ int) (err error) {
		w := m.workers.Get()
		defer m.workers.Put(w)
		lo, hi := par.Split(n, tasks, task)
		for i := lo; i < hi && err == nil; i++ {
			if err = ctx.Err(); err == nil {
				err = do(i, w)
			}
		}
		return err
	})
}
