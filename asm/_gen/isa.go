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
}

func (t traits) vectorBytes() int { return 4 * t.lanes }

// An isa writes the instructions of one instruction set.
type isa interface {
	traits() traits
	listing() *source

	begin(name string)
	end()

	loadField(dst reg, f field)
	// nextIndex loads the uint16 at cursor, and moves cursor past it.
	nextIndex(dst, cursor reg)
	addField(dst reg, f field)
	mulField(dst reg, f field)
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

	// loadFactor reads the float32 at base+index, in the form that mulAddFactor needs.
	loadFactor(dst vec, base, index reg)
	mulAddFactor(sum, v, factor vec)
	// transposeSquare reads rows srcStep apart and writes them as columns of
	// rows dstStep apart. It leaves src and dst one row past their squares.
	transposeSquare(dst, dstStep, src, srcStep reg)
}
