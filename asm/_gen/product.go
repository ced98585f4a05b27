package main

import "fmt"

// Integer registers of the product. Row i of the tile reads A through firstRow+i.
const (
	rowsDone reg = iota + 1
	rowsToDo
	aOffset
	aStep
	bCursor
	bStep
	firstRow
	stepsLeft = spare
	// A sparse product reads its steps from a list.
	stepCursor = aStep
	// Outside the inner loop its registers serve the tile of C.
	cCursor, cStep, tailLanes = bCursor, bStep, aOffset
)

// productForms names the kernel that takes every step, and the one that takes those listed.
var productForms = [...]string{"product", "sparse"}

func productSymbol(form string, vectors int, tier string) string {
	return fmt.Sprintf("%s%d%s", form, vectors, tier)
}

// emitProducts writes C = Init + A·B, as type product of package asm states it,
// once for each width of B. A tile of C stays in registers while each step adds
// a column of A, broadcast from wherever it lies, times a row of B.
func emitProducts(m isa) {
	for _, form := range productForms {
		for vectors := 1; vectors <= m.traits().tileVectors; vectors++ {
			emitProduct(m, form, vectors)
		}
	}
}

func emitProduct(m isa, form string, vectors int) {
	out, heights, sparse := m.listing(), m.traits().tileHeights, form == "sparse"
	m.begin(productSymbol(form, vectors, m.traits().name))
	m.set(rowsDone, 0)
	m.loadField(rowsToDo, "product_rows")
	if sparse {
		heights = []int{heights[0], 1}
		m.loadField(stepCursor, "product_steps")
	}
	for _, height := range heights {
		loop, done := out.newLabel("tile"), out.newLabel("done")
		out.label(loop)
		m.jumpIfBelow(rowsToDo, height, done)
		tile{m, height, vectors, sparse}.emit()
		m.addConst(rowsDone, height)
		m.addConst(rowsToDo, -height)
		m.jump(loop)
		out.label(done)
	}
	m.end()
}

type tile struct {
	m               isa
	height, vectors int
	sparse          bool
}

func (t tile) sum(i, j int) vec { return vec(i*t.vectors + j) }
func (t tile) b(j int) vec      { return t.sum(t.height, j) }

// factor takes the registers left over in turn, so that loads run ahead.
func (t tile) factor(i int) vec {
	first := t.b(t.vectors)
	return first + vec(i%(t.m.traits().vectors-int(first)))
}

// seek points r at the tile's first row of the named operand.
func (t tile) seek(r reg, name string) {
	t.m.move(r, rowsDone)
	t.m.mulField(r, field("product_"+name+"+operand_stride"))
	t.m.addField(r, field("product_"+name+"+operand_data"))
}

func (t tile) emit() {
	m := t.m
	t.transfer("init", m.load, m.loadTail)
	t.seek(firstRow, "a")
	for i := 1; i < t.height; i++ {
		m.move(firstRow+reg(i), firstRow+reg(i-1))
		m.addField(firstRow+reg(i), "product_a+operand_stride")
	}
	if t.sparse {
		m.listedSteps(t)
	} else {
		m.allSteps(t)
	}
	t.transfer("c", m.store, m.storeTail)
}

// addRow adds the loaded row of B, times its factor, to row i of the tile.
func (t tile) addRow(i int) {
	for j := range t.vectors {
		t.m.mulAddFactor(t.sum(i, j), t.b(j), t.factor(i))
	}
}

// transfer loads or stores the tile. Masked access is slow on some CPUs, so
// whole tiles branch around it.
func (t tile) transfer(name string, whole, tail func(v vec, base reg, offset int)) {
	m, out := t.m, t.m.listing()
	rows := func(last func(vec, reg, int)) {
		for i := range t.height {
			for j := range t.vectors - 1 {
				whole(t.sum(i, j), cCursor, j*m.traits().vectorBytes())
			}
			last(t.sum(i, t.vectors-1), cCursor, (t.vectors-1)*m.traits().vectorBytes())
			if i < t.height-1 {
				m.add(cCursor, cStep)
			}
		}
	}
	ragged, done := out.newLabel("ragged"), out.newLabel("moved")
	t.seek(cCursor, name)
	m.loadField(cStep, field("product_"+name+"+operand_stride"))
	m.loadField(tailLanes, "product_tail")
	m.jumpIfAtLeast(tailLanes, 1, ragged)
	rows(whole)
	m.jump(done)
	out.label(ragged)
	m.setTail(tailLanes)
	rows(tail)
	out.label(done)
}
