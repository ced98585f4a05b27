package main

import "fmt"

// A byteDot is a way to add, to each 32-bit lane, the dot product of a row's
// four bytes and a query's. Package asm lists the same sizes in each filterForm.
type byteDot struct {
	name    string
	heights []int // the numbers of queries in a tile, greatest first
	vectors int   // in a panel's width

	prepare func()
	// addWords writes the loop that adds wordsLeft words of the panel to the tile's sums.
	addWords func(t filterTile)
	// addLanes adds to sum the products of a row's bytes with the query's in the same places.
	addLanes func(sum, row, query, temp vec)
}

// Integer registers of the filter. Query i's code is read through firstQuery+i.
const (
	panelCursor reg = iota + 1
	panelsLeft
	codeOffset
	wordsLeft
	squaresCursor
	flagsCursor
	firstQuery
)

// emitFilter writes Codes.Filter. A tile of dot products, of a few queries with
// one panel of rows, stays in registers until it has become distances and flags.
func emitFilter(m searchISA, dot byteDot) {
	out := m.listing()
	m.begin("filter" + dot.name)
	m.loadField(panelCursor, "filterCall_panel")
	m.loadField(panelsLeft, "filterCall_panels")
	m.loadField(squaresCursor, "filterCall_squares")
	m.loadField(flagsCursor, "filterCall_flags")
	m.loadField(wordsLeft, "filterCall_count")
	m.prepareFlags()
	dot.prepare()
	for i, height := range dot.heights {
		lower := out.newLabel("lower")
		if i+1 < len(dot.heights) {
			m.jumpIfBelow(wordsLeft, dot.heights[i+1]+1, lower)
		}
		newFilterTile(m, dot, height).emit()
		m.end()
		if i+1 < len(dot.heights) {
			out.label(lower)
		}
	}
}

type filterTile struct {
	m           searchISA
	dot         byteDot
	sums        [][]vec
	rows, temps []vec
}

func newFilterTile(m searchISA, dot byteDot, height int) filterTile {
	t := filterTile{m: m, dot: dot, rows: vecs(0, dot.vectors)}
	used := dot.vectors
	for range height {
		t.sums = append(t.sums, vecs(vec(used), dot.vectors))
		used += dot.vectors
	}
	t.temps = vecs(vec(used), m.traits().vectors-1-used)
	return t
}

func queryField(i int, member string) field {
	return field(fmt.Sprintf("filterCall_queries+%d*filterQuery__size+filterQuery_%s", i, member))
}

func (t filterTile) emit() {
	m, out := t.m, t.m.listing()
	panelRows := t.dot.vectors * m.traits().lanes
	panel := out.newLabel("panel")
	out.label(panel)
	for i, sums := range t.sums {
		m.loadField(firstQuery+reg(i), queryField(i, "code"))
		m.broadcastField(sums[0], queryField(i, "start"))
		for _, sum := range sums[1:] {
			m.copy(sum, sums[0])
		}
	}
	m.loadField(wordsLeft, "filterCall_words")
	t.dot.addWords(t)
	t.scale()
	t.addNorms()
	t.flag()
	m.addConst(squaresCursor, 4*panelRows)
	m.addConst(flagsCursor, panelRows/8)
	m.countDown(panelsLeft, panel)
}

// wordByWord loops over a step that moves panelCursor on, and reads the queries at codeOffset.
func (t filterTile) wordByWord(step func()) {
	m, loop := t.m, t.m.listing().newLabel("word")
	m.set(codeOffset, 0)
	m.alignLoop()
	m.listing().label(loop)
	step()
	m.addConst(codeOffset, 4)
	m.countDown(wordsLeft, loop)
}

// loadTerm reads the next of the two terms that follow a panel's codes.
func (t filterTile) loadTerm() { t.m.loadNext(t.rows, panelCursor) }

func (t filterTile) scale() {
	t.loadTerm()
	for _, sums := range t.sums {
		for j, sum := range sums {
			t.m.compute(opToFloat, sum, []vec{sum}, 0)
			t.m.compute(opMul, sum, []vec{sum, t.rows[j]}, 0)
		}
	}
}

