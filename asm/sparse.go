package asm

import (
	"math"
	"unsafe"
)

// A Sparse is a left factor a, with a list for each tile of rows of the columns
// that are not all zero there. Its products skip the rest, which in images and
// after a ReLU are often the most. Given a finite b they have the values of
// Product's. The list repays its making after a few panels.
type Sparse struct {
	a           operand
	aStep       int
	rows, depth int
	steps       []uint16
}

// MaxSparseDepth is the most columns that a Sparse may have.
const MaxSparseDepth = 1 << 12

// SparseSpace returns the space that always suffices to list a rows×depth factor.
func SparseSpace(rows, depth int) int { return (rows/TileRows() + rows%TileRows()) * (depth + 1) }

// NewSparse lists as many of a's first rows as fit in space, which it keeps.
// They must not change while it is in use.
func NewSparse(space []uint16, a Block) Sparse {
	return Sparse{a.operand(a.Rows, a.Cols, reads), 4, 0, a.Cols, space}.list(a.Rows)
}

// NewSparseT is NewSparse for aᵀ.
func NewSparseT(space []uint16, a Block) Sparse {
	o := a.operand(a.Rows, a.Cols, reads)
	return Sparse{operand{o.data, 4}, o.stride, 0, a.Rows, space}.list(a.Cols)
}

// Rows returns the number of rows listed.
func (s *Sparse) Rows() int { return s.rows }

func (s Sparse) list(rows int) Sparse {
	if s.depth > MaxSparseDepth {
		panic("asm: sparse factor is too deep")
	}
	for free := s.steps; s.rows < rows && len(free) > s.depth; {
		height := tileHeight(rows - s.rows)
		count := listTile(free[1:], s.a.from(s.rows, 0), height, s.aStep, s.depth)
		free[0], free = uint16(count), free[1+count:]
		s.rows += height
	}
	return s
}

func tileHeight(rowsLeft int) int {
	if rowsLeft < TileRows() {
		return 1
	}
	return TileRows()
}

// listTile has no branch on the values, since none could be predicted.
func listTile(dst []uint16, a operand, height, aStep, depth int) (count int) {
	// Tiles are at most six rows high, and a lower one reads its last row again.
	last := height - 1
	a0, a1, a2, a3, a4, a5 := a.data, a.at(min(1, last)), a.at(min(2, last)), a.at(min(3, last)), a.at(min(4, last)), a.at(last)
	for k := range depth {
		bits := func(row unsafe.Pointer) uint32 { return *(*uint32)(unsafe.Add(row, k*aStep)) }
		magnitudes := (bits(a0) | bits(a1) | bits(a2) | bits(a3) | bits(a4) | bits(a5)) & math.MaxInt32
		dst[count] = uint16(k)
		count += int(-magnitudes >> 31)
	}
	return count
}

// Product is the package's Product with s as a.
func (s *Sparse) Product(c, init, b Block) { s.multiply(c, init, b, single) }

func (s *Sparse) multiply(c, init, b Block, factors packing) {
	if c.Rows != s.rows || b.Rows != s.depth {
		panic(wrongShape)
	}
	whole, vectors := newProduct(&c, &init, s.a, s.aStep, &b, factors)
	if vectors == 0 {
		return
	}
	part, used := whole, 0
	rowsPerCall := callRows(s.depth)
	for i := 0; ; i += rowsPerCall {
		part.rows, part.steps = min(rowsPerCall, s.rows-i), &s.steps[used]
		part.c, part.init, part.a = whole.c.from(i, 0), whole.init.from(i, 0), whole.a.from(i, 0)
		part.dispatch(vectors)
		if i+part.rows == s.rows {
			return
		}
		for range rowsPerCall / TileRows() {
			used += 1 + int(s.steps[used])
		}
	}
}

// MostlyZero guesses from a sample whether a is worth making Sparse.
func MostlyZero(a Block) bool {
	const samples = 64
	zeros := 0
	for n := range uint32(samples) {
		// The golden ratio scatters the sample over the columns.
		i, j := int(n)*a.Rows/samples, int(uint64(n*0x9e3779b9)*uint64(a.Cols)>>32)
		if a.Data[i*a.Stride+j] == 0 {
			zeros++
		}
	}
	return 3*zeros > samples
}
