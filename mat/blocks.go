package mat

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
)

// A blocking cuts a product a·b to fit the caches. A stretch of b stays in the
// second level while a streams past it, a few rows at a time. No cut changes a bit.
type blocking struct {
	depth, panels int // of a stretch
	rows          int // of a, which meet each of its panels in turn
	// sparseValues bounds the part of a sparse a that meets all of b.
	sparseValues int
}

const mostPanels = 4

var (
	largeCaches = blocking{depth: 1024, panels: 1, rows: math.MaxInt32, sparseValues: math.MaxInt32}
	// A small board has 32 KB for each core, and then 256–512 KB for four. A panel takes
	// 16 KB of the first, and a stretch with its rows of a, or a sparse a, 96 KB of the second.
	smallCaches = blocking{depth: 256, panels: mostPanels, rows: 24, sparseValues: 24 << 10}
)

func blocks() *blocking {
	if tier := asm.Active(); tier == asm.AVX2 || tier == asm.AVX512 {
		return &largeCaches
	}
	return &smallCaches
}

// step cuts a depth into nearly equal stretches, which start on cache lines.
func (b *blocking) step(depth int) int {
	if depth <= b.depth {
		return b.depth
	}
	return ints.CeilDiv(depth, 16*ints.CeilDiv(depth, b.depth)) * 16
}

// zeros starts the sums of a product without a bias. No stretch is wider.
var zeros [64]float32

// A stretch holds the same rows of adjacent panels, with their padding.
type stretch struct {
	panels [mostPanels]asm.Block
	count  int
}

// add appends the panel whose data starts at data.
func (s *stretch) add(rows, cols, stride int, data []float32) {
	panel := &s.panels[s.count]
	panel.Rows, panel.Cols, panel.Stride, panel.Data = rows, cols, stride, data
	s.count++
}

// multiply sets c = start + a·s, with start in each row and a's columns from k on. If start
// is nil it adds to c. It leaves bounds to package asm, since views would slow small products.
func (s *stretch) multiply(c *Matrix, start []float32, a *factor, k int) {
	width, depth := asm.PanelWidth(), s.panels[0].Rows
	for lo, rows := 0, 0; lo < c.Rows; lo += rows {
		rows = min(blocks().rows, c.Rows-lo)
		for i := range s.count {
			part := asm.Block{Rows: rows, Cols: min(width, c.Cols-i*width), Stride: c.Stride, Data: c.Data[lo*c.Stride+i*width:]}
			init := part
			if start != nil {
				init = asm.Repeat(start[i*width:][:part.Cols], rows)
			}
			switch {
			case depth == 0:
				asm.Copy(part, init)
			case a.transposed:
				asm.ProductT(part, init, asm.Block{Rows: depth, Cols: rows, Stride: a.Stride, Data: a.Data[k*a.Stride+lo:]}, s.panels[i])
			default:
				asm.Product(part, init, asm.Block{Rows: rows, Cols: depth, Stride: a.Stride, Data: a.Data[lo*a.Stride+k:]}, s.panels[i])
			}
		}
	}
}
