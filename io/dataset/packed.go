package dataset

// This file reads blocks of the formats whose rows are packed, and all of one size.

import (
	"context"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	cachedValues    = 64 << 10 // fit the second-level cache
	valuesPerWorker = 1 << 19  // repay waking a thread
)

// A rowReader fills dst with whole rows, unless there is an error, and counts the values.
type rowReader func(dst []float32) (int, error)

// readBlock is a blockSource's. It looks at each piece while that is in the cache.
func (read rowReader) readBlock(dst mat.Matrix) (rows int, finite bool, err error) {
	finite = true
	for piece := range slices.Chunk(dst.Data, max(1, cachedValues/dst.Cols)*dst.Cols) {
		var n int
		n, err = read(piece)
		if rows, finite = rows+n/dst.Cols, finite && asm.Finite(piece[:n]); err != nil {
			break
		}
	}
	return rows, finite, err
}

// readParts is readBlock on several threads. Each call of split hands over the next rows.
func readParts(dst mat.Matrix, workers int, split func(rows int) rowReader) (rows int, finite bool, err error) {
	type part struct {
		read   rowReader
		dst    []float32
		rows   int
		finite bool
	}
	parts := make([]part, workers)
	for i := range parts {
		lo, hi := par.Split(dst.Rows, workers, i)
		parts[i] = part{read: split(hi - lo), dst: dst.Data[lo*dst.Cols : hi*dst.Cols]}
	}
	err = par.Each(context.Background(), workers, workers, func(i, _ int) (err error) {
		p := &parts[i]
		p.rows, p.finite, err = p.read.readBlock(mat.Of(len(p.dst)/dst.Cols, dst.Cols, p.dst))
		return err
	})
	finite = true
	for _, p := range parts {
		if rows, finite = rows+p.rows, finite && p.finite; p.rows*dst.Cols < len(p.dst) {
			break // at the first fault
		}
	}
	return rows, finite, err
}
