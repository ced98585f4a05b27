package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// An Objective takes some rows through a graph's traces, losses and penalties,
// forwards and then backwards. Workers call it at once with different rows.
type Objective interface {
	Run(r Rows)
}

// A Graph holds what one objective needs to learn from batches.
type Graph struct {
	// Losses has each row's loss. Losses and penalties add to it.
	Losses []float32
	// Draw selects the noise: equal draws give equal noise.
	Draw uint64
	// Precision is that of the products. Set it before making any trace.
	Precision Precision

	seed    uint64
	streams uint64
	weights []*weightState
	biases  []*biasState
	cost    int // multiply-adds of one row's gradient products
	blocks  int // of all their left factors

	workers int
	team    par.Team
	rows    rowPhase
	left    leftPhase
	update  updatePhase
}

// NewGraph returns a graph for batches of up to capacity rows.
func NewGraph(capacity, workers int, seed uint64) *Graph {
	g := &Graph{Losses: make([]float32, capacity), seed: seed, workers: par.Workers(workers)}
	g.update.graph = g
	return g
}

// Capacity returns the most rows that a batch may have.
func (g *Graph) Capacity() int { return len(g.Losses) }

// Matrix returns a buffer with a row for each of a batch's.
func (g *Graph) Matrix(cols int) mat.Matrix { return mat.New(g.Capacity(), cols) }

// Evaluate runs the objective on the first rows of the buffers, and returns their mean loss.
func (g *Graph) Evaluate(o Objective, rows int) float64 {
	clear(g.Losses)
	g.rows = rowPhase{objective: o, rows: rows, shares: min(g.threads(rows), max(1, rows/asm.TileRows()))}
	g.team.Run(g.threads(rows), g.rows.shares, &g.rows)
	total := 0.0
	for _, loss := range g.Losses[:rows] {
		total += float64(loss)
	}
	return total / float64(rows)
}

// Release ends the goroutines that wait for the next step. Call it after the last of a run.
func (g *Graph) Release() { g.team.Release() }

// costPerThread is the size of the gradient products, in multiply-adds, that keeps a thread busy.
const costPerThread = 1 << 20

func (g *Graph) threads(rows int) int {
	return int(max(1, min(int64(g.workers), int64(g.cost)*int64(rows)/costPerThread)))
}

type rowPhase struct {
	objective    Objective
	rows, shares int
}

func (p *rowPhase) Do(share, _ int) {
	lo, hi := par.Split(p.rows, p.shares, share)
	p.objective.Run(Rows{lo, hi})
}

// A Noise is an independent source of keys for asm's noise kernels.
type Noise struct {
	graph  *Graph
	stream uint64
	keys   []uint32
}

// Noise returns a new source, for a buffer with the given number of rows.
func (g *Graph) Noise(rows int) Noise {
	g.streams++
	return Noise{g, mix(mix(g.seed) + g.streams), make([]uint32, rows)}
}

// Keys returns some rows' keys for the graph's current draw.
func (n Noise) Keys(r Rows) []uint32 {
	draw := mix(n.stream + n.graph.Draw)
	for i := r.Lo; i < r.Hi; i++ {
		n.keys[i] = uint32(mix(draw + uint64(i)))
	}
	return n.keys[r.Lo:r.Hi]
}

// mix is SplitMix64's step and output function.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
