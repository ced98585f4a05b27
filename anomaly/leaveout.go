package anomaly

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A pool is some of the training windows, ready to be searched.
type pool struct {
	*knn.Index
	ends []int
}

func (t *training) newPool(ctx context.Context, rows mat.Matrix, ends []int) (pool, error) {
	index, err := knn.Fit(ctx, rows, knn.Config{Borrow: true, Workers: t.config.Workers})
	return pool{index, ends}, err
}

// leaveOut gives use each window, with its k nearest among those of p that end a gap or
// more away. Calls for different windows run at once.
func (t *training) leaveOut(ctx context.Context, p pool, k int, use func(i int, neighbors []knn.Neighbor)) error {
	n, size := t.rows.Rows, chunkRows(max(t.rows.Cols, 4*(k+min(2*t.gap, len(p.ends)))))
	var lists [][]knn.Neighbor
	for lo := 0; lo < n; lo += size {
		waiting := ints.Range(lo, min(lo+size, n))
		// Most rows have few neighbours within their gap. The others are sought again, with more to spare.
		for spare := 2*t.config.span() - 1; len(waiting) > 0; spare *= 4 {
			var err error
			if lists, err = p.SearchBatch(ctx, lists, pick.Rows(t.rows, waiting), k+spare); err != nil {
				return err
			}
			complete := func(list []knn.Neighbor) bool { return len(list) == k || k+spare >= len(p.ends) }
			var again []int
			for j, i := range waiting {
				if lists[j] = t.beyondGap(lists[j], p, t.ends[i], k); !complete(lists[j]) {
					again = append(again, i)
				} else if len(lists[j]) == 0 {
					return errTooFew()
				}
			}
			err = eachRow(ctx, t.config.Workers, len(waiting), func(j int) {
				if complete(lists[j]) {
					use(waiting[j], lists[j])
				}
			})
			if waiting = again; err != nil {
				return err
			}
		}
		if t.config.Progress != nil {
			t.config.Progress(min(lo+size, n), n)
		}
	}
	return nil
}

// beyondGap keeps the first k of p's rows that are a gap or more from the given end.
func (t *training) beyondGap(list []knn.Neighbor, p pool, end, k int) []knn.Neighbor {
	kept := list[:0]
	for _, n := range list {
		if apart := p.ends[n.ID] - end; len(kept) < k && max(apart, -apart) >= t.gap {
			kept = append(kept, n)
		}
	}
	return kept
}

func errTooFew() error {
	return fmt.Errorf("%w: there are too few rows to hold some out for the threshold", ErrShape)
}
