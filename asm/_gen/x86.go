package main

import "fmt"

// x86 writes what AVX2 and AVX-512 have in common.
type x86 struct {
	source
	numbers traits
	prefix  string // of a whole vector register's name
}

// Position-independent code uses R15 to reach globals, so it is the spare.
var x86Names = [...]string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

func (m *x86) traits() traits { return m.numbers }
func (m *x86) r(r reg) string { return x86Names[r] }
func (m *x86) v(v vec) string { return fmt.Sprint(m.prefix, int(v)) }

func (m *x86) begin(name string) {
	m.function(name)
	m.ins("MOVQ args+0(FP), AX")
}

func (m *x86) end() {
	m.ins("VZEROUPPER")
	m.ins("RET")
}

func (m *x86) loadField(dst reg, f field) { m.ins("MOVQ (%s)(AX), %s", f, m.r(dst)) }
func (m *x86) addField(dst reg, f field)  { m.ins("ADDQ (%s)(AX), %s", f, m.r(dst)) }
func (m *x86) mulField(dst reg, f field)  { m.ins("IMULQ (%s)(AX), %s", f, m.r(dst)) }
func (m *x86) loadIndex(dst, base reg)    { m.ins("MOVLQSX (%s), %s", m.r(base), m.r(dst)) }
func (m *x86) set(dst reg, n int)         { m.ins("MOVQ $%d, %s", n, m.r(dst)) }
func (m *x86) move(dst, src reg)          { m.ins("MOVQ %s, %s", m.r(src), m.r(dst)) }
func (m *x86) add(dst, src reg)           { m.ins("ADDQ %s, %s", m.r(src), m.r(dst)) }
func (m *x86) sub(dst, src reg)           { m.ins("SUBQ %s, %s", m.r(src), m.r(dst)) }
func (m *x86) addConst(dst reg, n int)    { m.ins("ADDQ $%d, %s", n, m.r(dst)) }
func (m *x86) andConst(dst reg, n int)    { m.ins("ANDQ $%d, %s", n, m.r(dst)) }
func (m *x86) jump(label string)          { m.ins("JMP %s", label) }
func (m *x86) alignLoop()                 { m.ins("PCALIGN $32") }

func (m *x86) prefetch(base reg, offset int) { m.ins("PREFETCHT1 %d(%s)", offset, m.r(base)) }

func (m *x86) jumpIfBelow(r reg, n int, label string) {
	m.ins("CMPQ %s, $%d", m.r(r), n)
	m.ins("JLT %s", label)
}

func (m *x86) jumpIfAtLeast(r reg, n int, label string) {
	m.ins("CMPQ %s, $%d", m.r(r), n)
	m.ins("JGE %s", label)
}

func (m *x86) countDown(r reg, label string) {
	m.ins("DECQ %s", m.r(r))
	m.ins("JNE %s", label)
}

func (m *x86) load(dst vec, base reg, offset int) {
	m.ins("VMOVUPS %d(%s), %s", offset, m.r(base), m.v(dst))
}

func (m *x86) loadAll(dst []vec, base reg) {
	for i, v := range dst {
		m.load(v, base, i*m.traits().vectorBytes())
	}
}

func (m *x86) loadNext(dst []vec, cursor reg) {
	m.loadAll(dst, cursor)
	m.addConst(cursor, len(dst)*m.traits().vectorBytes())
}

func (m *x86) store(src vec, base reg, offset int) {
	m.ins("VMOVUPS %s, %d(%s)", m.v(src), offset, m.r(base))
}

func (m *x86) zero(dst vec)                    { m.ins("VXORPS %[1]s, %[1]s, %[1]s", m.v(dst)) }
func (m *x86) copy(dst, src vec)               { m.ins("VMOVAPS %s, %s", m.v(src), m.v(dst)) }
func (m *x86) broadcast(dst vec, base reg)     { m.ins("VBROADCASTSS (%s), %s", m.r(base), m.v(dst)) }
func (m *x86) broadcastField(dst vec, f field) { m.ins("VBROADCASTSS (%s)(AX), %s", f, m.v(dst)) }
func (m *x86) laneNumbers(dst vec)             { m.ins("VMOVUPS ·constants(SB), %s", m.v(dst)) }

