package main

// A searchISA adds to an isa the instructions that neighbour search needs.
type searchISA interface {
	isa

	// A wide vector holds float64 values. loadWide is loadNext for
	// distanceLanes values of float32, which it widens.
	loadWide(dst []vec, cursor reg)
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
	emitBlock(m, "points", 1)
	emitBlock(m, "boxes", 2)
	emitFlag(m)
	for _, dot := range m.byteDots() {
		emitFilter(m, dot)
		emitRowDot(m, dot)
	}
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
		m.loadWide(left, x)
		m.loadWide(right, y)
		if scale {
			each(opMul, left, []vec{a})
			each(opMul, right, []vec{b})
		}
		each(opSub, left, right)
		each(opMul, left, left)
		each(opAdd, sums, left)
		m.addConst(next, 4*distanceLanes)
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
	storeAll(m, sums[:half], args)
	m.end()
}

// emitBlock writes the squared distances from a query to a block of things, one
// in each lane. For each column the block holds one side, for points, or a low and a high one.
func emitBlock(m searchISA, name string, sides int) {
	const (
		block reg = iota + 1
		query
		columnsLeft
		result
	)
	out, t := m.listing(), m.traits()
	sums := vecs(0, blockRows/t.lanes)
	gaps, highs, q := vecs(vec(len(sums)), len(sums)), vecs(vec(2*len(sums)), len(sums)), vec(3*len(sums))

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
	m.loadNext(gaps, block)
	apply := func(op opcode, with ...vec) {
		for j, gap := range gaps {
			m.compute(op, gap, []vec{gap, with[j%len(with)]}, 0)
		}
	}
	if sides == 2 {
		m.loadNext(highs, block)
		apply(opAtLeast, q)
		apply(opAtMost, highs...)
	}
	apply(opSub, q)
	for j, sum := range sums {
		m.compute(opMulAdd, sum, []vec{gaps[j], gaps[j], sum}, 0)
	}
	m.addConst(query, 4)
	m.countDown(columnsLeft, loop)

	m.loadField(result, "blockCall_squares")
	storeAll(m, sums, result)
	m.prepareFlags()
	m.broadcastField(q, "blockCall_limit")
	m.storeFlags(args, 0, sums, func(int) vec { return q })
	m.end()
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
		declare("rowDot"+dot.name, "rowDotCall")
	}
}
