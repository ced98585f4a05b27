package main

// Integer registers of the Gaussians' kernel. A group's direction i is read through firstDirection+i.
const (
	blockCursor reg = iota + 1
	blocksLeft
	termCursor
	queryCursor
	gapCursor
	gapsLeft
	directionsLeft
	firstDirection
)

const columnBytes = 4 * blockRows

// A strip is as many of a block's lanes as one pass takes. Package asm knows its width.
type strip struct {
	m                  isa
	terms, gaps, temps []vec
}

// stripVectors leaves registers for the coordinates along four directions.
func stripVectors(t traits) int { return min(blockRows/t.lanes, t.vectors/8) }

// emitGaussians writes Gaussians.Terms, for one strip of each block. The gaps
// z = q − mean wait in memory, while groups of directions take their parts out.
func emitGaussians(m isa) {
	out, n := m.listing(), stripVectors(m.traits())
	s := strip{m, vecs(0, n), vecs(vec(n), n), vecs(vec(2*n), 2*n)}
	m.begin("gaussians" + m.traits().name)
	m.loadField(blockCursor, "gaussiansCall_blocks")
	m.loadField(blocksLeft, "gaussiansCall_count")
	m.loadField(termCursor, "gaussiansCall_terms")
	block := out.newLabel("block")
	out.label(block)
	m.loadAll(s.terms, blockCursor)
	m.addConst(blockCursor, columnBytes)
	s.setGaps()
	m.loadField(directionsLeft, "gaussiansCall_dim")
	for height := 4; height > 0; height /= 2 {
		group, done := out.newLabel("group"), out.newLabel("done")
		out.label(group)
		m.jumpIfBelow(directionsLeft, height, done)
		s.takeOut(height)
		m.addConst(directionsLeft, -height)
		m.jump(group)
		out.label(done)
	}
	s.addRest()
	storeAll(m, s.terms, termCursor)
	m.addConst(termCursor, columnBytes)
	m.countDown(blocksLeft, block)
	m.end()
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

func (s strip) setGaps() {
	m := s.m
	m.loadField(queryCursor, "gaussiansCall_query")
	s.eachGap("gap", func() {
		m.broadcast(s.temps[0], queryCursor)
		m.loadAll(s.gaps, blockCursor)
		for _, gap := range s.gaps {
			m.compute(opSub, gap, []vec{s.temps[0], gap}, 0)
		}
		storeAll(m, s.gaps, gapCursor)
		m.addConst(queryCursor, 4)
		m.addConst(blockCursor, columnBytes)
	})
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
		for _, v := range s.sums(i) {
			m.zero(v)
		}
	}
	pass("along", func(along, direction []vec) { s.mulAdd(along, direction, s.gaps) }, func() {})
	m.zero(s.gaps[0])
	for i := range height {
		weights := s.pair(i)
		m.loadAll(weights, firstDirection+reg(i))
		for j, along := range s.sums(i) {
			m.compute(opMul, weights[j], []vec{weights[j], along}, 0)
			m.compute(opMulAdd, s.terms[j], []vec{weights[j], along, s.terms[j]}, 0)
			m.compute(opSub, along, []vec{s.gaps[0], along}, 0)
		}
	}
	pass("subtract", func(along, direction []vec) { s.mulAdd(s.gaps, direction, along) }, func() { storeAll(m, s.gaps, gapCursor) })
	m.move(blockCursor, firstDirection+reg(height-1))
	m.addConst(blockCursor, columnBytes)
}

// addRest adds the weighted square of what is left of the gaps.
func (s strip) addRest() {
	squares := s.sums(0)
	for _, v := range squares {
		s.m.zero(v)
	}
	s.eachGap("rest", func() {
		s.m.loadAll(s.gaps, gapCursor)
		s.mulAdd(squares, s.gaps, s.gaps)
	})
	s.m.loadAll(s.pair(0), blockCursor)
	s.mulAdd(s.terms, s.pair(0), squares)
	s.m.addConst(blockCursor, columnBytes)
}
