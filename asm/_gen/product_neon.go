package main

// Loads are what small cores lack. So A and its transpose each have loops of
// their own, in which one load brings several factors.

// Registers beyond those that every instruction set has.
const neonAStep, neonFirstB reg = 17, 19

// byLayout writes both forms of a tile's steps, and the test that picks one.
func (m *neon) byLayout(done string, plain, transposed func()) {
	across := m.newLabel("across")
	m.loadField(neonAStep, "product_aStep")
	m.loadField(bStep, "product_b+operand_stride")
	m.ins("CMP $4, R%d", neonAStep)
	m.ins("BNE %s", across)
	plain()
	m.jump(done)
	m.label(across)
	transposed()
	m.label(done)
}

func (m *neon) allSteps(t tile) {
	plain := laneTile{
		m: m, free: vecs(t.b(0), m.traits().vectors-int(t.b(0))), mulAdd: m.mulAddLane,
		firstRow: firstRow, bCursor: bCursor, bStep: bStep, stepsLeft: stepsLeft,
	}
	for i := range t.height {
		plain.sums = append(plain.sums, vecs(t.sum(i, 0), t.vectors))
	}
	m.loadField(bCursor, "product_b+operand_data")
	m.loadField(stepsLeft, "product_depth")
	m.byLayout(m.newLabel("stepped"), plain.emit, func() {
		loop := m.tileLoop("transposed", t.height)
		m.loadStepping(vecs(t.b(0), t.vectors), bCursor, bStep)
		m.transposedStep(t, firstRow)
		m.add(firstRow, neonAStep)
		m.countDown(stepsLeft, loop)
	})
}

// transposedStep reads the factors that lie side by side at base. The row of B is loaded already.
func (m *neon) transposedStep(t tile, base reg) {
	a := t.b(t.vectors)
	for i := 0; i < t.height; i += 4 {
		m.ins("FMOV%s %d(R%d), F%d", neonSizes[min(4, t.height-i)], 4*i, base, a+vec(i/4))
	}
	for i := range t.height {
		for j := range t.vectors {
			m.mulAddLane(t.sum(i, j), t.b(j), a+vec(i/4), i%4)
		}
	}
}

// listedSteps moves stepCursor past the list at once, and counts up to it from behind.
func (m *neon) listedSteps(t tile) {
	const step = aOffset
	b, done := vecs(t.b(0), t.vectors), m.newLabel("stepped")
	nextStep := func() { m.ins("MOVHU (R%d)(R%d<<1), R%d", stepCursor, stepsLeft, step) }
	seekB := func() { m.ins("MADD R%d, R%d, R%d, R%d", step, neonFirstB, bStep, bCursor) }
	countUp := func() { m.ins("ADDS $1, R%d", stepsLeft) }

	m.ins("MOVHU.P 2(R%d), R%d", stepCursor, stepsLeft)
	m.ins("CBZ R%d, %s", stepsLeft, done)
	m.ins("ADD R%d<<1, R%d", stepsLeft, stepCursor)
	m.ins("NEG R%[1]d, R%[1]d", stepsLeft)
	m.loadField(neonFirstB, "product_b+operand_data")
	m.byLayout(done, func() {
		loop := m.tileLoop("plain", t.height)
		nextStep()
		// Work on integers fills the gaps between the first loads.
		pipeline(t.height, 3, func(i int) {
			m.ins("FMOVS (R%d)(R%d<<2), F%d", firstRow+reg(i), step, t.factor(i))
			if i == 0 {
				seekB()
			}
			if i == min(1, t.height-1) {
				countUp()
			}
		}, func(i int) {
			if i == 0 {
				m.loadAll(b, bCursor)
			}
			t.addRow(i)
		})
		m.ins("BNE %s", loop)
	}, func() {
		loop := m.tileLoop("transposed", t.height)
		nextStep()
		countUp()
		seekB()
		m.ins("MADD R%d, R%d, R%d, R%d", step, firstRow, neonAStep, neonTemp)
		m.loadAll(b, bCursor)
		m.transposedStep(t, neonTemp)
		m.ins("BNE %s", loop)
	})
}
