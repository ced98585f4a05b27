package main

import "fmt"

// bf16 is AVX-512 with each 32-bit lane of a factor holding two bfloat16 values.
// A product's step then adds two terms, and nothing else about it changes.
type bf16 struct{ *avx512 }

func newBF16() bf16 {
	m := bf16{newAVX512()}
	m.numbers.name = "BF16"
	return m
}

// evex writes an instruction of map 0F38 on three whole registers, which Go's assembler lacks.
func (m bf16) evex(mnemonic string, prefix, opcode int, dst, a, b vec) {
	bit := func(v vec, n int) int { return int(^v) >> n & 1 }
	p0 := bit(dst, 3)<<7 | bit(b, 4)<<6 | bit(b, 3)<<5 | bit(dst, 4)<<4 | 2
	p1 := int(^a)&15<<3 | 4 | prefix
	p2 := 0x40 | bit(a, 4)<<3
	registers := 0xc0 | int(dst)&7<<3 | int(b)&7
	m.ins("LONG $0x%02x%02x%02x62; WORD $0x%02x%02x // %s zmm%d, zmm%d, zmm%d", p2, p1, p0, registers, opcode, mnemonic, dst, a, b)
}

func (m bf16) mulAddFactor(sum, v, factor vec) { m.evex("vdpbf16ps", 2, 0x52, sum, v, factor) }

// narrow rounds first's values and then second's into the halves of dst.
func (m bf16) narrow(dst, first, second vec) { m.evex("vcvtne2ps2bf16", 3, 0x72, dst, second, first) }

// Registers of the pairing kernels.
const (
	pairRowsLeft reg = iota + 1
	pairTo
	pairFrom
	pairToCursor
	pairFromCursor
	pairSecondCursor
	pairVectorsLeft
)

// emitPairing writes a kernel for type pairing of package asm. Each vector of its
// result comes from two of the source, and the last of a row is masked.
func (m bf16) emitPairing(name string, fromStep int, prepare, arrange func()) {
	row, whole, last := "row", "whole", "last"
	m.begin(name)
	prepare()
	for i, mask := range []string{"firstTail", "secondTail", "dstTail"} {
		m.ins("KMOVW pairing_%s(AX), K%d", mask, 1+i)
	}
	m.loadField(pairRowsLeft, "pairing_rows")
	m.loadField(pairTo, "pairing_dst+operand_data")
	m.loadField(pairFrom, "pairing_src+operand_data")
	m.label(row)
	m.move(pairToCursor, pairTo)
	m.move(pairFromCursor, pairFrom)
	m.move(pairSecondCursor, pairFrom)
	m.addField(pairSecondCursor, "pairing_second")
	m.loadField(pairVectorsLeft, "pairing_vectors")
	m.jumpIfBelow(pairVectorsLeft, 1, last)
	m.label(whole)
	m.load(0, pairFromCursor, 0)
	m.load(1, pairSecondCursor, 0)
	m.narrow(0, 0, 1)
	arrange()
	m.store(0, pairToCursor, 0)
	m.addConst(pairFromCursor, fromStep)
	m.addConst(pairSecondCursor, fromStep)
	m.addConst(pairToCursor, m.traits().vectorBytes())
	m.countDown(pairVectorsLeft, whole)
	m.label(last)
	m.ins("VMOVUPS.Z (%s), K1, Z0", m.r(pairFromCursor))
	m.ins("VMOVUPS.Z (%s), K2, Z1", m.r(pairSecondCursor))
	m.narrow(0, 0, 1)
	arrange()
	m.ins("VMOVUPS Z0, K3, (%s)", m.r(pairToCursor))
	m.addField(pairTo, "pairing_dst+operand_stride")
	m.addField(pairFrom, "pairing_src+operand_stride")
	m.countDown(pairRowsLeft, row)
	m.end()
}

// bf16Files returns the kernels for CPUs with AVX512-BF16, and their declarations.
func bf16Files() (assembly, declarations []byte) {
	m := newBF16()
	t := m.traits()
	m.header("!purego")
	m.printf("#include \"go_asm.h\"\n#include \"textflag.h\"\n")
	emitProducts(m)
	m.emitPairing("pairColumnsBF16", 2*t.vectorBytes(), func() {}, func() {})
	m.emitPairing("pairRowsBF16", t.vectorBytes(), func() {
		m.ins("VMOVDQU64 interleave<>(SB), Z2")
		m.ins("KMOVD pairing_kept(AX), K4")
	}, func() { m.ins("VPERMW.Z Z0, Z2, K4, Z0") })
	m.printf("\n")
	for lane := range t.lanes {
		m.printf("DATA interleave<>+%d(SB)/4, $0x%04x%04x\n", 4*lane, t.lanes+lane, lane)
	}
	m.printf("GLOBL interleave<>(SB), RODATA|NOPTR, $%d\n", t.vectorBytes())

	var out source
	out.header("!purego")
	out.printf("package asm\n")
	writeProductSwitch(&out, t)
	declareProducts(&out, t)
	for _, name := range []string{"Columns", "Rows"} {
		out.declare(fmt.Sprintf("pair%sBF16", name), "pairing")
	}
	return m.Bytes(), out.Bytes()
}
