package knn

import (
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/pick"
)

// Strategies are compared on a search for typicalK rows, among typicalGroup
// queries. The costs below are rough nanoseconds, of which only the ratios matter.
const typicalK, typicalGroup = 10, 16

// waitCost is that of a row that passes a sieve and is dropped later.
const waitCost = 10

// takeCost is that of a row that joins a shortlist.
const takeCost = 25

// measureCost is that of fetching a row and measuring it.
func measureCost(cols int) float64 { return 40 + 0.25*float64(cols) }

// tightenCost is that of a row that passes a narrow sieve, and is then bounded by its wide code.
func tightenCost(cols int) float64 { return 50 + 0.1*float64(cols) }

// scanCost is that of measuring a row that is in cache.
func scanCost(cols int) float64 { return 8 + 0.06*float64(cols) }

// siftCost is that of a row's code, for one of a group of queries.
func siftCost(width, queries int) float64 {
	perByte := [...]float64{asm.Go: 0.03, asm.AVX2: 0.01, asm.AVX512: 0.0035, asm.NEON: 0.01}[asm.Active()]
	return float64(width+sieveBytes) * (perByte + 0.02/float64(queries))
}

func projectCost(cols, width int) float64 { return 0.02 * float64(cols) * float64(width) }

// blockCost is that of a node or leaf of the tree.
func blockCost(cols int) float64 { return 20 + 1.5*float64(cols) }

// filterCost is that of a search with the wide sieve alone.
func filterCost(rows, cols int) float64 {
	return 500 + 2*float64(cols) + float64(rows)*siftCost(cols, typicalGroup) + 2*typicalK*scanCost(cols)
}

const (
	// A tree keeps a second copy of the rows, which is too much memory from treeCols columns up.
	treeCols = 64
	// A tree is first tried on at most treeSample rows.
	treeSample = 1 << 15
)

func chooseFinder(ctx context.Context, g *segment, config Config) (finder, error) {
	rows, cols, workers := g.rows.Rows, g.rows.Cols, config.Workers
	switch {
	case config.Strategy == Tree:
		return newTree(ctx, g, ints.Range(0, rows), workers)
	case config.Strategy == Scan || cols > asm.MaxCodeWidth:
		return plainScan{}, ctx.Err()
	case config.Strategy == Filter:
		f, _, err := bestFilter(ctx, g, workers)
		return f, err
	}

	var best finder = plainScan{}
	least := float64(rows) * scanCost(cols)
	if cols < treeCols && rows > typicalK {
		t, err := newTree(ctx, g, pick.Spread(rows, treeSample), workers)
		if err != nil {
			return nil, err
		}
		if cost := t.expectedCost(ctx, g); cost < least {
			best, least = t, cost
		}
	}
	if filterCost(rows, cols) < least {
		f, cost, err := bestFilter(ctx, g, workers)
		if err != nil || cost < least || best.strategy() == Scan {
			return f, err
		}
	}
	if t, ok := best.(*tree); ok && t.rows() < rows {
		return newTree(ctx, g, ints.Range(0, rows), workers)
	}
	return best, ctx.Err()
}

// trialQueries is the number of g's own rows on which a finder is tried.
const trialQueries = 24

// try returns a searcher that has run a trial, and so holds the counts of its work.
func try(ctx context.Context, f finder, g *segment) *searcher {
	s, queries := new(searcher), pick.Spread(g.rows.Rows, trialQueries)
	s.reset(len(queries), ctx.Done())
	for i, row := range queries {
		s.aim(i, g.metric, g.rows.Row(row), g.ids.at(row), nearest(typicalK))
	}
	f.find(s, &part{segment: g}, s.group)
	return s
}

// expectedCost tries a tree of some of g's rows. It takes the blocks visited
// to be a power of those there are, and so carries the count over to all rows.
func (t *tree) expectedCost(ctx context.Context, g *segment) float64 {
	s := try(ctx, t, g)
	queries := float64(len(s.probes))
	blocks := float64(s.descent.blocks) / queries
	if t.rows() < g.rows.Rows {
		blocks = math.Pow(blocks, math.Log(float64(g.rows.Rows)/fanOut)/math.Log(float64(t.rows())/fanOut))
	}
	return blocks*blockCost(t.cols) + float64(s.descent.measured)/queries*(scanCost(t.cols)+takeCost)
}

// bestFilter returns one filter of all g's rows or, if that lets too many
// through and they do better, one for each of some cells. It adds the cost of a query.
func bestFilter(ctx context.Context, g *segment, workers int) (finder, float64, error) {
	costOf := func(f finder) float64 {
		s := try(ctx, f, g)
		return s.sifting.cost / float64(len(s.probes))
	}
	whole, err := newFilter(ctx, g, workers)
	if err != nil {
		return nil, 0, err
	}
	cost := costOf(whole)
	if ideal := filterCost(g.rows.Rows, g.rows.Cols) + typicalK*measureCost(g.rows.Cols); cost < 2*ideal || cellCount(g.rows.Rows) < 2 {
		return whole, cost, ctx.Err()
	}
	split, err := newCells(ctx, g, workers)
	if err != nil {
		return nil, 0, err
	}
	if splitCost := costOf(split); splitCost < cost {
		return split, splitCost, ctx.Err()
	}
	return whole, cost, ctx.Err()
}
