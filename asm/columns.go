package asm

import "unsafe"

// Columns views some columns, of which there is at least one, as the rows of a block.
func Columns(c []Column) Block {
	return Block{Rows: len(c), Cols: BlockRows, Stride: BlockRows, Data: unsafe.Slice(&c[0][0], len(c)*BlockRows)}
}
