package main

import "slices"

// Integer registers of the Gaussians' kernel. A group's direction i is read through firstDirection+i.
const (
	blockCursor reg = iota + 1
	blocksLeft
	termCursor
	queryCursor
	gapCursor
	gapsLeft
	directionsLeft
	ceilingCursor
	firstDirection
)

const columnBytes = 4 * blockRows

// The rest's squares go to restChains sums, which join the total after restRun each, as in package asm.
const restChains, restRun = 4, 32

// A strip is as many of a block's lanes as one pass takes. Package asm knows its width.
type strip struct {
	m                  isa
	terms, gaps, temps []vec
}

// stripVectors leaves registers for the coordinates along four directions.
func stripVectors(t traits) int { return min(blockRows/t.lanes, t.vectors/8) }

// emitGaussians writes Gaussians.Terms, for one strip of each block. The gaps
// z = q − mean wait in memory, while groups of directions take their parts out.
// So do the sums for Doubt.
func emitGaussians(m isa) {
	out, n := m.listing(), stripVectors(m.traits())
	s := strip{m, vecs(0, n), vecs(vec(n), n), vecs(vec(2*n), 2*n)}
	m.begin("gaussians" + m.traits().name)
	m.loadField(blockCursor, "gaussiansCall_blocks")
	m.loadField(blocksLeft, "gaussiansCall_count")
	m.loadField(termCursor, "gaussiansCall_terms")
	m.loadField(ceilingCursor, "gaussiansCall_ceilings")
	block := out.newLabel("block")
	out.label(block)
	m.loadAll(s.terms, blockCursor)
	m.addConst(blockCursor, columnBytes)
	s.zero(s.gaps)
	s.spill(s.gaps, slopeSum)
	s.spill(s.gaps, sizeSum)
	m.loadField(queryCursor, "gaussiansCall_query")
	m.loadField(directionsLeft, "gaussiansCall_dim")
	shaped, summed := out.newLabel("shaped"), out.newLabel("summed")
	m.jumpIfAtLeast(directionsLeft, 1, shaped)
	s.sumSquares(s.nextGaps)
	m.jump(summed)
	out.label(shaped)
	s.eachGap("gap", func() {
		s.nextGaps()
		storeAll(m, s.gaps, gapCursor)
	})
	for height := 4; height > 0; height /= 2 {
		group, done := out.newLabel("group"), out.newLabel("done")
		out.label(group)
		m.jumpIfBelow(directionsLeft, height, done)
		s.takeOut(height)
		m.addConst(directionsLeft, -height)
		m.jump(group)
		out.label(done)
	}
	m.loadField(gapCursor, "gaussiansCall_gaps")
	s.sumSquares(func() { m.loadAll(s.gaps, gapCursor); m.addConst(gapCursor, columnBytes) })
	out.label(summed)
	m.loadAll(s.pair(0), blockCursor)
	s.mulAdd(s.terms, s.pair(0), s.sums(0))
	m.addConst(blockCursor, columnBytes)
	storeAll(m, s.terms, termCursor)
	m.addConst(termCursor, columnBytes)
	next := out.newLabel("next")
	m.loadField(gapsLeft, "gaussiansCall_withCeilings")
	m.jumpIfBelow(gapsLeft, 1, next)
	s.storeCeilings()
	out.label(next)
	m.countDown(blocksLeft, block)
	m.end()
}

// apply computes dst = a op b, vector by vector. B may be a single one.
func (s strip) apply(op opcode, dst, a, b []vec) {
	for j, v := range dst {
		s.m.compute(op, v, []vec{a[j], b[j%len(b)]}, 0)
	}
}

// The offsets of the sums for Doubt. Reaching them uses up the gaps' cursor.
const slopeSum, sizeSum = 0, columnBytes

func (s strip) spill(src []vec, offset int) {
	s.m.loadField(gapCursor, "gaussiansCall_sums")
	for j, v := range src {
		s.m.store(v, gapCursor, offset+j*s.m.traits().vectorBytes())
	}
}

func (s strip) recall(dst []vec, offset int) {
	s.m.loadField(gapCursor, "gaussiansCall_sums")
	for j, v := range dst {
		s.m.load(v, gapCursor, offset+j*s.m.traits().vectorBytes())
	}
}

func (s strip) zero(dst []vec) {
	for _, v := range dst {
		s.m.zero(v)
	}
}

func (s strip) mulAdd(sums, a, b []vec) {
	for j, sum := range sums {
		s.m.compute(opMulAdd, sum, []vec{a[j], b[j], sum}, 0)
	}
}

// pair returns one of two sets of temporaries.
func (s strip) pair(i int) []vec { return s.temps[i%2*len(s.terms):][:len(s.terms)] }

// sums returns the ith of four sets of registers that no other method names.
func (s strip) sums(i int) []vec { return vecs(vec((4+i)*len(s.terms)), len(s.terms)) }

// eachGap writes a loop over the columns.
func (s strip) eachGap(label string, body func()) {
	m, loop := s.m, s.m.listing().newLabel(label)
	m.loadField(gapCursor, "gaussiansCall_gaps")
	m.loadField(gapsLeft, "gaussiansCall_cols")
	m.listing().label(loop)
	body()
	m.addConst(gapCursor, columnBytes)
	m.countDown(gapsLeft, loop)
}

