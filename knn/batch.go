package knn

import (
	"context"
	"sync/atomic"

	"github.com/pangolin-ml/pangolin/internal/ints"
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
	// goal. Those are passed to deliver, or else copied to the results.
	reducers []Reducer
	goal     goal
	deliver  func(query int, found []Neighbor)
	results  [][]Neighbor
}

// query returns the ith query, and the id that it leaves out.
func (r *request) query(i int) (query []float32, self int) {
	if r.ids != nil {
		return r.snap.row(r.ids[i]), r.ids[i]
	}
	return r.queries.Row(i), noID
}

// A batch shares a request among threads, in groups of queries that pass over the rows together.
type batch struct {
	request
	order    []int // in which the queries run, or nil for their own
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
	order, err := x.orderByRegion(ctx, r, workers)
	if err != nil {
		return err
	}

	b := x.batches.Get()
	defer x.batches.Put(b)
	b.request, b.order, b.index, b.done = r, order, x, ctx.Done()
	b.groups = min(r.count, workers*ints.CeilDiv(r.count, workers*size))
	b.finished.Store(0)
	b.team.Run(workers, b.groups, b)
	b.team.Release()
	b.request, b.order = request{}, nil
	if ctx.Err() == nil && x.config.Progress != nil {
		x.config.Progress(r.count, r.count)
	}
	return ctx.Err()
}

// inTurn returns the number of the ith query to run.
func (b *batch) inTurn(i int) int {
	if b.order != nil {
		return b.order[i]
	}
	return i
}

func (b *batch) Do(group, worker int) {
	config := &b.index.config
	lo, hi := par.Split(b.count, b.groups, group)
	s := b.index.searchers.Get()
	defer b.index.searchers.Put(s)
	if s.reset(hi-lo, b.done); s.cancelled() {
		return
	}
	for i := range s.probes {
		n := b.inTurn(lo + i)
		if query, self := b.query(n); b.reducers != nil {
			s.aimAt(i, config.Metric, query, b.reducers[n])
		} else {
			s.aim(i, config.Metric, query, self, b.goal)
		}
	}
	s.run(b.snap)
	switch {
	case s.cancelled():
		return
	case b.deliver != nil:
		for i := range s.lists {
			b.deliver(b.inTurn(lo+i), s.lists[i].result())
		}
	case b.reducers == nil:
		b.collect(lo, s.lists)
	}
	if done := int(b.finished.Add(int64(hi - lo))); worker == 0 && done < b.count && config.Progress != nil {
		config.Progress(done, b.count)
	}
}

// collect writes the lists over the results. Those with too little room share one allocation.
func (b *batch) collect(lo int, lists []shortlist) {
	lacking := 0
	for i := range lists {
		if n := lists[i].length(); cap(b.results[b.inTurn(lo+i)]) < n {
			lacking += n
		}
	}
	room := make([]Neighbor, lacking)
	for i := range lists {
		result := &b.results[b.inTurn(lo+i)]
		if n := lists[i].length(); cap(*result) < n {
			*result, room = room[:n:n], room[n:]
		}
		*result = append((*result)[:0], lists[i].result()...)
	}
}
