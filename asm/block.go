package asm

import (
	"math/bits"
	"unsafe"
)

// A Block is a row-major view of float32 values: element (i, j) is Data[i*Stride+j].
type Block struct {
	Rows, Cols int
	Stride     int
	Data       []float32
}

// Row views x as a block of one row.
func Row(x []float32) Block { return Block{Rows: 1, Cols: len(x), Stride: len(x), Data: x} }

// Repeat views x as a block whose rows are all x. A kernel that writes to it takes the rows in turn.
func Repeat(x []float32, rows int) Block { return Block{Rows: rows, Cols: len(x), Data: x} }

// An operand is checked memory, as assembly takes it.
type operand struct {
	data   unsafe.Pointer
	stride int // in bytes
}

type access bool

const (
	reads  access = false
	writes access = true
)

const (
	wrongShape  = "asm: operands differ in shape"
	outOfBounds = "asm: block reaches outside its data"
)

// operand checks that b has the given shape and lies inside its data.
func (b *Block) operand(rows, cols int, a access) operand {
	if b.Rows != rows || b.Cols != cols {
		panic(wrongShape)
	}
	overflow, lastRow := bits.Mul(uint(rows-1), uint(b.Stride))
	if rows|cols|b.Stride < 0 || rows > 0 && cols > 0 && (overflow != 0 || cols > len(b.Data) || lastRow > uint(len(b.Data)-cols)) {
		panic(outOfBounds)
	}
	o := operand{unsafe.Pointer(unsafe.SliceData(b.Data)), 4 * b.Stride}
	o.report(rows, cols, a)
	return o
}

func perColumn(x []float32, cols int, a access) operand { return vector(x, cols, 0, a) }

func perRow[T float32 | uint32](x []T, rows int, a access) operand { return vector(x, rows, 4, a) }

func vector[T float32 | uint32](x []T, length, stride int, a access) operand {
	if len(x) != length {
		panic(wrongShape)
	}
	o := operand{unsafe.Pointer(unsafe.SliceData(x)), stride}
	o.report(1, length, a)
	return o
}

func (o operand) at(i int) unsafe.Pointer { return unsafe.Add(o.data, i*o.stride) }

func (o operand) row(i, cols int) []float32 { return unsafe.Slice((*float32)(o.at(i)), cols) }

// from returns the part of o that starts at element (i, j).
func (o operand) from(i, j int) operand { return operand{unsafe.Add(o.at(i), 4*j), o.stride} }
