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

	var basis mat.Matrix
	var err error
	if narrowPays {
		basis, err = chooseBasis(ctx, frame.sample(g, typical), rows, workers)
	}
	f, wideCodes := &filter{rows: rows, gain: frame.unit}, asm.NewCodes
	if err == nil && basis.Rows > 0 {
		f.gain, wideCodes = f.gain*stretchOf(basis), asm.NewRowCodes
		if f.guide, f.members, err = newGuide(ctx, g, frame, basis, workers); err == nil {
			f.narrow, err = newSieve(ctx, g, f.members, newProjection(frame, basis), asm.NewCodes, workers)
		}
	}
	if err == nil {
		f.wide, err = newSieve(ctx, g, f.members, newProjection(frame, mat.Matrix{}), wideCodes, workers)
	}
	f.offset = f.gain * g.metric.narrowingError()
	return f, err
}
