package asm

import "unsafe"

// BlockRows is the number of points or boxes that are measured at once.
const BlockRows = 32

// A Column holds one value for each point or box of a block.
type Column = [BlockRows]float32

type blockCall struct {
	flags        uint32 // first, where assembly expects it
	limit        float32
	squares      *Column
	block, query unsafe.Pointer
	cols         int
}

// measureBlock keeps its call in a local, since a store through a pointer would move squares to the heap.
func measureBlock(squares *Column, block []Column, sides int, query []float32, limit float32) uint32 {
	if len(query) == 0 || len(block) != sides*len(query) {
		panic(wrongShape)
	}
	var c blockCall
	c.limit, c.squares, c.cols = limit, squares, len(query)
	c.block, c.query = unsafe.Pointer(&block[0]), perColumn(query, len(query), reads).data
	if sides == 1 {
		c.points()
	} else {
		c.boxes()
	}
	return c.flags
}

// PointSquares sets squares[i] = Σⱼ (points[j][i] − query[j])², and sets bit i
// of the result if that is at most the limit.
func PointSquares(squares *Column, points []Column, query []float32, limit float32) (within uint32) {
	return measureBlock(squares, points, 1, query, limit)
}

// BoxSquares is PointSquares for the nearest point of each box. Box i runs from
// boxes[2j][i] to boxes[2j+1][i] in column j. No value may be NaN.
func BoxSquares(squares *Column, boxes []Column, query []float32, limit float32) (within uint32) {
	return measureBlock(squares, boxes, 2, query, limit)
}

func blockGo(c *blockCall, sides int) {
	block, squares := unsafe.Slice((*Column)(c.block), sides*c.cols), c.squares
	*squares = Column{}
	for j, q := range unsafe.Slice((*float32)(c.query), c.cols) {
		low, high := &block[sides*j], &block[sides*j+sides-1]
		for i, nearest := range low {
			if sides > 1 {
				nearest = atMost(atLeast(q, nearest), high[i])
			}
			squares[i] += (nearest - q) * (nearest - q)
		}
	}
	for i, square := range squares {
		if square <= c.limit {
			c.flags |= 1 << i
		}
	}
}
