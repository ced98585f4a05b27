package main

import "fmt"

// Integer registers of the dot tile. Its rows of A and then of B are read through firstDotRow onward.
const (
	valuesLeft reg = iota + 1
	sumCursor
	firstAhead
	firstDotRow = firstAhead + aheadRows
)

// The side of the tile, and the number of vectors that it starts to fetch, as in package asm.
const dotSide, aheadRows = 4, 2

// emitDots writes the sixteen dot products of four rows of A with four of B. With
// few registers it takes B's rows in two passes.
func emitDots(m isa) {
	out, t := m.listing(), m.traits()
	width := dotSide
	if t.vectors-t.tailVectors < dotSide*dotSide+dotSide+2 {
		width /= 2
	}
	sum := func(i, j int) vec { return vec(j*dotSide + i) }
	b := func(j int) vec { return sum(j, width) }
	a := func(i int) vec { return b(width + i%2) }
	step := func(load func(vec, reg, int)) {
		for j := range width {
			load(b(j), firstDotRow+reg(dotSide+j), 0)
		}
		for i := range dotSide {
			load(a(i), firstDotRow+reg(i), 0)
			for j := range width {
				m.compute(opMulAdd, sum(i, j), []vec{a(i), b(j), sum(i, j)}, 0)
			}
		}
	}

	m.begin("dots" + t.name)
	m.loadField(valuesLeft, "dotTile_length")
	m.andConst(valuesLeft, t.lanes-1)
	m.setTail(valuesLeft)
	m.move(sumCursor, args) // the sums come first
	for n := range reg(aheadRows) {
		m.loadField(firstAhead+n, field(fmt.Sprintf("dotTile_ahead+%d", 8*n)))
	}
	for first := 0; first < dotSide; first += width {
		for i := range dotSide {
			m.loadField(firstDotRow+reg(i), field(fmt.Sprintf("dotTile_a+%d", 8*i)))
		}
		for j := range width {
			m.loadField(firstDotRow+reg(dotSide+j), field(fmt.Sprintf("dotTile_b+%d", 8*(first+j))))
		}
		for v := range vec(dotSide * width) {
			m.zero(v)
		}
		loop, tail, done := out.newLabel("step"), out.newLabel("tail"), out.newLabel("done")
		m.loadField(valuesLeft, "dotTile_length")
		m.jumpIfBelow(valuesLeft, t.lanes, tail)
		m.alignLoop()
		out.label(loop)
		step(m.load)
		for n := range reg(aheadRows) {
			m.prefetch(firstAhead+n, 0)
			m.addConst(firstAhead+n, t.vectorBytes()*width/dotSide)
		}
		for r := range reg(dotSide + width) {
			m.addConst(firstDotRow+r, t.vectorBytes())
		}
		m.addConst(valuesLeft, -t.lanes)
		m.jumpIfAtLeast(valuesLeft, t.lanes, loop)
		out.label(tail)
		m.jumpIfBelow(valuesLeft, 1, done)
		step(m.loadTail)
		out.label(done)
		for v := range vec(dotSide * width) {
			m.addAcross(sumCursor, v, b(0))
			m.addConst(sumCursor, 4)
		}
	}
	m.end()
}