func (m *x86) constant(dst vec, index int) {
	m.ins("VBROADCASTSS ·constants+%d(SB), %s", 4*index, m.v(dst))
}

var x86Mnemonics = map[opcode]string{
	opAdd: "VADDPS", opSub: "VSUBPS", opMul: "VMULPS", opDiv: "VDIVPS", opSqrt: "VSQRTPS",
	opAtLeast: "VMAXPS", opAtMost: "VMINPS", opToFloat: "VCVTDQ2PS",
	opAnd: "VANDPS", opOr: "VORPS", opXor: "VXORPS",
	opIntAdd: "VPADDD", opIntSub: "VPSUBD", opIntMul: "VPMULLD",
	opShiftLeft: "VPSLLD", opShiftRight: "VPSRLD", opShiftSigned: "VPSRAD",
}

// arithmetic is compute for all but opSelect.
func (m *x86) arithmetic(op opcode, dst vec, in []vec, shift int) {
	name := x86Mnemonics[op]
	switch {
	case op == opMulAdd:
		m.mulAdd(dst, in[0], in[1], in[2])
	case op >= opShiftLeft:
		m.ins("%s $%d, %s, %s", name, shift, m.v(in[0]), m.v(dst))
	case len(in) == 1:
		m.ins("%s %s, %s", name, m.v(in[0]), m.v(dst))
	case op == opAtLeast, op == opAtMost:
		// Given a NaN, these return the operand that Go's assembler puts first.
		m.ins("%s %s, %s, %s", name, m.v(in[0]), m.v(in[1]), m.v(dst))
	default:
		m.ins("%s %s, %s, %s", name, m.v(in[1]), m.v(in[0]), m.v(dst))
	}
}

func (m *x86) mulAdd(dst, a, b, c vec) {
	switch dst {
	case c:
		m.mulAddFactor(dst, a, b)
	case a:
		m.ins("VFMADD213PS %s, %s, %s", m.v(c), m.v(b), m.v(dst))
	case b:
		m.mulAdd(dst, b, a, c)
	default:
		m.copy(dst, c)
		m.mulAddFactor(dst, a, b)
	}
}

// addAcrossQuarter finishes addAcross once the sum is in v's lowest four lanes.
func (m *x86) addAcrossQuarter(base reg, v, temp vec) {
	m.ins("VPERMILPS $0x4e, X%d, X%d", v, temp)
	m.ins("VADDPS X%d, X%[2]d, X%[2]d", temp, v)
	m.ins("VMOVSHDUP X%d, X%d", v, temp)
	m.ins("VADDSS X%d, X%[2]d, X%[2]d", temp, v)
	m.ins("VADDSS (%s), X%[2]d, X%[2]d", m.r(base), v)
	m.ins("VMOVSS X%d, (%s)", v, m.r(base))
}

func (m *x86) loadFactor(dst vec, base, index reg) {
	m.ins("VBROADCASTSS (%s)(%s*1), %s", m.r(base), m.r(index), m.v(dst))
}

func (m *x86) mulAddFactor(sum, v, factor vec) {
	m.ins("VFMADD231PS %s, %s, %s", m.v(factor), m.v(v), m.v(sum))
}

// transposeSquare turns 8×8 values. Its loads put rows i and i+4 in the halves
// of one register, which leaves two 4×4 transposes within halves.
func (m *x86) transposeSquare(dst, dstStep, src, srcStep reg) {
	for row := range 8 {
		for half := range 2 {
			if v := row%4 + 4*half; row < 4 {
				m.ins("VMOVUPS %d(%s), X%d", 16*half, m.r(src), v)
			} else {
				m.ins("VINSERTF128 $1, %d(%s), Y%[3]d, Y%[3]d", 16*half, m.r(src), v)
			}
		}
		m.add(src, srcStep)
	}
	for first := 0; first < 8; first += 4 {
		for _, side := range []string{"L", "H"} {
			m.ins("VUNPCK%sPS Y%d, Y%d, Y8", side, first+1, first)
			m.ins("VUNPCK%sPS Y%d, Y%d, Y9", side, first+3, first+2)
			for _, pair := range []string{"L", "H"} {
				m.ins("VUNPCK%sPD Y9, Y8, Y10", pair)
				m.ins("VMOVUPS Y10, (%s)", m.r(dst))
				m.add(dst, dstStep)
			}
		}
	}
}

