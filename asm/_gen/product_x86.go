package main

// x86 broadcasts each factor from wherever it lies, so one loop serves A and its transpose.

func (m *x86) allSteps(t tile) {
	loop := m.newLabel("step")
	m.set(aOffset, 0)
	m.loadField(aStep, "product_aStep")
	m.loadField(bCursor, "product_b+operand_data")
	m.loadField(bStep, "product_b+operand_stride")
	m.loadField(stepsLeft, "product_depth")
	m.alignLoop()
	m.label(loop)
	m.step(t)
	m.add(aOffset, aStep)
	m.add(bCursor, bStep)
	m.countDown(stepsLeft, loop)
}

func (m *x86) listedSteps(t tile) {
	loop, done := m.newLabel("step"), m.newLabel("stepped")
	m.nextListed(stepsLeft)
	m.jumpIfBelow(stepsLeft, 1, done)
	m.alignLoop()
	m.label(loop)
	m.nextListed(aOffset)
	m.move(bCursor, aOffset)
	m.mulField(bCursor, "product_b+operand_stride")
	m.mulField(aOffset, "product_aStep")
	m.addField(bCursor, "product_b+operand_data")
	m.step(t)
	m.countDown(stepsLeft, loop)
	m.label(done)
}

func (m *x86) nextListed(dst reg) {
	m.ins("MOVWLZX (%s), %s", m.r(stepCursor), m.r(dst))
	m.addConst(stepCursor, 2)
}

func (m *x86) step(t tile) {
	m.loadAll(vecs(t.b(0), t.vectors), bCursor)
	for i := range t.height {
		m.loadFactor(t.factor(i), firstRow+reg(i), aOffset)
		t.addRow(i)
	}
}
