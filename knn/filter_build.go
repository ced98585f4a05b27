package knn

import (
	"context"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

func newFilter(ctx context.Context, g *segment, workers int) (*filter, error) {
	const sampleValues = 1 << 22
	rows, cols := g.rows.Rows, g.rows.Cols
	narrowPays := widthAllowed(rows, cols) > 0 && float64(rows)*siftCost(cols, typicalGroup) > 4*typicalK*measureCost(cols)
	count := 256
	if narrowPays {
		count = max(count, min(rows/4, 4096, sampleValues/cols))
	}
	typical, frame := typicalRows(g, count)

	f, wideCodes := &filter{rows: rows, gain: frame.unit}, asm.NewCodes
	if narrowPays {
		basis, err := chooseBasis(ctx, frame.sample(g, typical), rows, workers)
		if err == nil && basis.Rows > 0 {
			f.gain, wideCodes = f.gain*stretchOf(basis), asm.NewRowCodes
			f.narrow = &sieve{newProjection(frame, basis), asm.NewCodes(rows, basis.Rows)}
			f.guide, f.members, err = newGuide(ctx, g, frame, basis, workers)
		}
		if err != nil {
			return nil, err
		}
	}
	f.wide, f.offset = &sieve{newProjection(frame, mat.Matrix{}), wideCodes(rows, cols)}, f.gain*g.metric.narrowingError()
	return f, frame.eachBlock(ctx, g, f.members, workers, func(lo int, e *encoder) {
		if f.wide.fill(lo, e); f.narrow != nil {
			f.narrow.fill(lo, e)
		}
	})
}
