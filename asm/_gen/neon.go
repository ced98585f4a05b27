package main

import (
	"fmt"
	"slices"
	"strings"
)

// neon writes arm64. Besides the registers of isa.go it keeps a temporary in
// R14, the tail's length in R15, the constant table in R16 and the tail's mask in V31.
type neon struct{ source }

func newNEON() *neon { return new(neon) }

func (m *neon) traits() traits {
	return traits{
		name: "NEON", lanes: 4, vectors: 32, tailVectors: 1,
		tileHeights: []int{6, 4, 2, 1}, tileVectors: 4, transposeSide: 4, smallCores: true,
	}
}

func (m *neon) begin(name string) {
	m.function(name)
	m.ins("MOVD args+0(FP), R0")
	m.ins("MOVD $·constants(SB), R16")
}

func (m *neon) end() { m.ins("RET") }

func (m *neon) loadField(dst reg, f field) { m.ins("MOVD (%s)(R0), R%d", f, dst) }
func (m *neon) loadIndex(dst, base reg)    { m.ins("MOVW (R%d), R%d", base, dst) }
func (m *neon) set(dst reg, n int)         { m.ins("MOVD $%d, R%d", n, dst) }
func (m *neon) move(dst, src reg)          { m.ins("MOVD R%d, R%d", src, dst) }
func (m *neon) add(dst, src reg)           { m.ins("ADD R%d, R%d", src, dst) }
func (m *neon) sub(dst, src reg)           { m.ins("SUB R%d, R%d", src, dst) }
func (m *neon) addConst(dst reg, n int)    { m.ins("ADD $%d, R%d", n, dst) }
func (m *neon) andConst(dst reg, n int)    { m.ins("AND $%d, R%d", n, dst) }
func (m *neon) jump(label string)          { m.ins("B %s", label) }
func (m *neon) alignLoop()                 { m.ins("PCALIGN $16") }

func (m *neon) prefetch(base reg, offset int) { m.ins("PRFM %d(R%d), PLDL2KEEP", offset, base) }

const neonTemp reg = 14

func (m *neon) addField(dst reg, f field) {
	m.loadField(neonTemp, f)
	m.add(dst, neonTemp)
}

func (m *neon) mulField(dst reg, f field) {
	m.loadField(neonTemp, f)
	m.ins("MUL R%d, R%d", neonTemp, dst)
}

func (m *neon) jumpIfBelow(r reg, n int, label string) {
	m.ins("CMP $%d, R%d", n, r)
	m.ins("BLT %s", label)
}

func (m *neon) jumpIfAtLeast(r reg, n int, label string) {
	m.ins("CMP $%d, R%d", n, r)
	m.ins("BGE %s", label)
}

func (m *neon) countDown(r reg, label string) {
	m.ins("SUBS $1, R%d", r)
	m.ins("BNE %s", label)
}

func (m *neon) load(dst vec, base reg, offset int)  { m.ins("FMOVQ %d(R%d), F%d", offset, base, dst) }
func (m *neon) store(src vec, base reg, offset int) { m.ins("FMOVQ F%d, %d(R%d)", src, offset, base) }

// One instruction loads up to four registers, if they have consecutive numbers, or any two.
func (m *neon) loadAll(dst []vec, base reg) {
	if len(dst) > 1 && slices.Equal(dst, vecs(dst[0], len(dst))) {
		m.ins("VLD1 (R%d), %s", base, registerList(dst))
		return
	}
	for i := 0; i < len(dst); i += 2 {
		if i+1 < len(dst) {
			m.ins("FLDPQ %d(R%d), (F%d, F%d)", 16*i, base, dst[i], dst[i+1])
		} else {
			m.load(dst[i], base, 16*i)
		}
	}
}

func (m *neon) loadNext(dst []vec, cursor reg) {
	for run := range slices.Chunk(dst, 4) {
		m.ins("VLD1.P %d(R%d), %s", 16*len(run), cursor, registerList(run))
	}
}

