package main

// A reg numbers an integer register, from 0 to 13. Register args holds the
// address of the function's arguments, and spare does not survive setTail or constant.
type reg int

const (
	args  reg = 0
	spare reg = 13
)

// A vec numbers a vector register.
type vec int

// vecs returns n registers in a row.
func vecs(first vec, n int) []vec {
	all := make([]vec, n)
	for i := range all {
		all[i] = first + vec(i)
	}
	return all
}

func storeAll(m isa, src []vec, base reg) {
	for i, v := range src {
		m.store(v, base, i*m.traits().vectorBytes())
	}
}

// pipeline writes n loads and their uses, each load as soon as one of the slots is
// free for it. A core that runs in order would wait for a load just before its use.
func pipeline(n, slots int, load, use func(i int)) {
	for i := range min(n, slots) {
		load(i)
	}
	for i := range n {
		if use(i); i+slots < n {
			load(i + slots)
		}
	}
}

// A field is an offset into the arguments, written with the names in go_asm.h.
type field string

// traits are the numbers that tell instruction sets apart.
type traits struct {
	name    string
	lanes   int // float32 values in a vector
	vectors int // vector registers
	// tailVectors is how many of the highest vector registers setTail takes.
	tailVectors int
	// tileHeights are the row counts of the product's tiles, tallest first,
	// and tileVectors is the width of the widest.
	tileHeights []int
	tileVectors int
	// transposeSide is the side of the square that transposeSquare turns.
	transposeSide int
	// overwritesFactor says that a multiply-add may put its result in a factor's register.
	overwritesFactor bool
	// smallCores says that CPUs may run in order, or start few instructions a
	// cycle. Loops are then unrolled further.
	smallCores bool
}

func (t traits) vectorBytes() int { return 4 * t.lanes }

// An isa writes the instructions of one instruction set.
type isa interface {
	traits() traits
	listing() *source

	begin(name string)
	end()

	loadField(dst reg, f field)
	addField(dst reg, f field)
	mulField(dst reg, f field)
	// loadIndex loads an int32.
	loadIndex(dst, base reg)
	set(dst reg, n int)
	move(dst, src reg)
	add(dst, src reg)
	sub(dst, src reg)
	addConst(dst reg, n int)
	andConst(dst reg, n int)
	jump(label string)
	jumpIfBelow(r reg, n int, label string)
	jumpIfAtLeast(r reg, n int, label string)
	// countDown lowers r by one and jumps unless it reaches zero.
	countDown(r reg, label string)
	alignLoop()
	// prefetch asks for a cache line that will be read soon, but not next.
	prefetch(base reg, offset int)

	load(dst vec, base reg, offset int)
	store(src vec, base reg, offset int)
	// loadAll loads adjacent vectors. loadNext also moves the cursor past
	// them, and needs registers with consecutive numbers.
	loadAll(dst []vec, base reg)
	loadNext(dst []vec, cursor reg)
	// setTail prepares the three methods after it for the first n lanes, with
	// n below a vector's. They touch no memory past those lanes, and zero the rest.
	setTail(n reg)
	loadTail(dst vec, base reg, offset int)
	storeTail(src vec, base reg, offset int)
	keepTail(v vec)

	zero(dst vec)
	copy(dst, src vec)
	broadcast(dst vec, base reg)
	broadcastField(dst vec, f field)
	// constant broadcasts an entry of the constant table.
	constant(dst vec, index int)
	// laneNumbers sets dst to the integers 0, 1, 2 and so on.
	laneNumbers(dst vec)
	// compute applies an operation of expr.go. For opSelect, dst is none of the inputs.
	compute(op opcode, dst vec, in []vec, shift int)
	// addAcross adds the sum of v's lanes to the float32 at base. It ruins v and temp.
	addAcross(base reg, v, temp vec)

	// mulAddFactor adds v times a factor, which on some CPUs only its first lane holds.
	mulAddFactor(sum, v, factor vec)
	// allSteps and listedSteps write the inner loops of the dense product and the sparse one.
	allSteps(t tile)
	listedSteps(t tile)
	// transposeSquare reads rows srcStep apart and writes them as columns of
	// rows dstStep apart. It leaves src and dst one row past their squares.
	transposeSquare(dst, dstStep, src, srcStep reg)
}
