package knn

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// MaxRows is the most rows that an index holds at one time.
const MaxRows = math.MaxInt32 / 2

// An Index holds rows for searching. Each has an id that it keeps for good:
// those given to Fit are numbered from 0, and added ones carry on from there.
//
// All methods are safe to call at once. A search never waits for Add or Remove,
// and sees the rows as they were at one moment, even through a whole batch.
type Index struct {
	config Config
	*store
}

// A store is what an index shares with its views.
type store struct {
	cols int

	current atomic.Pointer[snapshot]
	writer  sync.Mutex

	searchers scratch.Pool[searcher]
	batches   scratch.Pool[batch]
}

// Fit returns an index of the rows. It needs at least one column, but no rows.
func Fit(ctx context.Context, rows mat.Matrix, config Config) (*Index, error) {
	return restore(ctx, rows, idList{}, rows.Rows, config)
}

// restore is Fit for rows that have their ids already.
func restore(ctx context.Context, rows mat.Matrix, ids idList, nextID int, config Config) (*Index, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	if rows.Cols < 1 {
		return nil, fmt.Errorf("%w: the data has no columns", ErrShape)
	}
	x := &Index{config: config, store: &store{cols: rows.Cols}}
	if err := x.checkNew(ctx, rows, new(snapshot)); err != nil {
		return nil, err
	}
	var parts []part
	if rows.Rows > 0 {
		first := part{segment: &segment{rows: rows, ids: ids}}
		if !config.Borrow {
			var err error
			if first.segment, err = gather(ctx, []part{first}, config.Workers); err != nil {
				return nil, err
			}
		}
		if err := first.prepare(ctx, config); err != nil {
			return nil, err
		}
		parts = append(parts, first)
	}
	x.current.Store(&snapshot{parts, nextID})
	return x, nil
}

func (x *Index) checkNew(ctx context.Context, rows mat.Matrix, s *snapshot) error {
	if rows.Rows > MaxRows-countLive(s.parts) || rows.Rows > math.MaxInt-s.nextID {
		return fmt.Errorf("%w: no room for %d more rows; an index holds at most %d", ErrShape, rows.Rows, MaxRows)
	}
	if err := check.Shape("the data", rows, rows.Rows, x.cols); err != nil {
		return err
	}
	return tryEachRun(ctx, x.config.Workers, rows, 1, func(lo, hi, _ int) error {
		return x.config.Metric.checkValues(rows.Slice(lo, hi), lo)
	})
}

// WithWorkers returns a view of the index with another cap on its threads, and
// no Progress. Rows added or removed through either are so for both.
func (x *Index) WithWorkers(workers int) *Index {
	config := x.config
	config.Workers, config.Progress = max(0, workers), nil
	return &Index{config, x.store}
}

// Len returns the number of rows.
func (x *Index) Len() int { return countLive(x.current.Load().parts) }

// Width returns the number of columns.
func (x *Index) Width() int { return x.cols }

// Metric returns the measure of distance.
func (x *Index) Metric() Metric { return x.config.Metric }

// Strategy returns the strategy in use for the oldest rows, which are most of them.
func (x *Index) Strategy() Strategy {
	if parts := x.current.Load().parts; len(parts) > 0 {
		return parts[0].finder.strategy()
	}
	return Scan
}

// Row views the row with the given id, or returns nil if there is none.
// The caller must not change it.
func (x *Index) Row(id int) []float32 { return x.current.Load().row(id) }

// IDs returns the ids of all rows, in rising order.
func (x *Index) IDs() []int { return x.current.Load().ids() }

// Add copies rows into the index. Their ids run upward from the one returned.
// Now and then it rebuilds a share of the index, so that over time each row is
// built in O(log n) times. On an error the index is unchanged.
func (x *Index) Add(ctx context.Context, rows mat.Matrix) (firstID int, err error) {
	x.writer.Lock()
	defer x.writer.Unlock()
	old := x.current.Load()
	if err := x.checkNew(ctx, rows, old); err != nil || rows.Rows == 0 {
		return old.nextID, err
	}
	parts := append(slices.Clone(old.parts), part{segment: &segment{rows: rows, ids: idList{first: old.nextID}}})
	keep := len(old.parts)
	for keep > 0 && parts[keep-1].live() < mergeRatio*countLive(parts[keep:]) {
		keep--
	}
	merged, err := x.rebuild(ctx, parts[keep:])
	if err != nil {
		return old.nextID, err
	}
	x.current.Store(&snapshot{slices.Concat(parts[:keep], merged), old.nextID + rows.Rows})
	return old.nextID, nil
}

// Each part is at least mergeRatio times the next when that is made, so there are few.
const mergeRatio = 4

// Remove takes the rows with the given ids out of the index. Their memory is
// freed once they are a quarter of the rows stored with them. On an error, such
// as an unknown id, the index is unchanged.
func (x *Index) Remove(ctx context.Context, ids ...int) error {
	x.writer.Lock()
	defer x.writer.Unlock()
	old := x.current.Load()
	doomed := make([][]int, len(old.parts))
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		p, row, ok := old.find(id)
		if !ok {
			return unknownID(id)
		}
		doomed[p] = append(doomed[p], row)
	}
	// Rebuilding can fail, so it comes before any mark on a part that stays.
	next := make([][]part, len(old.parts))
	for i, p := range old.parts {
		if 4*(p.removed+len(doomed[i])) < p.rows.Rows {
			continue
		}
		var err error
		if next[i], err = x.rebuild(ctx, []part{p.private().without(doomed[i])}); err != nil {
			return err
		}
	}
	for i, p := range old.parts {
		if next[i] == nil {
			next[i] = []part{p.without(doomed[i])}
		}
	}
	x.current.Store(&snapshot{slices.Concat(next...), old.nextID})
	return nil
}

// rebuild returns the live rows of parts as one new part, or an empty list if there are none.
func (x *Index) rebuild(ctx context.Context, parts []part) ([]part, error) {
	if countLive(parts) == 0 {
		return []part{}, nil
	}
	merged, err := gather(ctx, parts, x.config.Workers)
	if err != nil {
		return nil, err
	}
	return []part{{segment: merged}}, merged.prepare(ctx, x.config)
}

func unknownID(id int) error { return fmt.Errorf("%w: the index has no row with id %d", ErrValue, id) }
