package main

// emitTranspose writes the transpose of operand 1 to operand 0, square by
// square. The call's rows and cols count the source's squares.
func emitTranspose(m isa) {
	const (
		src reg = iota + 1
		dst
		srcStep
		dstStep
		srcBand
		dstBand
		srcSquare
		bandsLeft
		squaresLeft
	)
	out, sideBytes := m.listing(), 4*m.traits().transposeSide
	to, from := &param{slot: 0}, &param{slot: 1}
	m.begin("transpose" + m.traits().name)
	m.loadField(dstBand, operandField(to, "data"))
	m.loadField(dstStep, operandField(to, "stride"))
	m.loadField(srcBand, operandField(from, "data"))
	m.loadField(srcStep, operandField(from, "stride"))
	m.loadField(bandsLeft, "call_rows")

	band, square := out.newLabel("band"), out.newLabel("square")
	out.label(band)
	m.move(dst, dstBand)
	m.move(srcSquare, srcBand)
	m.loadField(squaresLeft, "call_cols")
	out.label(square)
	m.move(src, srcSquare)
	m.transposeSquare(dst, dstStep, src, srcStep)
	m.addConst(srcSquare, sideBytes)
	m.countDown(squaresLeft, square)
	for range m.traits().transposeSide {
		m.add(srcBand, srcStep)
	}
	m.addConst(dstBand, sideBytes)
	m.countDown(bandsLeft, band)
	m.end()
}
