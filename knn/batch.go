package knn

import (
	"context"
	"sync/atomic"

	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// A request is a checked batch of queries.
type request struct {
	snap  *snapshot
	count int

	// The queries are the rows with these ids or, if there are none, those of the matrix.
	ids     []int
	queries mat.Matrix

	// What they find goes to the reducers or, if there are none, to shortlists for the
	// goal. Those are passed to deliver, a group at a time, or else copied to the results.
	reducers []Reducer
	goal     goal
	deliver  func(first int, lists []shortlist)
	results  [][]Neighbor
}

// A batch shares a request among threads, in groups of queries that pass over the rows together.
type batch struct {
	request
	index    *Index
	done     <-chan struct{}
	groups   int
	finished atomic.Int64
	team     par.Team
}

const (
	// A group of maxGroup queries makes the cost of reading the rows small.
	maxGroup = 192
	// A group's shortlists hold about groupNeighbors rows at most.
	groupNeighbors = 1 << 16
	// A thread is worth waking for workPerThread values compared.
	workPerThread = 1 << 20
)

func (x *Index) serve(ctx context.Context, r request) error {
	if r.count == 0 {
		return ctx.Err()
	}
	rows := countLive(r.snap.parts)
	work := float64(r.count) * float64(rows+256) * float64(x.cols)
	workers := int(min(float64(par.Workers(x.config.Workers)), 1+work/workPerThread))
	size := maxGroup
	if r.reducers == nil && r.goal.radius == unlimited {
		size = max(1, min(size, groupNeighbors/max(1, min(r.goal.k, rows))))
	}

	b := x.batches.Get()
	defer x.batches.Put(b)
	b.request, b.index, b.done = r, x, ctx.Done()
	b.groups = min(r.count, workers*ceilDiv(r.count, workers*size))
	b.finished.Store(0)
	b.team.Run(workers, b.groups, b)
	b.team.Release()
	b.request = request{}
	if ctx.Err() == nil && x.config.Progress != nil {
		x.config.Progress(r.count, r.count)
	}
	return ctx.Err()
}

func (b *batch) Do(group, worker int) {
	config := &b.index.config
	lo, hi := par.Split(b.count, b.groups, group)
	s := b.index.searchers.Get()
	defer b.index.searchers.Put(s)
	if s.reset(hi-lo, b.done); s.cancelled() {
		return
	}
	for i := lo; i < hi; i++ {
		switch {
		case b.reducers != nil:
			s.aimAt(i-lo, config.Metric, b.queries.Row(i), b.reducers[i])
		case b.ids != nil:
			s.aim(i-lo, config.Metric, b.snap.row(b.ids[i]), b.ids[i], b.goal)
		default:
			s.aim(i-lo, config.Metric, b.queries.Row(i), noID, b.goal)
		}
	}
	s.run(b.snap)
	switch {
	case s.cancelled():
		return
	case b.deliver != nil:
		b.deliver(lo, s.lists)
	case b.reducers == nil:
		collect(b.results[lo:hi], s.lists)
	}
	if done := int(b.finished.Add(int64(hi - lo))); worker == 0 && done < b.count && config.Progress != nil {
		config.Progress(done, b.count)
	}
}

// collect writes the lists over the results. Those with too little room share one allocation.
func collect(results [][]Neighbor, lists []shortlist) {
	lacking := 0
	for i := range lists {
		if n := lists[i].length(); cap(results[i]) < n {
			lacking += n
		}
	}
	room := make([]Neighbor, lacking)
	for i := range lists {
		if n := lists[i].length(); cap(results[i]) < n {
			results[i], room = room[:n:n], room[n:]
		}
		results[i] = append(results[i][:0], lists[i].result()...)
	}
}