// nextGaps sets the gaps to the next column of z.
func (s strip) nextGaps() {
	m := s.m
	m.broadcast(s.temps[0], queryCursor)
	m.loadAll(s.gaps, blockCursor)
	for _, gap := range s.gaps {
		m.compute(opSub, gap, []vec{s.temps[0], gap}, 0)
	}
	m.addConst(queryCursor, 4)
	m.addConst(blockCursor, columnBytes)
}

// takeOut finds the coordinates along some directions, adds their weighted squares, and subtracts them from the gaps.
func (s strip) takeOut(height int) {
	m := s.m
	pass := func(label string, step func(along, direction []vec), finish func()) {
		for i := range reg(height) {
			if i == 0 {
				m.move(firstDirection, blockCursor)
			} else {
				m.move(firstDirection+i, firstDirection+i-1)
				m.addField(firstDirection+i, "gaussiansCall_directionBytes")
			}
		}
		s.eachGap(label, func() {
			m.loadAll(s.gaps, gapCursor)
			pipeline(height, 2, func(i int) {
				m.loadAll(s.pair(i), firstDirection+reg(i))
				m.addConst(firstDirection+reg(i), columnBytes)
			}, func(i int) { step(s.sums(i), s.pair(i)) })
			finish()
		})
	}
	for i := range height {
		s.zero(s.sums(i))
	}
	pass("along", func(along, direction []vec) { s.mulAdd(along, direction, s.gaps) }, func() {})
	s.recall(s.gaps, slopeSum)
	for i := range height {
		weighted := s.pair(i)
		m.loadAll(weighted, firstDirection+reg(i))
		s.apply(opMul, weighted, weighted, s.sums(i))
		s.mulAdd(s.terms, weighted, s.sums(i))
		s.mulAdd(s.gaps, weighted, weighted)
	}
	s.spill(s.gaps, slopeSum)
	s.recall(s.gaps, sizeSum)
	s.zero(s.pair(0))
	for i := range height {
		s.mulAdd(s.gaps, s.sums(i), s.sums(i))
		s.apply(opSub, s.sums(i), s.pair(0), s.sums(i))
	}
	s.spill(s.gaps, sizeSum)
	pass("subtract", func(along, direction []vec) { s.mulAdd(s.gaps, direction, along) }, func() { storeAll(m, s.gaps, gapCursor) })
	m.move(blockCursor, firstDirection+reg(height-1))
	m.addConst(blockCursor, columnBytes)
}

// sumSquares sets the first sums to the squares of the gaps that next brings, for all columns.
func (s strip) sumSquares(next func()) {
	const runLeft = directionsLeft
	m, out, squares := s.m, s.m.listing(), s.sums(0)
	chains := [restChains][]vec{s.sums(1), s.sums(2), s.sums(3), s.pair(1)}
	run, loop, join, single, done := out.newLabel("run"), out.newLabel("rest"), out.newLabel("join"), out.newLabel("single"), out.newLabel("done")
	s.zero(squares)
	m.loadField(gapsLeft, "gaussiansCall_cols")
	out.label(run)
	m.jumpIfBelow(gapsLeft, restChains, single)
	s.zero(slices.Concat(chains[:]...))
	m.set(runLeft, restRun)
	out.label(loop)
	for _, chain := range chains {
		next()
		s.mulAdd(chain, s.gaps, s.gaps)
	}
	m.addConst(gapsLeft, -restChains)
	m.jumpIfBelow(gapsLeft, restChains, join)
	m.countDown(runLeft, loop)
	out.label(join)
	s.apply(opAdd, chains[0], chains[0], chains[1])
	s.apply(opAdd, chains[2], chains[2], chains[3])
	s.apply(opAdd, chains[0], chains[0], chains[2])
	s.apply(opAdd, squares, squares, chains[0])
	m.jump(run)
	out.label(single)
	m.jumpIfBelow(gapsLeft, 1, done)
	next()
	s.mulAdd(squares, s.gaps, s.gaps)
	m.addConst(gapsLeft, -1)
	m.jump(single)
	out.label(done)
}

// storeCeilings adds Doubt to the terms, given the squares of the rest in the first sums and their weight in the first pair.
func (s strip) storeCeilings() {
	m, weight, factor := s.m, s.pair(0), s.pair(1)[:1]
	squares, slope, size := s.sums(0), s.sums(1), s.sums(2)
	s.recall(slope, slopeSum)
	s.recall(size, sizeSum)
	s.apply(opAdd, size, size, squares)
	s.apply(opMul, squares, squares, weight)
	s.mulAdd(slope, squares, weight)
	m.broadcastField(factor[0], "gaussiansCall_ofSize")
	s.apply(opMul, squares, size, factor)
	s.apply(opMul, slope, slope, squares)
	s.apply(opMul, size, size, weight)
	for _, v := range slope {
		m.compute(opSqrt, v, []vec{v}, 0)
	}
	m.broadcastField(factor[0], "gaussiansCall_ofSlope")
	s.mulAdd(s.terms, slope, slices.Repeat(factor, len(slope)))
	m.broadcastField(factor[0], "gaussiansCall_ofWeight")
	s.mulAdd(s.terms, size, slices.Repeat(factor, len(size)))
	storeAll(m, s.terms, ceilingCursor)
	m.addConst(ceilingCursor, columnBytes)
}
