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

// loadWide loads into the second half of dst, which it overwrites last.
func (m *neon) loadWide(dst []vec, cursor reg) {
	narrow := dst[len(dst)/2:]
	m.loadNext(narrow, cursor)
	for i, v := range narrow {
		m.mixed(0x0e617800, "fcvtl v%d.2d, v%d.2s", dst[2*i], v)
		m.mixed(0x4e617800, "fcvtl2 v%d.2d, v%d.4s", dst[2*i+1], v)
	}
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
	return []byteDot{
		{name: "SDOT", heights: []int{6, 3, 1}, vectors: 4, prepare: func() {}, addWords: m.dotWords, addLanes: m.dotLanes},
		{name: "NEON", heights: []int{4, 2, 1}, vectors: 4, prepare: func() {}, addWords: m.widenWords, addLanes: m.widenLanes},
	}
}

// dotWords needs every register, even that of the flags.
func (m *neon) dotWords(t filterTile) {
	const panelStep = codeOffset
	m.set(panelStep, 16*len(t.rows))
	laneTile{
		m: m, sums: t.sums, free: slices.Concat(t.rows, t.temps, []vec{31}),
		firstRow: firstQuery, bCursor: panelCursor, bStep: panelStep, stepsLeft: wordsLeft,
		mulAdd: func(sum, v, words vec, lane int) {
			m.mixed(0x4f80e000|laneBits(lane), fmt.Sprintf("sdot v%%d.4s, v%%d.16b, v%%d.4b[%d]", lane), sum, v, words)
		},
	}.emit()
	m.prepareFlags()
}

// widenWords serves CPUs without SDOT. Its loads part each four bytes into two
// pairs, so that two products can meet in 16 bits before they are widened.
func (m *neon) widenWords(t filterTile) {
	const slots = 3
	word := func(i int) vec { return t.temps[2*(i%slots)] }
	products := t.temps[2*slots:]
	t.wordByWord(func() {
		for pair := range slices.Chunk(t.rows, 2) {
			m.ins("VLD2.P 32(R%d), [V%d.H8, V%d.H8]", panelCursor, pair[0], pair[1])
		}
		pipeline(len(t.sums), slots, func(i int) {
			m.ins("ADD R%d, R%d, R14", codeOffset, firstQuery+reg(i))
			m.ins("VLD2R (R14), [V%d.H8, V%d.H8]", word(i), word(i)+1)
		}, func(i int) {
			for pair, name := range []string{"smull", "smlal"} {
				bits, factor := [...]uint32{0x0e20c000, 0x0e208000}[pair], word(i)+vec(pair)
				for j := 0; j < len(t.rows); j += 2 {
					m.mixed(bits, name+" v%d.8h, v%d.8b, v%d.8b", products[j], t.rows[j+pair], factor)
					m.mixed(bits|1<<30, name+"2 v%d.8h, v%d.16b, v%d.16b", products[j+1], t.rows[j+pair], factor)
				}
			}
			for j, sum := range t.sums[i] {
				m.mixed(0x4e606800, "sadalp v%d.4s, v%d.8h", sum, products[j])
			}
		})
	})
}

func (m *neon) dotLanes(sum, row, query, _ vec) {
	m.mixed(0x4e809400, "sdot v%d.4s, v%d.16b, v%d.16b", sum, row, query)
}

func (m *neon) widenLanes(sum, row, query, temp vec) {
	m.mixed(0x0e20c000, "smull v%d.8h, v%d.8b, v%d.8b", temp, row, query)
	m.mixed(0x4e208000, "smlal2 v%d.8h, v%d.16b, v%d.16b", temp, row, query)
	m.mixed(0x4e606800, "sadalp v%d.4s, v%d.8h", sum, temp)
}
