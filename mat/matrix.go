package mat

import (
	"fmt"
	"unsafe"

	"github.com/pangolin-ml/pangolin/asm"
)

// A Matrix is a row-major view of float32 values: element (i, j) is
// Data[i*Stride+j]. Copying a Matrix shares its values.
type Matrix struct {
	Rows, Cols int
	Stride     int
	Data       []float32
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix {
	if rows < 0 || cols < 0 {
		panic(fmt.Sprintf("mat: negative shape %d×%d", rows, cols))
	}
	return Of(rows, cols, aligned(rows*cols))
}

// aligned returns zeros that start on a cache line, so that no vector load spans two.
func aligned(n int) []float32 {
	const line = 64 / 4
	data := make([]float32, n+line-1)
	skip := int(-uintptr(unsafe.Pointer(&data[0])) / 4 % line)
	return data[skip : skip+n : skip+n]
}

// Of views data, which must hold rows×cols values, as a matrix.
func Of(rows, cols int, data []float32) Matrix {
	if rows < 0 || cols < 0 || len(data) != rows*cols {
		panic(fmt.Sprintf("mat: %d values do not make a %d×%d matrix", len(data), rows, cols))
	}
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data}
}

// RowVector views x as a matrix of one row.
func RowVector(x []float32) Matrix {
	return Matrix{Rows: 1, Cols: len(x), Stride: len(x), Data: x}
}

// Block returns m as package asm takes it.
func (m Matrix) Block() asm.Block { return asm.Block(m) }

// At returns element (i, j).
func (m Matrix) At(i, j int) float32 { return m.Row(i)[j] }

// Set stores v as element (i, j).
func (m Matrix) Set(i, j int, v float32) { m.Row(i)[j] = v }

// Row views row i.
func (m Matrix) Row(i int) []float32 {
	if uint(i) >= uint(m.Rows) {
		panic("mat: row out of range")
	}
	start := i * m.Stride
	return m.Data[start : start+m.Cols : start+m.Cols]
}

// Slice views the rows from lo up to, but not including, hi.
func (m Matrix) Slice(lo, hi int) Matrix { return m.View(lo, 0, hi-lo, m.Cols) }

// View views the rows×cols block whose first element is (i, j).
func (m Matrix) View(i, j, rows, cols int) Matrix {
	if i|j|rows|cols < 0 || rows > m.Rows-i || cols > m.Cols-j {
		panic("mat: view out of range")
	}
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols}
	}
	start := i*m.Stride + j
	end := start + (rows-1)*m.Stride + cols
	return Matrix{Rows: rows, Cols: cols, Stride: m.Stride, Data: m.Data[start:end:end]}
}

// Clone returns a copy with its own storage and no gaps between rows.
func (m Matrix) Clone() Matrix {
	c := New(m.Rows, m.Cols)
	Copy(c, m)
	return c
}

// Resize makes m a rows×cols matrix with no gaps between rows. It allocates
// only if m's storage is too small or has gaps, which belong to another matrix, and
// leaves the values unspecified.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols || m.Stride > m.Cols {
		*m = New(rows, cols)
		return
	}
	*m = Of(rows, cols, m.Data[:rows*cols])
}

// Zero sets every element to 0.
func (m Matrix) Zero() {
	for i := range m.Rows {
		clearRow(m.Row(i))
	}
}

// Gather copies the given rows of src to those of dst.
func Gather[Index int | int32](dst, src Matrix, rows []Index) {
	if dst.Rows != len(rows) || dst.Cols != src.Cols {
		panic(fmt.Sprintf("mat: cannot gather %d×%d into %d×%d", len(rows), src.Cols, dst.Rows, dst.Cols))
	}
	for i, row := range rows {
		copyRow(dst.Row(i), src.Row(int(row)))
	}
}

// The garbage collector cannot interrupt copy or clear, and so hardly ever a
// loop of them. It can stop a goroutine on its way into these two.

//go:noinline
func copyRow(dst, src []float32) { copy(dst, src) }

//go:noinline
func clearRow(x []float32) { clear(x) }

// Copy copies src to dst, which must have the same shape.
func Copy(dst, src Matrix) {
	if dst.Rows != src.Rows || dst.Cols != src.Cols {
		panic(fmt.Sprintf("mat: cannot copy %d×%d to %d×%d", src.Rows, src.Cols, dst.Rows, dst.Cols))
	}
	asm.Copy(dst.Block(), src.Block())
}

// Transpose sets dst = srcᵀ.
func Transpose(dst, src Matrix) { asm.Transpose(dst.Block(), src.Block()) }
