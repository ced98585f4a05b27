package parzen

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A sweep takes a group of queries over the blocks of a productSum, a query to a column.
// It is one goroutine's working memory.
type sweep struct {
	*productSum
	panels []panel
	folds  []fold
	placed mat.Matrix
	block  mat.Matrix // of terms
	along  mat.Matrix
	gauge  gauge
	done   <-chan struct{}
	spanMixer
}

// A panel holds as many queries as one product takes.
type panel struct {
	columns mat.Matrix // (q, ‖q‖², 1) for each
	folds   []fold
	// Query j's trusted terms sum to trusted[j]·exp(shifts[j]).
	trusted   [len(zeros)]float64
	shifts    [len(zeros)]float32
	unsettled int     // the shifts under settledShift
	radius    float64 // the greatest
}

func (p *panel) logTrusted(j int) float64 { return float64(p.shifts[j]) + math.Log(p.trusted[j]) }

// A fold is one query's sum so far. Its terms are less the highest peak.
type fold struct {
	radius float64
	// least is at most the logarithm of the whole sum.
	least   float64
	omitted idSet
	query   []float32
	waiting []candidate
	exact   tally
}

func (w *sweep) run(s *productSum, dst []float64, x mat.Matrix, omit omissions, done <-chan struct{}) {
	w.productSum, w.done = s, done
	w.load(x, omit)
	w.gauge.reserve(w.cols(), w.dim())
	defer w.release()
	if w.spans != nil {
		w.estimateRound()
	}
	for block := range w.bounds {
		if closed(done) {
			return
		}
		lo := block * w.blockSize
		for i := range w.panels {
			p := &w.panels[i]
			w.block.Resize(min(w.blockSize, w.len()-lo), len(p.folds))
			w.estimate(lo, p.columns)
			if omit != nil {
				w.mask(p, lo)
			}
			w.fold(p, lo, &w.bounds[block])
		}
	}
	for i := range w.folds {
		f, p := &w.folds[i], &w.panels[i/asm.PanelWidth()]
		w.settle(f)
		dst[i] = w.highest + logAdd(f.exact.log(), p.logTrusted(i%asm.PanelWidth()))
	}
}

func closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func (w *sweep) load(x mat.Matrix, omit omissions) {
	cols, width := x.Cols, asm.PanelWidth()
	w.panels, w.folds = scratch.Resize(w.panels, ints.CeilDiv(x.Rows, width)), scratch.Resize(w.folds, x.Rows)
	for i := range w.panels {
		p, first := &w.panels[i], i*width
		p.folds = w.folds[first:min(first+width, x.Rows)]
		p.unsettled, p.radius = len(p.folds), 0
		w.placed.Resize(len(p.folds), cols+2)
		for j := range p.folds {
			f, row := &p.folds[j], w.placed.Row(j)
			f.query, f.omitted, f.waiting = x.Row(first+j), omit.of(first+j), slices.Grow(f.waiting[:0], w.mostWaiting())
			f.radius, p.trusted[j], f.least = w.place(row[:cols], f.query), 0, math.Inf(-1)
			f.exact.reset(w.depth)
			p.radius = max(p.radius, f.radius)
			row[cols], row[cols+1], p.shifts[j] = float32(f.radius*f.radius), 1, -math.MaxFloat32
		}
		p.columns.Resize(cols+2, asm.Padded(len(p.folds)))
		mat.Transpose(p.columns.View(0, 0, cols+2, len(p.folds)), w.placed)
	}
}

// release lets go of the caller's memory.
func (w *sweep) release() {
	w.done = nil
	for i := range w.folds {
		w.folds[i].query, w.folds[i].omitted = nil, nil
	}
}

// mask sinks the block's omitted terms.
func (w *sweep) mask(p *panel, lo int) {
	for j := range p.folds {
		for _, id := range p.folds[j].omitted.within(lo, lo+w.block.Rows) {
			w.block.Set(int(id)-lo, j, float32(math.Inf(-1)))
		}
	}
}

// No term is above 0, so from settledShift up a shift need never rise again to keep the sums in range.
const settledShift = -50

// fold takes the block's terms into each query's sum.
func (w *sweep) fold(p *panel, lo int, bound *errorBound) {
	trusting := uint64(math.MaxUint64)
	if p.unsettled > 0 || !(bound.at(p.radius) <= trustedError) {
		if trusting = w.triage(p, lo, bound); trusting == 0 {
			return
		}
	}
	var room [len(zeros)]float32
	sums := room[:len(p.folds)]
	asm.AddColumnExps(sums, w.block.Block(), p.shifts[:len(sums)])
	for j, sum := range sums {
		if trusting>>j&1 != 0 {
			p.trusted[j] += float64(sum)
		}
	}
}

// triage returns a bit for each query that can trust the block, and raises its shift if need be. The others get candidates.
func (w *sweep) triage(p *panel, lo int, bound *errorBound) (trusting uint64) {
	var tops [len(zeros)]float32
	copy(tops[:], w.block.Row(0))
	asm.RaiseToColumnMax(tops[:len(p.folds)], w.block.Block())
	for j := range p.folds {
		f, top, shift := &p.folds[j], tops[j], p.shifts[j]
		if slack := bound.at(f.radius); !(slack <= trustedError) {
			if p.trusted[j] > 0 {
				f.least = max(f.least, p.logTrusted(j)-trustedError)
			}
			w.shortlist(f, j, lo, float64(top), slack)
			continue
		}
		trusting |= 1 << j
		if shift < settledShift && top > shift {
			p.trusted[j] *= math.Exp(float64(shift) - float64(top))
			if p.shifts[j] = top; top >= settledShift {
				p.unsettled--
			}
		}
	}
	return trusting
}
