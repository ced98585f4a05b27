package knn

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/scratch"
)

// A Reducer folds the rows near one query into a result, such as a sum of kernels.
type Reducer interface {
	// Take receives a row's id and its squared Euclidean distance from the
	// query; under Cosine, that between the two scaled to unit length. It
	// returns the squared distance beyond which it wants no more rows, which
	// must not grow. Every row within the last limit is given once, in no fixed
	// order, and some beyond it may be.
	Take(id int, squared float64) (limit float64)
}

// A goal says what a search looks for.
type goal struct {
	k      int
	radius float64
}

var unlimited = math.Inf(1)

// A probe is one query on its way through the index.
type probe struct {
	query   []float32
	scale   float64
	self    int // the id to leave out, or noID
	reducer Reducer
	limit   float64 // the reducer's latest
	wanted  int     // how many rows it takes to lower the limit
}

const noID = -1

// measure offers a row to the probe's reducer, and starts to fetch the next, which may be nil.
func (q *probe) measure(p *part, row int, next []float32) {
	q.offer(p, row, q.squaredGap(p, row, next))
}

func (q *probe) squaredGap(p *part, row int, next []float32) float64 {
	return asm.SquaredDistance(p.rows.Row(row), p.scale(row), q.query, q.scale, next)
}

func (q *probe) offer(p *part, row int, squared float64) {
	if squared <= q.limit && p.isLive(row) {
		if id := p.ids.at(row); id != q.self {
			q.limit = q.reducer.Take(id, squared)
		}
	}
}

// A searcher is one goroutine's working memory.
type searcher struct {
	probes  []probe
	group   []*probe // each of the probes
	lists   []shortlist
	descent descent
	sifting sifting
	tour    tour
	done    <-chan struct{} // closes when the search should stop
}

func (s *searcher) cancelled() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

// reset makes room for n probes.
func (s *searcher) reset(n int, done <-chan struct{}) {
	s.probes, s.lists, s.done = scratch.Resize(s.probes, n), scratch.Resize(s.lists, n), done
	s.group = scratch.Resize(s.group, n)
	for i := range s.group {
		s.group[i] = &s.probes[i]
	}
}

// aim sets probe i to gather a shortlist.
func (s *searcher) aim(i int, m Metric, query []float32, self int, g goal) {
	list := &s.lists[i]
	list.reset(m, g)
	s.probes[i] = probe{query, m.scale(query), self, list, list.limit(), g.k}
}

// aimAt sets probe i to feed a caller's reducer.
func (s *searcher) aimAt(i int, m Metric, query []float32, r Reducer) {
	s.probes[i] = probe{query, m.scale(query), noID, r, unlimited, 1}
}

// run sends the probes through a snapshot, and then lets go of the caller's memory.
func (s *searcher) run(snap *snapshot) {
	for i := range snap.parts {
		p := &snap.parts[i]
		p.finder.find(s, p, s.group)
	}
	clear(s.probes)
}
