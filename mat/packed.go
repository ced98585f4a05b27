package mat

import "github.com/pangolin-ml/pangolin/asm"

// A Packed is a right-hand operand, laid out as the product kernel reads it: in
// panels of a few dozen columns, one after another. Packing a matrix once
// spares every product with it a copy. The layout depends on the CPU.
type Packed struct {
	rows, cols int
	data       []float32
}

// NewPacked returns a packed matrix of zeros.
func NewPacked(rows, cols int) Packed {
	return Packed{rows, cols, New(rows, asm.Padded(cols)).Data}
}

// Pack returns a packed copy of b.
func Pack(b Matrix) Packed {
	p := NewPacked(b.Rows, b.Cols)
	for i := range p.Panels() {
		panel, first := p.Panel(i)
		Copy(panel, b.View(0, first, panel.Rows, panel.Cols))
	}
	return p
}

// PackT returns a packed copy of bᵀ.
func PackT(b Matrix) Packed {
	p := NewPacked(b.Cols, b.Rows)
	p.SetT(0, 0, b)
	return p
}

// Dims returns the matrix's shape.
func (p Packed) Dims() (rows, cols int) { return p.rows, p.cols }

// Panels returns the number of panels.
func (p Packed) Panels() int { return ceilDiv(p.cols, asm.PanelWidth()) }

// Panel views panel i, and returns the number of its first column.
func (p Packed) Panel(i int) (panel Matrix, first int) {
	first = i * asm.PanelWidth()
	cols := min(asm.PanelWidth(), p.cols-first)
	stride := asm.Padded(cols)
	return Matrix{Rows: p.rows, Cols: cols, Stride: stride, Data: p.data[first*p.rows:][:p.rows*stride]}, first
}

// SetT copies bᵀ into the block of p whose first element is (i, j).
func (p Packed) SetT(i, j int, b Matrix) {
	if j < 0 || j+b.Rows > p.cols {
		panic("mat: block reaches outside the packed matrix")
	}
	for done := 0; done < b.Rows; {
		panel, first := p.Panel((j + done) / asm.PanelWidth())
		n := min(b.Rows-done, first+panel.Cols-j-done)
		Transpose(panel.View(i, j+done-first, b.Cols, n), b.Slice(done, done+n))
		done += n
	}
}

// T returns a packed copy of the transpose.
func (p Packed) T() Packed {
	t := NewPacked(p.cols, p.rows)
	for i := range p.Panels() {
		panel, first := p.Panel(i)
		t.SetT(first, 0, panel)
	}
	return t
}

// Clone returns a copy with its own storage.
func (p Packed) Clone() Packed {
	c := NewPacked(p.rows, p.cols)
	copy(c.data, p.data)
	return c
}

// Unpack returns a plain copy.
func (p Packed) Unpack() Matrix {
	m := New(p.rows, p.cols)
	for i := range p.Panels() {
		panel, first := p.Panel(i)
		Copy(m.View(0, first, panel.Rows, panel.Cols), panel)
	}
	return m
}

// Affine sets dst = s(a·p + bias) on the calling goroutine. The bias, which may
// be nil, starts the sums, and s is applied to each panel while it is in cache.
// It skips a's zeros where that pays, so p must be finite.
func (p Packed) Affine(dst, a Matrix, bias []float32, s asm.Activation) {
	checkProduct(dst, a.Rows, a.Cols, p.rows, p.cols)
	if p.WorthSkipping(a) {
		p.affineSparse(dst, a, bias, s)
	} else {
		p.affine(dst, a, nil, bias, s)
	}
}

// AffineRow is Affine for one row, with the same values and less overhead. It needs a bias.
func (p *Packed) AffineRow(dst, a, bias []float32, s asm.Activation) {
	if p.cols >= leastSparseCols || len(a) != p.rows || len(dst) != p.cols {
		p.Affine(RowVector(dst), RowVector(a), bias, s)
		return
	}
	for first := 0; first < p.cols; first += asm.PanelWidth() {
		end := min(first+asm.PanelWidth(), p.cols)
		asm.RowProduct(dst[first:end], bias[first:end], a, p.data[first*p.rows:asm.Padded(end)*p.rows])
	}
	s.ApplyRow(dst)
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
	for lo := 0; lo < a.Rows; {
		sparse := asm.NewSparse(space[:], a.Slice(lo, a.Rows).Block())
		p.affine(dst.Slice(lo, lo+sparse.Rows()), Matrix{}, &sparse, bias, s)
		lo += sparse.Rows()
	}
}

// affine multiplies by sparse, or if that is nil by a.
func (p Packed) affine(dst, a Matrix, sparse *asm.Sparse, bias []float32, s asm.Activation) {
	for i := range p.Panels() {
		panel, first := p.Panel(i)
		c, start := dst.View(0, first, dst.Rows, panel.Cols), zeros[:panel.Cols]
		if bias != nil {
			start = bias[first : first+panel.Cols]
		}
		if sparse != nil {
			sparse.Product(c.Block(), asm.Repeat(start, c.Rows), padded(panel).Block())
		} else {
			multiplyPanel(c, asm.Repeat(start, c.Rows), a, panel)
		}
		if s != asm.Linear {
			s.Apply(c.Block(), c.Block())
		}
	}
}

// AddMul adds a·p to dst, on the calling goroutine.
func (p Packed) AddMul(dst, a Matrix) {
	checkProduct(dst, a.Rows, a.Cols, p.rows, p.cols)
	for i := range p.Panels() {
		panel, first := p.Panel(i)
		c := dst.View(0, first, dst.Rows, panel.Cols)
		multiplyPanel(c, c.Block(), a, panel)
	}
}

// multiplyPanel sets c = init + a·panel, in stretches of the panel that stay in cache.
func multiplyPanel(c Matrix, init asm.Block, a, panel Matrix) {
	b := padded(panel)
	if b.Rows <= maxDepth() || c.Rows <= asm.TileRows() {
		asm.Product(c.Block(), init, a.Block(), b.Block())
		return
	}
	step := evenStep(b.Rows, maxDepth())
	for k := 0; k < b.Rows; k += step {
		depth := min(step, b.Rows-k)
		asm.Product(c.Block(), init, a.View(0, k, a.Rows, depth).Block(), b.Slice(k, k+depth).Block())
		init = c.Block()
	}
}

// padded widens a panel to take in its padding.
func padded(panel Matrix) Matrix {
	panel.Cols = panel.Stride
	return panel
}
