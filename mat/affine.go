package mat

import "github.com/pangolin-ml/pangolin/asm"

// Affine sets dst = s(a·p + bias) on the calling goroutine. The bias, which may
// be nil, starts the sums, and s is applied to each panel while it is in cache.
// It skips a's zeros where that pays, so p must be finite.
func (p Packed) Affine(dst, a Matrix, bias []float32, s asm.Activation) {
	checkProduct(dst, a.Rows, a.Cols, p.rows, p.cols)
	if p.WorthSkipping(a) {
		p.affineSparse(dst, a, bias, s)
		return
	}
	p.multiply(&dst, &factor{a, false}, bias, s, false)
}

// AffineRow is Affine for one row, with the same values and less overhead. It needs a bias.
func (p *Packed) AffineRow(dst, a, bias []float32, s asm.Activation) {
	if len(a) != p.rows || len(dst) != p.cols {
		checkProduct(RowVector(dst), 1, len(a), p.rows, p.cols)
	}
	if p.cols >= leastSparseCols && p.WorthSkipping(RowVector(a)) {
		p.affineSparse(RowVector(dst), RowVector(a), bias, s)
		return
	}
	for first := 0; first < p.cols; first += asm.PanelWidth() {
		end := min(first+asm.PanelWidth(), p.cols)
		asm.RowProduct(dst[first:end], bias[first:end], a, p.data[first*p.rows:asm.Padded(end)*p.rows])
	}
	s.ApplyRow(dst)
}

// AddMul adds a·p to dst, on the calling goroutine.
func (p Packed) AddMul(dst, a Matrix) {
	checkProduct(dst, a.Rows, a.Cols, p.rows, p.cols)
	p.multiply(&dst, &factor{a, false}, nil, asm.Linear, true)
}

// multiply is Affine without skipping. If it adds, the sums start from dst.
func (p *Packed) multiply(dst *Matrix, a *factor, bias []float32, s asm.Activation, adds bool) {
	width, step := blocks().panels*asm.PanelWidth(), blocks().step(p.rows)
	for first := 0; first < p.cols; first += width {
		c := dst.View(0, first, dst.Rows, min(width, p.cols-first))
		// Even a product of no depth must set c.
		for k := 0; k == 0 || k < p.rows; k += step {
			var (
				b     stretch
				start []float32
			)
			if k == 0 && !adds {
				start = biasFrom(bias, first)
			}
			p.read(&b, k, first, min(step, p.rows-k), c.Cols)
			b.multiply(&c, start, a, k)
		}
		if s != asm.Linear {
			s.Apply(c.Block(), c.Block())
		}
	}
}

// leastSparseCols is the width of a product that repays listing its left factor's zeros.
const leastSparseCols = 192

// WorthSkipping reports whether a has zeros enough to list them, for a product as wide as p.
func (p Packed) WorthSkipping(a Matrix) bool {
	return p.cols >= leastSparseCols && a.Rows > 0 && a.Cols > 0 && a.Cols <= asm.MaxSparseDepth && asm.MostlyZero(a.Block())
}

// affineSparse is a function of its own, so that only sparse products clear its space.
//
//go:noinline
func (p Packed) affineSparse(dst, a Matrix, bias []float32, s asm.Activation) {
	var space [2 * asm.MaxSparseDepth]uint16
	mostRows := max(1, blocks().sparseValues/a.Cols/asm.TileRows()) * asm.TileRows()
	for lo := 0; lo < a.Rows; {
		sparse := asm.NewSparse(space[:], a.View(lo, 0, min(mostRows, a.Rows-lo), a.Cols).Block())
		for i := range p.Panels() {
			panel, first := p.Panel(i)
			c := dst.View(lo, first, sparse.Rows(), panel.Cols)
			panel.Cols = panel.Stride // takes in the padding
			sparse.Product(c.Block(), asm.Repeat(biasFrom(bias, first)[:c.Cols], c.Rows), panel.Block())
			if s != asm.Linear {
				s.Apply(c.Block(), c.Block())
			}
		}
		lo += sparse.Rows()
	}
}

// biasFrom returns what starts the sums, from a column on.
func biasFrom(bias []float32, first int) []float32 {
	if bias == nil {
		return zeros[:]
	}
	return bias[first:]
}