// addNorms leaves each square in a free register, and frees that of its sum.
func (t filterTile) addNorms() {
	m := t.m
	t.loadTerm()
	for i, sums := range t.sums {
		factor, norm := t.temps[0], t.temps[1]
		m.broadcastField(factor, queryField(i, "factor"))
		m.broadcastField(norm, queryField(i, "norm"))
		for j, sum := range sums {
			square := t.temps[2]
			m.compute(opAdd, square, []vec{t.rows[j], norm}, 0)
			m.compute(opMulAdd, square, []vec{sum, factor, square}, 0)
			m.store(square, squaresCursor, 4*filterRows*i+j*m.traits().vectorBytes())
			sums[j], t.temps[2] = square, sum
		}
	}
}

func (t filterTile) flag() {
	const slacks = wordsLeft
	m := t.m
	m.move(slacks, panelsLeft)
	m.addConst(slacks, -1)
	m.mulField(slacks, "filterCall_slackStep")
	m.addField(slacks, "filterCall_lastSlacks")
	m.loadAll(t.rows, slacks)
	for i, squares := range t.sums {
		reach := t.temps[0]
		m.broadcastField(reach, queryField(i, "reach"))
		m.storeFlags(flagsCursor, filterRows/8*i, squares, func(j int) vec {
			bound := t.temps[1+j%2]
			m.compute(opAdd, bound, []vec{t.rows[j], reach}, 0)
			m.compute(opMul, bound, []vec{bound, bound}, 0)
			return bound
		})
	}
}

// emitFlag writes Codes.Reflag: the filter's last step by itself, for a block of rows at a time.
func emitFlag(m searchISA) {
	const (
		squares reg = iota + 1
		slacks
		flags
		blocksLeft
	)
	out, t := m.listing(), m.traits()
	values := vecs(0, blockRows/t.lanes)
	bounds, reach := vecs(vec(len(values)), len(values)), vec(2*len(values))
	m.begin("flag" + t.name)
	m.loadField(squares, "flagCall_squares")
	m.loadField(slacks, "flagCall_slacks")
	m.loadField(flags, "flagCall_flags")
	m.loadField(blocksLeft, "flagCall_blocks")
	m.broadcastField(reach, "flagCall_reach")
	m.prepareFlags()
	loop := out.newLabel("block")
	m.alignLoop()
	out.label(loop)
	m.loadNext(values, squares)
	m.loadNext(bounds, slacks)
	m.storeFlags(flags, 0, values, func(j int) vec {
		m.compute(opAdd, bounds[j], []vec{bounds[j], reach}, 0)
		m.compute(opMul, bounds[j], []vec{bounds[j], bounds[j]}, 0)
		return bounds[j]
	})
	m.addConst(flags, blockRows/8)
	m.countDown(blocksLeft, loop)
	m.end()
}

// lineBytes is the step of a row's dot product, as in package asm.
const lineBytes = 64

// emitRowDot writes the dot product of RowCodes.Square, as a sum in each lane.
func emitRowDot(m searchISA, dot byteDot) {
	const (
		row reg = iota + 1
		query
		next
		linesLeft
	)
	n := lineBytes / m.traits().vectorBytes()
	sums, rows, queries, temps := vecs(0, n), vecs(vec(n), n), vecs(vec(2*n), n), vecs(vec(3*n), n)
	m.begin("rowDot" + dot.name)
	m.loadField(row, "rowDotCall_row")
	m.loadField(query, "rowDotCall_query")
	m.loadField(next, "rowDotCall_next")
	m.loadField(linesLeft, "rowDotCall_lines")
	dot.prepare()
	for _, sum := range sums {
		m.zero(sum)
	}
	loop := m.listing().newLabel("line")
	m.listing().label(loop)
	m.prefetch(next, 0)
	m.addConst(next, lineBytes)
	m.loadNext(rows, row)
	m.loadNext(queries, query)
	for i, sum := range sums {
		dot.addLanes(sum, rows[i], queries[i], temps[i])
	}
	m.countDown(linesLeft, loop)
	m.prefetch(next, 0) // a row seldom starts on a line
	storeAll(m, sums, args)
	m.end()
}
