// A byte resolves about a hundredth of a row's distance from the centre. Where
// neighbours are closer than that, as in tight clusters or beside one column of
// far greater units, a filter rules out little. Cells give each region a filter
// with its own centre. No row of a cell is nearer than
//
//	‖q − seed‖ − radius.

package knn

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/internal/scratch"
)

type cells []cell

// A cell holds the rows that are nearer to its seed row than to any other's.
type cell struct {
	*filter
	seed   int
	radius float64
}

func (cells) strategy() Strategy { return Filter }

// cellCount keeps cells large, since each costs a query its own rounding.
func cellCount(rows int) int { return min(64, ints.CeilDiv(rows, 1024)) }

func newCells(ctx context.Context, g *segment, workers int) (cells, error) {
	seeds := chooseSeeds(ctx, g, cellCount(g.rows.Rows))
	homes, squares := make([]uint8, g.rows.Rows), make([]float64, g.rows.Rows)
	err := eachRun(ctx, workers, g.rows, 1, func(lo, hi, _ int) {
		for row := lo; row < hi; row++ {
			squares[row] = unlimited
			for i, seed := range seeds {
				if square := g.squaredGap(row, seed); square < squares[row] {
					homes[row], squares[row] = uint8(i), square
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	c, members := make(cells, len(seeds)), make([][]int32, len(seeds))
	for row, i := range homes {
		members[i], c[i].radius = append(members[i], int32(row)), max(c[i].radius, math.Sqrt(squares[row]))
	}
	return c, par.Each(ctx, workers, len(c), func(i, _ int) error {
		f, err := newFilter(ctx, g.subset(members[i]), 1)
		if err != nil {
			return err
		}
		inPart := make([]int32, f.rows)
		for j := range inPart {
			inPart[j] = members[i][f.row(j)]
		}
		c[i].filter, c[i].seed, f.members = f, seeds[i], inPart
		return nil
	})
}

// chooseSeeds draws at most count distinct rows from a sample, each with odds in
// proportion to its squared distance from those before (Arthur and Vassilvitskii 2007).
func chooseSeeds(ctx context.Context, g *segment, count int) []int {
	sample, rng := pick.Spread(g.rows.Rows, 32*count), rand.New(rand.NewPCG(uint64(g.rows.Rows), 0))
	seeds, squares := []int{sample[0]}, slices.Repeat([]float64{unlimited}, len(sample))
	for len(seeds) < count && ctx.Err() == nil {
		total, next := 0.0, -1
		for i, row := range sample {
			squares[i] = min(squares[i], g.squaredGap(row, seeds[len(seeds)-1]))
			if total += squares[i]; rng.Float64()*total < squares[i] {
				next = row
			}
		}
		if next < 0 {
			break
		}
		seeds = append(seeds, next)
	}
	return seeds
}

// A tour is a group of probes on their way through cells.
type tour struct {
	gaps     []float64 // from each probe to each seed
	homes    []int     // each probe's nearest seed
	visitors []*probe
}

// find takes each probe to its own cell first, where its limit falls furthest.
func (c cells) find(s *searcher, p *part, probes []*probe) {
	t := &s.tour
	t.gaps, t.homes = scratch.Resize(t.gaps, len(probes)*len(c)), scratch.Resize(t.homes, len(probes))
	for i, q := range probes {
		gaps := t.gaps[i*len(c):][:len(c)]
		for j := range c {
			gaps[j] = math.Sqrt(q.squaredGap(p, c[j].seed, nil))
		}
		t.homes[i] = slices.Index(gaps, slices.Min(gaps))
	}
	t.visitors = scratch.Resize(t.visitors, len(probes))
	for _, atHome := range [...]bool{true, false} {
		for j, cell := range c {
			visitors := t.visitors[:0]
			for i, q := range probes {
				if atHome == (t.homes[i] == j) && t.gaps[i*len(c)+j] <= (cell.radius+math.Sqrt(q.limit))*wideRounding {
					visitors = append(visitors, q)
				}
			}
			if len(visitors) > 0 && !s.cancelled() {
				cell.find(s, p, visitors)
			}
		}
	}
}
