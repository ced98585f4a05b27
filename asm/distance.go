package asm

import "unsafe"

// distanceLanes is the number of partial sums in SquaredDistance, on every tier.
const distanceLanes = 16

// distanceStretch bounds the values of one call. It sets the order of the sums, so it too is the same on every tier.
const distanceStretch = 1 << 15

// A distanceCall asks for the sums of some groups of distanceLanes values, at
// least one. Sum i is that of lane i and lane i+8.
type distanceCall struct {
	sums       [distanceLanes / 2]float64 // first, where assembly expects it
	x, y, next unsafe.Pointer
	a, b       float64
	groups     int
	scaled     int // 0 promises that a and b are 1
}

// SquaredDistance returns Σⱼ (a·x[j] − b·y[j])² in float64, with the same bits
// on every tier. It also starts to fetch next, unless that is shorter than x.
func SquaredDistance(x []float32, a float64, y []float32, b float64, next []float32) float64 {
	if len(x) != len(y) {
		panic(wrongShape)
	}
	sum := 0.0
	for len(x) >= distanceLanes {
		if len(next) < len(x) {
			next = x
		}
		n := min(len(x), distanceStretch) &^ (distanceLanes - 1)
		var c distanceCall
		c.x, c.y, c.next = perColumn(x[:n], n, reads).data, perColumn(y[:n], n, reads).data, unsafe.Pointer(&next[0])
		c.a, c.b, c.groups = a, b, n/distanceLanes
		if a != 1 || b != 1 {
			c.scaled = 1
		}
		c.dispatch()
		s := &c.sums
		sum += ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]))
		x, y, next = x[n:], y[n:], next[n:]
	}
	for j, v := range x {
		sum += squaredGap(v, a, y[j], b)
	}
	return sum
}

// squaredGap rounds every product, which stops the compiler from fusing it with a sum.
func squaredGap(x float32, a float64, y float32, b float64) float64 {
	gap := float64(a*float64(x)) - float64(b*float64(y))
	return float64(gap * gap)
}

func distanceGo(c *distanceCall) {
	var sums [distanceLanes]float64
	x, y := unsafe.Slice((*[distanceLanes]float32)(c.x), c.groups), unsafe.Slice((*[distanceLanes]float32)(c.y), c.groups)
	for g := range x {
		for i := range sums {
			sums[i] += squaredGap(x[g][i], c.a, y[g][i], c.b)
		}
	}
	for i := range c.sums {
		c.sums[i] = sums[i] + sums[i+len(c.sums)]
	}
}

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
