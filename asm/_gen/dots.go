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
	unroll, longestRun, slots := 1, 1, 2
	if t.smallCores {
		unroll, longestRun, slots = 4, 2, dotSide // the last takes the register of keepTail, which is not needed
	}
	// step takes a run of adjacent vectors from each row.
	step := func(run int, load func(dst []vec, cursor reg)) {
		b := func(j int) []vec { return vecs(sum(j*run, width), run) }
		a := func(i int) []vec { return b(width + i%slots) }
		for j := range width {
			load(b(j), firstDotRow+reg(dotSide+j))
		}
		pipeline(dotSide, slots, func(i int) { load(a(i), firstDotRow+reg(i)) }, func(i int) {
			for n, v := range a(i) {
				for j := range width {
					m.compute(opMulAdd, sum(i, j), []vec{v, b(j)[n], sum(i, j)}, 0)
				}
			}
		})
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
		m.loadField(valuesLeft, "dotTile_length")
		for _, copies := range descending(unroll) {
			loop, rest, run := out.newLabel("step"), out.newLabel("rest"), min(copies, longestRun)
			m.jumpIfBelow(valuesLeft, copies*t.lanes, rest)
			m.alignLoop()
			out.label(loop)
			step(run, m.loadNext)
			for n := range reg(aheadRows) {
				m.prefetch(firstAhead+n, 0)
				m.addConst(firstAhead+n, copies*t.vectorBytes()*width/dotSide)
			}
			for range copies/run - 1 {
				step(run, m.loadNext)
			}
			m.addConst(valuesLeft, -copies*t.lanes)
			m.jumpIfAtLeast(valuesLeft, copies*t.lanes, loop)
			out.label(rest)
		}
		done := out.newLabel("done")
		m.jumpIfBelow(valuesLeft, 1, done)
		step(1, func(dst []vec, cursor reg) { m.loadTail(dst[0], cursor, 0) })
		out.label(done)
		for v := range vec(dotSide * width) {
			m.addAcross(sumCursor, v, sum(0, width))
			m.addConst(sumCursor, 4)
		}
	}
	m.end()
}
