package main

// columnResult returns k's only result, if that has one value for each column.
func (k *kernel) columnResult() (result *param) {
	for _, p := range k.params {
		if !p.written {
			continue
		}
		if p.layout != perColumn || result != nil {
			return nil
		}
		result = p
	}
	return result
}

// emitByColumns writes a kernel with a columnResult as a loop over strips of
// columns. Each strip's result stays in registers through all the rows, since
// waiting for it to come back from memory would take longer than the work.
func emitByColumns(m isa, b *body) {
	const stripStart = wholeBytes
	out, t := m.listing(), m.traits()
	strip := func(copies int, tail bool) {
		load, store := m.load, m.store
		if tail {
			load, store = m.loadTail, m.storeTail
		}
		var byRow []*param
		for _, p := range b.kernel.params {
			if p.layout != scalar {
				m.loadField(cursor(p), operandField(p, "data"))
			}
			if p.layout == block || p.layout == perColumn {
				m.add(cursor(p), stripStart)
			}
			if p.layout == block || p.layout == perRow {
				byRow = append(byRow, p)
			}
		}
		for c := range copies {
			load(b.sums[c], cursor(b.held), c*t.vectorBytes())
		}
		m.loadField(rowsLeft, "call_rows")
		row := out.newLabel("row")
		out.label(row)
		b.emit(copies, tail)
		for _, p := range byRow {
			if p.layout == perRow {
				m.addConst(cursor(p), 4)
			} else {
				m.addField(cursor(p), operandField(p, "stride"))
			}
		}
		m.countDown(rowsLeft, row)
		for c := range copies {
			store(b.sums[c], cursor(b.held), c*t.vectorBytes())
		}
	}

	m.begin(symbol(b.kernel, t.name))
	m.set(stripStart, 0)
	m.loadField(columnsLeft, "call_cols")
	b.loadPinned()
	for copies := b.unroll; copies > 0; copies /= 2 {
		loop, done := out.newLabel("strip"), out.newLabel("done")
		out.label(loop)
		m.jumpIfBelow(columnsLeft, copies*t.lanes, done)
		strip(copies, false)
		m.addConst(stripStart, copies*t.vectorBytes())
		m.addConst(columnsLeft, -copies*t.lanes)
		m.jump(loop)
		out.label(done)
	}
	end := out.newLabel("end")
	m.jumpIfBelow(columnsLeft, 1, end)
	m.setTail(columnsLeft)
	strip(1, true)
	out.label(end)
	m.end()
}