// avx2 keeps its tail mask in Y15.
type avx2 struct{ x86 }

func newAVX2() *avx2 {
	return &avx2{x86{prefix: "Y", numbers: traits{
		name: "AVX2", lanes: 8, vectors: 16, tailVectors: 1,
		tileHeights: []int{4, 2, 1}, tileVectors: 3, transposeSide: 8, overwritesFactor: true,
	}}}
}

func (m *avx2) setTail(n reg) {
	m.ins("VMOVQ %s, X15", m.r(n))
	m.ins("VPBROADCASTD X15, Y15")
	m.ins("VPCMPGTD ·constants(SB), Y15, Y15")
}

func (m *avx2) loadTail(dst vec, base reg, offset int) {
	m.ins("VMASKMOVPS %d(%s), Y15, %s", offset, m.r(base), m.v(dst))
}

func (m *avx2) storeTail(src vec, base reg, offset int) {
	m.ins("VMASKMOVPS %s, Y15, %d(%s)", m.v(src), offset, m.r(base))
}

func (m *avx2) keepTail(v vec) { m.ins("VANDPS Y15, %[1]s, %[1]s", m.v(v)) }

func (m *avx2) compute(op opcode, dst vec, in []vec, shift int) {
	if op != opSelect {
		m.arithmetic(op, dst, in, shift)
		return
	}
	m.ins("VCMPPS $0x11, %s, %s, %s", m.v(in[1]), m.v(in[0]), m.v(dst))
	m.ins("VBLENDVPS %[1]s, %s, %s, %[1]s", m.v(dst), m.v(in[2]), m.v(in[3]))
}

func (m *avx2) addAcross(base reg, v, temp vec) {
	m.ins("VEXTRACTF128 $1, Y%d, X%d", v, temp)
	m.ins("VADDPS X%d, X%[2]d, X%[2]d", temp, v)
	m.addAcrossQuarter(base, v, temp)
}

// avx512 keeps its tail mask in K1.
type avx512 struct{ x86 }

func newAVX512() *avx512 {
	return &avx512{x86{prefix: "Z", numbers: traits{
		name: "AVX512", lanes: 16, vectors: 32, tailVectors: 1,
		tileHeights: []int{6, 4, 2, 1}, tileVectors: 4, transposeSide: 8, overwritesFactor: true,
	}}}
}

func (m *avx512) setTail(n reg) {
	m.ins("VPBROADCASTD %s, Z31", m.r(n))
	m.ins("VPCMPGTD ·constants(SB), Z31, K1")
}

func (m *avx512) loadTail(dst vec, base reg, offset int) {
	m.ins("VMOVUPS.Z %d(%s), K1, %s", offset, m.r(base), m.v(dst))
}

func (m *avx512) storeTail(src vec, base reg, offset int) {
	m.ins("VMOVUPS %s, K1, %d(%s)", m.v(src), offset, m.r(base))
}

func (m *avx512) keepTail(v vec) { m.ins("VMOVAPS.Z %[1]s, K1, %[1]s", m.v(v)) }

func (m *avx512) compute(op opcode, dst vec, in []vec, shift int) {
	if op != opSelect {
		m.arithmetic(op, dst, in, shift)
		return
	}
	m.ins("VCMPPS $0x11, %s, %s, K2", m.v(in[1]), m.v(in[0]))
	m.ins("VBLENDMPS %s, %s, K2, %s", m.v(in[2]), m.v(in[3]), m.v(dst))
}

func (m *avx512) addAcross(base reg, v, temp vec) {
	m.ins("VEXTRACTF32X8 $1, Z%d, Y%d", v, temp)
	m.ins("VADDPS Y%d, Y%[2]d, Y%[2]d", temp, v)
	m.ins("VEXTRACTF32X4 $1, Y%d, X%d", v, temp)
	m.ins("VADDPS X%d, X%[2]d, X%[2]d", temp, v)
	m.addAcrossQuarter(base, v, temp)
}
