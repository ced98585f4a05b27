package mat

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
)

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
	p.set(b)
	return p
}

func (p Packed) set(b Matrix) {
	for i := range p.Panels() {
		panel, first := p.Panel(i)
		Copy(panel, b.View(0, first, panel.Rows, panel.Cols))
	}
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
func (p Packed) Panels() int { return ints.CeilDiv(p.cols, asm.PanelWidth()) }

// Panel views panel i, and returns the number of its first column.
func (p Packed) Panel(i int) (panel Matrix, first int) {
	first = i * asm.PanelWidth()
	cols := min(asm.PanelWidth(), p.cols-first)
	stride := asm.Padded(cols)
	return Matrix{Rows: p.rows, Cols: cols, Stride: stride, Data: p.data[first*p.rows:][:p.rows*stride]}, first
}

// Columns views some whole panels, given their first column and their number of columns.
func (p Packed) Columns(first, cols int) Packed {
	if width := asm.PanelWidth(); first%width != 0 || cols%width != 0 && first+cols != p.cols || first+cols > p.cols {
		panic("mat: columns are not whole panels")
	}
	return Packed{p.rows, cols, p.data[first*p.rows:][:asm.Padded(cols)*p.rows]}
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
	Copy(RowVector(c.data), RowVector(p.data))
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

// read makes a stretch of a block of p that starts a panel.
func (p *Packed) read(s *stretch, k, first, depth, cols int) {
	for end := first + cols; first < end; first += asm.PanelWidth() {
		stride := asm.Padded(min(asm.PanelWidth(), end-first))
		s.add(depth, stride, stride, p.data[first*p.rows+k*stride:])
	}
}