func registerList(registers []vec) string {
	var names []string
	for _, v := range registers {
		names = append(names, fmt.Sprintf("V%d.S4", v))
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func (m *neon) setTail(n reg) {
	m.ins("MOVD R%d, R15", n)
	m.ins("MOVD $·tailMask+16(SB), R14")
	m.ins("SUB R15<<2, R14")
	m.load(31, neonTemp, 0)
}

// A tail is one lane, then a pair if bit 1 of its length is set, then a third lane if bit 0 is too.
func (m *neon) loadTail(dst vec, base reg, offset int) {
	m.ins("FMOVS %d(R%d), F%d", offset, base, dst)
	m.ins("TBZ $1, R15, 5(PC)")
	m.ins("FMOVD %d(R%d), F%d", offset, base, dst)
	m.ins("TBZ $0, R15, 3(PC)")
	m.ins("ADD $%d, R%d, R14", offset+8, base)
	m.ins("VLD1 (R14), V%d.S[2]", dst)
}

func (m *neon) storeTail(src vec, base reg, offset int) {
	m.ins("FMOVS F%d, %d(R%d)", src, offset, base)
	m.ins("TBZ $1, R15, 5(PC)")
	m.ins("FMOVD F%d, %d(R%d)", src, offset, base)
	m.ins("TBZ $0, R15, 3(PC)")
	m.ins("ADD $%d, R%d, R14", offset+8, base)
	m.ins("VST1 V%d.S[2], (R14)", src)
}

func (m *neon) keepTail(v vec)              { m.compute(opAnd, v, []vec{v, 31}, 0) }
func (m *neon) zero(dst vec)                { m.ins("VMOVI $0, V%d.B16", dst) }
func (m *neon) copy(dst, src vec)           { m.ins("VMOV V%d.B16, V%d.B16", src, dst) }
func (m *neon) broadcast(dst vec, base reg) { m.ins("VLD1R (R%d), [V%d.S4]", base, dst) }
func (m *neon) laneNumbers(dst vec)         { m.ins("FMOVQ (R16), F%d", dst) }

func (m *neon) broadcastField(dst vec, f field) {
	m.ins("ADD $(%s), R0, R14", f)
	m.broadcast(dst, neonTemp)
}

func (m *neon) constant(dst vec, index int) {
	m.ins("ADD $%d, R16, R14", 4*index)
	m.broadcast(dst, neonTemp)
}

// An encoding is a vector instruction with its register fields zero. Go's
// assembler knows almost no vector float arithmetic, so these go in as words,
// each with its text beside it for TestNEONEncodings to check.
type encoding struct {
	name, arrangement string
	word              uint32
}

var neonEncodings = map[opcode]encoding{
	opAdd:         {"fadd", "4s", 0x4e20d400},
	opSub:         {"fsub", "4s", 0x4ea0d400},
	opMul:         {"fmul", "4s", 0x6e20dc00},
	opDiv:         {"fdiv", "4s", 0x6e20fc00},
	opSqrt:        {"fsqrt", "4s", 0x6ea1f800},
	opMulAdd:      {"fmla", "4s", 0x4e20cc00},
	opAtLeast:     {"fmax", "4s", 0x4e20f400},
	opAtMost:      {"fmin", "4s", 0x4ea0f400},
	opToFloat:     {"scvtf", "4s", 0x4e21d800},
	opAnd:         {"and", "16b", 0x4e201c00},
	opOr:          {"orr", "16b", 0x4ea01c00},
	opXor:         {"eor", "16b", 0x6e201c00},
	opIntAdd:      {"add", "4s", 0x4ea08400},
	opIntSub:      {"sub", "4s", 0x6ea08400},
	opIntMul:      {"mul", "4s", 0x4ea09c00},
	opShiftLeft:   {"shl", "4s", 0x4f005400},
	opShiftRight:  {"ushr", "4s", 0x6f000400},
	opShiftSigned: {"sshr", "4s", 0x4f000400},
}

var (
	neonGreater     = encoding{"fcmgt", "4s", 0x6ea0e400}
	neonBitSelect   = encoding{"bsl", "16b", 0x6e601c00}
	neonAddPairs    = encoding{"faddp", "4s", 0x6e20d400}
	neonEvenOddLane = [2]encoding{{"trn1", "4s", 0x4e802800}, {"trn2", "4s", 0x4e806800}}
	neonLowHighHalf = [2]encoding{{"zip1", "2d", 0x4ec03800}, {"zip2", "2d", 0x4ec07800}}
)

// word writes e with two registers, and with bits and text for a third operand.
func (m *neon) word(e encoding, dst, src vec, third int, thirdText string) {
	word := e.word | uint32(third)<<16 | uint32(src)<<5 | uint32(dst)
	m.ins("WORD $0x%08x // %s v%d.%s, v%d.%[4]s%[6]s", word, e.name, dst, e.arrangement, src, thirdText)
}

// mixed writes an instruction whose operands differ in arrangement. Its text has a %d for each register.
func (m *neon) mixed(word uint32, text string, registers ...vec) {
	var numbers []any
	for i, r := range registers {
		word |= uint32(r) << [...]int{0, 5, 16}[i]
		numbers = append(numbers, r)
	}
	m.ins("WORD $0x%08x // %s", word, fmt.Sprintf(text, numbers...))
}

func (m *neon) binary(e encoding, dst, a, b vec) {
	m.word(e, dst, a, int(b), fmt.Sprintf(", v%d.%s", b, e.arrangement))
}

func (m *neon) compute(op opcode, dst vec, in []vec, shift int) {
	e := neonEncodings[op]
	switch {
	case op == opSelect:
		m.binary(neonGreater, dst, in[1], in[0])
		m.binary(neonBitSelect, dst, in[2], in[3])
	case op == opShiftLeft:
		m.word(e, dst, in[0], 32+shift, fmt.Sprintf(", #%d", shift))
	case op > opShiftLeft:
		m.word(e, dst, in[0], 64-shift, fmt.Sprintf(", #%d", shift))
	case len(in) == 1:
		m.word(e, dst, in[0], 0, "")
	default:
		if op == opMulAdd && dst != in[2] {
			m.copy(dst, in[2])
		}
		m.binary(e, dst, in[0], in[1])
	}
}

func (m *neon) addAcross(base reg, v, temp vec) {
	m.binary(neonAddPairs, v, v, v)
	m.binary(neonAddPairs, v, v, v)
	m.ins("FMOVS (R%d), F%d", base, temp)
	m.ins("FADDS F%d, F%d", temp, v)
	m.ins("FMOVS F%d, (R%d)", v, base)
}

func (m *neon) mulAddFactor(sum, v, factor vec) { m.mulAddLane(sum, v, factor, 0) }

func (m *neon) mulAddLane(sum, v, factors vec, lane int) {
	m.mixed(0x4f801000|laneBits(lane), fmt.Sprintf("fmla v%%d.4s, v%%d.4s, v%%d.s[%d]", lane), sum, v, factors)
}

func laneBits(lane int) uint32 { return uint32(lane&1<<21 | lane>>1<<11) }

func (m *neon) transposeSquare(dst, dstStep, src, srcStep reg) {
	for row := range vec(4) {
		m.load(row, src, 0)
		m.add(src, srcStep)
	}
	for parity, e := range neonEvenOddLane {
		m.binary(e, vec(4+parity), 0, 1)
		m.binary(e, vec(6+parity), 2, 3)
	}
	for column := range vec(4) {
		m.binary(neonLowHighHalf[column/2], column, 4+column%2, 6+column%2)
		m.store(column, dst, 0)
		m.add(dst, dstStep)
	}
}
