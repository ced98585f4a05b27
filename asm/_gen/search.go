package main

import "fmt"

// A searchISA adds to an isa the instructions that neighbour search needs.
type searchISA interface {
	isa

	// A wide vector holds float64 values. loadWide widens half a vector of float32.
	loadWide(dst vec, base reg, offset int)
	broadcastWide(dst vec, f field)
	computeWide(op opcode, dst, a, b vec)

	// prepareFlags may take the highest vector register, for storeFlags.
	prepareFlags()
	// storeFlags stores a bit for each lane of the values, which come in
	// sixteens: 1 if the lane is at most that of bound(j). It ruins the values.
	storeFlags(base reg, offset int, values []vec, bound func(j int) vec)

	// byteDots returns the ways in which CPUs with this instruction set multiply bytes.
	byteDots() []byteDot
}

// The sizes that package asm declares under the same names.
const (
	distanceLanes = 16
	blockRows     = 32
	filterRows    = 4096
)

func emitSearch(m searchISA) {
	emitDistance(m)
	emitBlock(m, "points", 1, func(gap, q vec, load func(dst vec, side int), _ vec) {
		load(gap, 0)
		m.compute(opSub, gap, []vec{gap, q}, 0)
	})
	emitBlock(m, "boxes", 2, func(gap, q vec, load func(dst vec, side int), high vec) {
		load(gap, 0)
		load(high, 1)
		m.compute(opAtLeast, gap, []vec{gap, q}, 0)
		m.compute(opAtMost, gap, []vec{gap, high}, 0)
		m.compute(opSub, gap, []vec{gap, q}, 0)
	})
	emitFlag(m)
	for _, dot := range m.byteDots() {
		emitFilter(m, dot)
	}
}

// vecs returns n registers in a row.
func vecs(first vec, n int) []vec {
	all := make([]vec, n)
	for i := range all {
		all[i] = first + vec(i)
	}
	return all
}

// emitDistance writes the partial sums of SquaredDistance. It fuses no multiply
// with an add, since plain Go on most CPUs could not do the same.
func emitDistance(m searchISA) {
	const (
		x reg = iota + 1
		y
		next
		groupsLeft
		scaled
	)
	out, t := m.listing(), m.traits()
	sums := vecs(0, 2*distanceLanes/t.lanes)
	left, right := vecs(vec(len(sums)), len(sums)), vecs(vec(2*len(sums)), len(sums))
	a, b := vec(3*len(sums)), vec(3*len(sums)+1)
	each := func(op opcode, dst, with []vec) {
		for i := range dst {
			m.computeWide(op, dst[i], dst[i], with[i%len(with)])
		}
	}
	loop := func(scale bool) {
		top := out.newLabel("group")
		m.alignLoop()
		out.label(top)
		m.prefetch(next, 0)
		for i := range sums {
			m.loadWide(left[i], x, i*t.vectorBytes()/2)
			m.loadWide(right[i], y, i*t.vectorBytes()/2)
		}
		if scale {
			each(opMul, left, []vec{a})
			each(opMul, right, []vec{b})
		}
		each(opSub, left, right)
		each(opMul, left, left)
		each(opAdd, sums, left)
		for _, r := range []reg{x, y, next} {
			m.addConst(r, 4*distanceLanes)
		}
		m.countDown(groupsLeft, top)
	}

	m.begin("distance" + t.name)
	m.loadField(x, "distanceCall_x")
	m.loadField(y, "distanceCall_y")
	m.loadField(next, "distanceCall_next")
	m.loadField(groupsLeft, "distanceCall_groups")
	m.loadField(scaled, "distanceCall_scaled")
	for _, sum := range sums {
		m.zero(sum)
	}
	withScales, done := out.newLabel("scaled"), out.newLabel("done")
	m.jumpIfAtLeast(scaled, 1, withScales)
	loop(false)
	m.jump(done)
	out.label(withScales)
	m.broadcastWide(a, "distanceCall_a")
	m.broadcastWide(b, "distanceCall_b")
	loop(true)
	out.label(done)
	half := len(sums) / 2
	each(opAdd, sums[:half], sums[half:])
	for i, sum := range sums[:half] {
		m.store(sum, args, i*t.vectorBytes())
	}
	m.end()
}

