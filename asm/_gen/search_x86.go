package main

func (m *x86) loadWide(dst []vec, cursor reg) {
	for i, v := range dst {
		m.ins("VCVTPS2PD %d(%s), %s", i*m.traits().vectorBytes()/2, m.r(cursor), m.v(v))
	}
	m.addConst(cursor, 4*distanceLanes)
}

func (m *x86) broadcastWide(dst vec, f field) { m.ins("VBROADCASTSD (%s)(AX), %s", f, m.v(dst)) }

func (m *x86) computeWide(op opcode, dst, a, b vec) {
	name := map[opcode]string{opAdd: "VADDPD", opSub: "VSUBPD", opMul: "VMULPD"}[op]
	m.ins("%s %s, %s, %s", name, m.v(b), m.v(a), m.v(dst))
}

func (m *x86) prepareFlags() {}

// storeFlags joins its bytes first, since a load that spans several recent stores is slow.
func (m *avx2) storeFlags(base reg, offset int, values []vec, bound func(j int) vec) {
	for j, v := range values {
		m.ins("VCMPPS $0x12, %s, %[2]s, %[2]s", m.v(bound(j)), m.v(v))
	}
	for j := 0; j < len(values); j += 2 {
		m.ins("VPACKSSDW Y%d, Y%[2]d, Y%[2]d", values[j+1], values[j])
		m.ins("VPERMQ $0xd8, Y%[1]d, Y%[1]d", values[j])
	}
	store := "MOVW"
	if len(values) == 4 {
		store = "MOVL"
	}
	m.ins("VPACKSSWB Y%d, Y%[2]d, Y%[2]d", values[len(values)-2], values[0])
	m.ins("VPERMQ $0xd8, Y%[1]d, Y%[1]d", values[0])
	m.ins("VPMOVMSKB Y%d, %s", values[0], m.r(spare))
	m.ins("%s %s, %d(%s)", store, m.r(spare), offset, m.r(base))
}

func (m *avx512) storeFlags(base reg, offset int, values []vec, bound func(j int) vec) {
	for j, v := range values {
		m.ins("VCMPPS $0x12, %s, %s, K%d", m.v(bound(j)), m.v(v), 2+j)
		if j%2 == 1 {
			m.ins("KUNPCKWD K%d, K%[2]d, K%[2]d", 1+j, 2+j)
			m.ins("KMOVD K%d, %d(%s)", 2+j, offset+2*(j-1), m.r(base))
		}
	}
}

// newByteDot completes a byteDot from its addLanes, which the filter gives a word of the query in every lane.
func (m *x86) newByteDot(dot byteDot) []byteDot {
	dot.addWords = func(t filterTile) {
		t.wordByWord(func() {
			m.loadNext(t.rows, panelCursor)
			for i, sums := range t.sums {
				m.loadFactor(t.temps[0], firstQuery+reg(i), codeOffset)
				for j, sum := range sums {
					dot.addLanes(sum, t.rows[j], t.temps[0], t.temps[1+j%2])
				}
			}
		})
	}
	return []byteDot{dot}
}

// AVX2 adds products in pairs, in 16 bits, and then widens them by a product with ones.
func (m *avx2) byteDots() []byteDot {
	return m.newByteDot(byteDot{
		name: "AVX2", heights: []int{4, 2, 1}, vectors: 2,
		prepare: func() {
			m.ins("VPCMPEQW Y15, Y15, Y15")
			m.ins("VPSRLW $15, Y15, Y15")
		},
		addLanes: func(sum, row, query, temp vec) {
			m.ins("VPMADDUBSW Y%d, Y%d, Y%d", query, row, temp)
			m.ins("VPMADDWD Y15, Y%[1]d, Y%[1]d", temp)
			m.compute(opIntAdd, sum, []vec{sum, temp}, 0)
		},
	})
}

func (m *avx512) byteDots() []byteDot {
	return m.newByteDot(byteDot{
		name: "VNNI", heights: []int{6, 3, 1}, vectors: 4,
		prepare:  func() {},
		addLanes: func(sum, row, query, _ vec) { m.ins("VPDPBUSD Z%d, Z%d, Z%d", query, row, sum) },
	})
}
