package main

// Integer registers of the mixes' kernel.
const (
	itemsLeft reg = iota + 1
	mixesLeft
	sourcesLeft
	resultCursor
	sourceCursor
	weightCursor
	weightStep
	shapeCursor // through the offsets and gains
	sourceRow
	weightRow
	itemSources
)

// cacheLine is the bytes that one prefetch brings.
const cacheLine = 64

// emitMixes writes Mixes.Squares, for a whole panel and for one vector. It is a
// product whose right factor's rows are read where they lie, and whose tile is squared in its registers.
func emitMixes(m isa) {
	out, t := m.listing(), m.traits()
	m.begin("mixes" + t.name)
	m.loadField(resultCursor, "mixesCall_dst")
	m.loadField(itemSources, "mixesCall_sources")
	m.loadField(weightCursor, "mixesCall_weights")
	m.loadField(shapeCursor, "mixesCall_shapes")
	m.loadField(weightStep, "mixesCall_mixBytes")
	m.loadField(itemsLeft, "mixesCall_items")
	m.loadField(mixesLeft, "mixesCall_vectors")
	narrow, end := out.newLabel("narrow"), out.newLabel("end")
	m.jumpIfBelow(mixesLeft, t.tileVectors, narrow)
	emitItems(m, t.tileVectors)
	m.jump(end)
	out.label(narrow)
	emitItems(m, 1)
	out.label(end)
	m.end()
}

func emitItems(m isa, width int) {
	out, zeros := m.listing(), vecs(0, width)
	item := out.newLabel("item")
	out.label(item)
	for _, v := range zeros {
		m.zero(v)
	}
	storeAll(m, zeros, resultCursor)
	m.loadField(mixesLeft, "mixesCall_dim")
	for height := m.traits().tileHeights[0]; height > 0; height-- {
		tile, done := out.newLabel("tile"), out.newLabel("done")
		out.label(tile)
		m.jumpIfBelow(mixesLeft, height, done)
		emitMixTile(m, height, width)
		m.addConst(mixesLeft, -height)
		m.jump(tile)
		out.label(done)
	}
	m.add(itemSources, weightStep)
	m.addField(resultCursor, "mixesCall_dstBytes")
	m.countDown(itemsLeft, item)
}

func emitMixTile(m isa, height, width int) {
	sums := func(i int) []vec { return vecs(vec(i*width), width) }
	row, factors := sums(height), vecs(vec((height+1)*width), min(height, m.traits().vectors-(height+1)*width))
	findRow := func() {
		m.loadIndex(sourceRow, sourceRow)
		m.mulField(sourceRow, "mixesCall_rowBytes")
		m.addField(sourceRow, "mixesCall_rows")
	}
	for _, v := range vecs(0, height*width) {
		m.zero(v)
	}
	m.move(sourceCursor, itemSources)
	m.loadField(sourcesLeft, "mixesCall_count")
	loop := m.listing().newLabel("source")
	m.alignLoop()
	m.listing().label(loop)
	m.move(sourceRow, sourceCursor)
	findRow()
	m.loadAll(row, sourceRow)
	m.move(weightRow, weightCursor)
	pipeline(height, len(factors), func(i int) {
		m.broadcast(factors[i%len(factors)], weightRow)
		m.add(weightRow, weightStep)
	}, func(i int) {
		for j, sum := range sums(i) {
			m.compute(opMulAdd, sum, []vec{row[j], factors[i%len(factors)], sum}, 0)
		}
	})
	m.move(sourceRow, sourceCursor) // of the next item
	m.add(sourceRow, weightStep)
	findRow()
	for offset := 0; offset < width*m.traits().vectorBytes(); offset += cacheLine {
		m.prefetch(sourceRow, offset)
	}
	m.addConst(sourceCursor, 4)
	m.addConst(weightCursor, 4)
	m.countDown(sourcesLeft, loop)
	for range height - 1 {
		m.add(weightCursor, weightStep)
	}

	m.loadAll(row, resultCursor)
	for i := range height {
		for _, op := range []opcode{opSub, opMul} {
			m.broadcast(factors[0], shapeCursor)
			m.addConst(shapeCursor, 4)
			for _, sum := range sums(i) {
				m.compute(op, sum, []vec{sum, factors[0]}, 0)
			}
		}
		for j, sum := range sums(i) {
			m.compute(opMulAdd, row[j], []vec{sum, sum, row[j]}, 0)
		}
	}
	storeAll(m, row, resultCursor)
}