// emitBlock writes the squared distances from a query to a block of things, one
// in each lane. For each column the block holds some sides, from which gap finds
// the difference from the query.
func emitBlock(m searchISA, name string, sides int, gap func(dst, q vec, load func(dst vec, side int), temp vec)) {
	const (
		block reg = iota + 1
		query
		columnsLeft
		result
	)
	out, t := m.listing(), m.traits()
	sums := vecs(0, blockRows/t.lanes)
	gaps, temps, q := vecs(vec(len(sums)), len(sums)), vecs(vec(2*len(sums)), len(sums)), vec(3*len(sums))

	m.begin(name + t.name)
	m.loadField(block, "blockCall_block")
	m.loadField(query, "blockCall_query")
	m.loadField(columnsLeft, "blockCall_cols")
	for _, sum := range sums {
		m.zero(sum)
	}
	loop := out.newLabel("column")
	out.label(loop)
	m.broadcast(q, query)
	for j := range sums {
		gap(gaps[j], q, func(dst vec, side int) { m.load(dst, block, 4*blockRows*side+j*t.vectorBytes()) }, temps[j])
	}
	for j, sum := range sums {
		m.compute(opMulAdd, sum, []vec{gaps[j], gaps[j], sum}, 0)
	}
	m.addConst(block, 4*blockRows*sides)
	m.addConst(query, 4)
	m.countDown(columnsLeft, loop)

	m.loadField(result, "blockCall_squares")
	for j, sum := range sums {
		m.store(sum, result, j*t.vectorBytes())
	}
	m.prepareFlags()
	m.broadcastField(q, "blockCall_limit")
	m.storeFlags(args, 0, sums, func(int) vec { return q })
	m.end()
}

// A byteDot is a way to add, to each 32-bit lane, the dot product of a row's
// four bytes and a query's. Package asm lists the same sizes in each filterForm.
type byteDot struct {
	name    string
	heights []int // the numbers of queries in a tile, greatest first
	vectors int   // in a panel's width

	prepare  func()
	loadRows func(rows []vec, base reg)
	// add serves the tile's ith query, whose bytes are at base+index.
	add func(i int, sums, rows []vec, base, index reg, temps []vec)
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
	for i := range t.sums {
		m.loadField(firstQuery+reg(i), queryField(i, "code"))
	}
	panel, word := out.newLabel("panel"), out.newLabel("word")
	out.label(panel)
	for i, sums := range t.sums {
		m.broadcastField(sums[0], queryField(i, "start"))
		for _, sum := range sums[1:] {
			m.copy(sum, sums[0])
		}
	}
	m.set(codeOffset, 0)
	m.loadField(wordsLeft, "filterCall_words")
	m.alignLoop()
	out.label(word)
	t.dot.loadRows(t.rows, panelCursor)
	for i, sums := range t.sums {
		t.dot.add(i, sums, t.rows, firstQuery+reg(i), codeOffset, t.temps)
	}
	m.addConst(panelCursor, 4*panelRows)
	m.addConst(codeOffset, 4)
	m.countDown(wordsLeft, word)

	t.scale()
	t.addNorms()
	t.flag()
	m.addConst(squaresCursor, 4*panelRows)
	m.addConst(flagsCursor, panelRows/8)
	m.countDown(panelsLeft, panel)
}

// loadTerm reads the next of the three terms that follow a panel's codes.
func (t filterTile) loadTerm() {
	size := t.m.traits().vectorBytes()
	for j, row := range t.rows {
		t.m.load(row, panelCursor, j*size)
	}
	t.m.addConst(panelCursor, len(t.rows)*size)
}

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
	m := t.m
	t.loadTerm()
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
	loadVectors(m)(values, squares)
	loadVectors(m)(bounds, slacks)
	m.storeFlags(flags, 0, values, func(j int) vec {
		m.compute(opAdd, bounds[j], []vec{bounds[j], reach}, 0)
		m.compute(opMul, bounds[j], []vec{bounds[j], bounds[j]}, 0)
		return bounds[j]
	})
	m.addConst(squares, 4*blockRows)
	m.addConst(slacks, 4*blockRows)
	m.addConst(flags, blockRows/8)
	m.countDown(blocksLeft, loop)
	m.end()
}

// loadVectors is the usual way for a byteDot to load rows.
func loadVectors(m isa) func(rows []vec, base reg) {
	return func(rows []vec, base reg) {
		for j, row := range rows {
			m.load(row, base, j*m.traits().vectorBytes())
		}
	}
}

// declareSearch writes the Go declarations of an instruction set's search kernels.
func declareSearch(m searchISA, declare func(name, argument string)) {
	tier := m.traits().name
	declare("distance"+tier, "distanceCall")
	declare("points"+tier, "blockCall")
	declare("boxes"+tier, "blockCall")
	declare("flag"+tier, "flagCall")
	for _, dot := range m.byteDots() {
		declare("filter"+dot.name, "filterCall")
	}
}
