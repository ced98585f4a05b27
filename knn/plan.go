package knn

import (
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Strategies are compared on a search for typicalK rows, among typicalGroup
// queries. The costs below are rough nanoseconds, of which only the ratios matter.
const typicalK, typicalGroup = 10, 16

// waitCost is that of a row that passes a sieve and is dropped later.
const waitCost = 10

// measureCost is that of fetching a row and measuring it.
func measureCost(cols int) float64 { return 40 + 0.25*float64(cols) }

// scanCost is that of measuring a row that is in cache.
func scanCost(cols int) float64 { return 8 + 0.06*float64(cols) }

// siftCost is that of a row's code, for one of a group of queries.
func siftCost(width, queries int) float64 {
	perByte := [...]float64{asm.Go: 0.1, asm.AVX2: 0.01, asm.AVX512: 0.0035, asm.NEON: 0.01}[asm.Active()]
	return float64(width+sieveBytes) * (perByte + 0.02/float64(queries))
}

func projectCost(cols, width int) float64 { return 0.02 * float64(cols) * float64(width) }

// blockCost is that of a node or leaf of the tree.
func blockCost(cols int) float64 { return 30 + 2*float64(cols) }

// filterCost is that of a search with the wide sieve alone.
func filterCost(rows, cols int) float64 {
	return 1500 + 2*float64(cols) + float64(rows)*siftCost(cols, typicalGroup) + 4*typicalK*scanCost(cols)
}

const (
	// A tree keeps a second copy of the rows, which is too much memory from treeCols columns up.
	treeCols = 64
	// A tree is first tried on at most treeSample rows.
	treeSample = 1 << 15
)

func chooseFinder(ctx context.Context, g *segment, config Config) (finder, error) {
	rows, cols, strategy := g.rows.Rows, g.rows.Cols, config.Strategy
	if strategy == Auto {
		least := float64(rows) * scanCost(cols)
		if strategy = Scan; filterCost(rows, cols) < least {
			strategy, least = Filter, filterCost(rows, cols)
		}
		if cols < treeCols && rows > typicalK {
			t, err := newTree(ctx, g, spread(rows, treeSample), config.Workers)
			if err != nil {
				return nil, err
			}
			if t.expectedCost(g) < least {
				if strategy = Tree; len(t.order) == rows {
					return t, nil
				}
			}
		}
	}
	switch {
	case strategy == Tree:
		return newTree(ctx, g, spread(rows, rows), config.Workers)
	case strategy == Filter && cols <= asm.MaxCodeWidth:
		return newFilter(ctx, g, config.Workers)
	}
	return plainScan{}, ctx.Err()
}

// expectedCost tries queries on a tree of some of g's rows. It takes the blocks
// visited to be a power of those there are, and so carries the count over to all rows.
func (t *tree) expectedCost(g *segment) float64 {
	const trials = 32
	var s searcher
	queries := spread(g.rows.Rows, trials)
	s.reset(len(queries), nil)
	for i, row := range queries {
		s.aim(i, g.metric, g.rows.Row(row), g.ids.at(row), nearest(typicalK))
	}
	t.find(&s, &part{segment: g}, s.probes)
	blocks := float64(s.descent.blocks) / float64(len(queries))
	if len(t.order) < g.rows.Rows {
		blocks = math.Pow(blocks, math.Log(float64(g.rows.Rows)/fanOut)/math.Log(float64(len(t.order))/fanOut))
	}
	return blocks*blockCost(t.cols) + float64(s.descent.measured)/float64(len(queries))*scanCost(t.cols)
}

func newFilter(ctx context.Context, g *segment, workers int) (*filter, error) {
	const sampleValues = 1 << 22
	rows, cols := g.rows.Rows, g.rows.Cols
	narrowPays := widthAllowed(rows, cols) > 0 && float64(rows)*siftCost(cols, typicalGroup) > 4*typicalK*measureCost(cols)
	count := 256
	if narrowPays {
		count = max(count, min(rows/4, 4096, sampleValues/cols))
	}
	typical, frame := typicalRows(g, count)

	f := &filter{gain: frame.unit}
	var err error
	if f.wide, err = newSieve(ctx, g, frame, mat.Matrix{}, workers); err == nil && narrowPays {
		var basis mat.Matrix
		if basis, err = chooseBasis(ctx, frame.sample(g, typical), rows, workers); basis.Rows > 0 {
			f.gain *= stretchOf(basis)
			f.narrow, err = newSieve(ctx, g, frame, basis, workers)
		}
	}
	f.offset = f.gain * g.metric.narrowingError()
	return f, err
}
