package main

import (
	"fmt"
	"slices"
)

var (
	neonWide = map[opcode]encoding{
		opAdd: {"fadd", "2d", 0x4e60d400},
		opSub: {"fsub", "2d", 0x4ee0d400},
		opMul: {"fmul", "2d", 0x6e60dc00},
	}
	neonAtLeast      = encoding{"fcmge", "4s", 0x6e20e400}
	neonEvenHalves   = encoding{"uzp1", "8h", 0x4e401800}
	neonEvenBytes    = encoding{"uzp1", "16b", 0x4e001800}
	neonAddBytePairs = encoding{"addp", "16b", 0x4e20bc00}
)

// mixed writes an instruction whose operands differ in arrangement. Its text has a %d for each register.
func (m *neon) mixed(word uint32, text string, registers ...vec) {
	var numbers []any
	for i, r := range registers {
		word |= uint32(r) << [...]int{0, 5, 16}[i]
		numbers = append(numbers, r)
	}
	m.ins("WORD $0x%08x // %s", word, fmt.Sprintf(text, numbers...))
}

func (m *neon) loadWide(dst vec, base reg, offset int) {
	m.ins("FMOVD %d(R%d), F%d", offset, base, dst)
	m.mixed(0x0e617800, "fcvtl v%d.2d, v%d.2s", dst, dst)
}

func (m *neon) broadcastWide(dst vec, f field) {
	m.ins("ADD $(%s), R0, R14", f)
	m.ins("VLD1R (R14), [V%d.D2]", dst)
}

func (m *neon) computeWide(op opcode, dst, a, b vec) { m.binary(neonWide[op], dst, a, b) }

// prepareFlags gives each byte of V31 the value of its bit.
func (m *neon) prepareFlags() {
	m.ins("MOVD $0x8040201008040201, R14")
	m.ins("VDUP R14, V31.D2")
}

func (m *neon) storeFlags(base reg, offset int, values []vec, bound func(j int) vec) {
	for j, v := range values {
		m.binary(neonAtLeast, v, bound(j), v)
	}
	for v := range slices.Chunk(values, 4) {
		m.binary(neonEvenHalves, v[0], v[0], v[1])
		m.binary(neonEvenHalves, v[2], v[2], v[3])
		m.binary(neonEvenBytes, v[0], v[0], v[2])
		m.compute(opAnd, v[0], []vec{v[0], 31}, 0)
	}
	first := values[0]
	m.binary(neonAddBytePairs, first, first, values[len(values)-4])
	m.binary(neonAddBytePairs, first, first, first)
	m.binary(neonAddBytePairs, first, first, first)
	m.ins("VMOV V%d.S[0], R14", first)
	m.ins("%s R14, %d(R%d)", map[int]string{4: "MOVH", 8: "MOVW"}[len(values)], offset, base)
}

func (m *neon) byteDots() []byteDot {
	sdot := byteDot{
		name: "SDOT", heights: []int{6, 3, 1}, vectors: 4,
		prepare:  func() {},
		loadRows: loadVectors(m),
		add: func(i int, sums, rows []vec, base, index reg, temps []vec) {
			factor := temps[i%len(temps)]
			m.loadFactor(factor, base, index)
			for j, sum := range sums {
				m.mixed(0x4f80e000, "sdot v%d.4s, v%d.16b, v%d.4b[0]", sum, rows[j], factor)
			}
		},
	}
	// Without SDOT, loads part each four bytes into two pairs, so that two
	// products can meet in 16 bits before they are widened.
	plain := byteDot{
		name: "NEON", heights: []int{4, 2, 1}, vectors: 4,
		prepare: func() {},
		loadRows: func(rows []vec, base reg) {
			m.ins("ADD $32, R%d, R14", base)
			m.ins("VLD2 (R%d), [V%d.H8, V%d.H8]", base, rows[0], rows[1])
			m.ins("VLD2 (R14), [V%d.H8, V%d.H8]", rows[2], rows[3])
		},
		add: func(i int, sums, rows []vec, base, index reg, temps []vec) {
			factors, products := temps[2*(i%2):], temps[4:]
			m.ins("ADD R%d, R%d, R14", index, base)
			m.ins("VLD2R (R14), [V%d.H8, V%d.H8]", factors[0], factors[1])
			for pair, name := range []string{"smull", "smlal"} {
				word := [...]uint32{0x0e20c000, 0x0e208000}[pair]
				for j := 0; j < len(sums); j += 2 {
					m.mixed(word, name+" v%d.8h, v%d.8b, v%d.8b", products[j], rows[j+pair], factors[pair])
					m.mixed(word|1<<30, name+"2 v%d.8h, v%d.16b, v%d.16b", products[j+1], rows[j+pair], factors[pair])
				}
			}
			for j, sum := range sums {
				m.mixed(0x4e606800, "sadalp v%d.4s, v%d.8h", sum, products[j])
			}
		},
	}
	return []byteDot{sdot, plain}
}
