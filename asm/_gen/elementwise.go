package main

import "fmt"

// Integer registers of an element-wise kernel. Operand i's cursor is firstCursor+i.
const (
	rowsLeft reg = iota + 1
	columnsLeft
	wholeBytes // of a row, without its tail
	firstCursor
)

// A body of over maxBodySteps is long. One that sums is not unrolled so far, since each copy adds to the end of a row.
const maxBodySteps = 80

func cursor(p *param) reg { return firstCursor + reg(p.slot) }

func operandField(p *param, member string) field {
	return field(fmt.Sprintf("call_operands+%d*operand__size+operand_%s", p.slot, member))
}

// emitElementwise writes k as a loop over rows. Each row takes unrolled
// vectors, then single ones, then a masked tail.
func emitElementwise(m isa, k *kernel, constants *constantTable) {
	out, lanes := m.listing(), m.traits().lanes
	b := planBody(m, k, constants)
	if b.held != nil {
		emitByColumns(m, b)
		return
	}
	var operands, moving []*param
	for _, p := range k.params {
		if p.layout != scalar {
			operands = append(operands, p)
		}
		if p.layout == block || p.layout == perColumn {
			moving = append(moving, p)
		}
	}

	m.begin(symbol(k, m.traits().name))
	m.loadField(columnsLeft, "call_cols")
	m.move(wholeBytes, columnsLeft)
	m.andConst(columnsLeft, lanes-1)
	m.setTail(columnsLeft)
	m.sub(wholeBytes, columnsLeft)
	m.add(wholeBytes, wholeBytes)
	m.add(wholeBytes, wholeBytes)
	m.loadField(rowsLeft, "call_rows")
	for _, p := range operands {
		m.loadField(cursor(p), operandField(p, "data"))
	}
	b.loadPinned()

	row := out.newLabel("row")
	out.label(row)
	m.loadField(columnsLeft, "call_cols")
	b.beginRow()
	for _, copies := range b.loops {
		loop, done := out.newLabel("loop"), out.newLabel("done")
		m.jumpIfBelow(columnsLeft, copies*lanes, done)
		out.label(loop)
		b.emit(copies, false)
		for _, p := range moving {
			m.addConst(cursor(p), 4*copies*lanes)
		}
		m.addConst(columnsLeft, -copies*lanes)
		m.jumpIfAtLeast(columnsLeft, copies*lanes, loop)
		out.label(done)
	}
	next := out.newLabel("next")
	m.jumpIfBelow(columnsLeft, 1, next)
	b.emit(1, true)
	out.label(next)
	b.endRow()
	for _, p := range moving {
		m.sub(cursor(p), wholeBytes)
	}
	for _, p := range operands {
		if p.layout != perColumn {
			m.addField(cursor(p), operandField(p, "stride"))
		}
	}
	m.countDown(rowsLeft, row)
	m.end()
}

// descending lists the loops' unrolling: the most, and then none.
func descending(unroll int) []int {
	if unroll == 1 {
		return []int{1}
	}
	return []int{unroll, 1}
}
