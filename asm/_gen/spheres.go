package main

import (
	"fmt"
	"slices"
)

// Integer registers of the spheres' kernel. A group's query i is read through firstProbe+i.
const (
	probesLeft reg = iota + 1
	probeCursor
	totalCursor
	spheresLeft
	levelCursor
	meanCursor
	coordinatesLeft
	firstProbe
)

// A tile has at most mostProbes queries, for want of registers to read more through.
const mostProbes = 6

// powerDegree is that of the monic polynomial for 2ˣ, whose coefficients package asm supplies.
const powerDegree = 4

// A sphereTile holds the exponents of one block at a few queries.
type sphereTile struct {
	m         isa
	exponents [][]vec
	totals    []vec
	pinned    []vec // the polynomial's coefficients, if there is room
	temps     []vec
}

// emitSpheres writes Spheres.Sum. Each exponent is raised and summed without leaving its register.
func emitSpheres(m isa) {
	out, t := m.listing(), m.traits()
	m.begin("spheres" + t.name)
	m.loadField(probesLeft, "spheresCall_queries")
	m.loadField(probeCursor, "spheresCall_probes")
	m.loadField(totalCursor, "spheresCall_totals")
	for _, height := range slices.Compact([]int{min(mostProbes, t.vectors/2*t.lanes/blockRows), 2, 1}) {
		group, done := out.newLabel("group"), out.newLabel("done")
		out.label(group)
		m.jumpIfBelow(probesLeft, height, done)
		newSphereTile(m, height).emit()
		m.addConst(probesLeft, -height)
		m.jump(group)
		out.label(done)
	}
	m.end()
}

func newSphereTile(m isa, height int) sphereTile {
	s, free := sphereTile{m: m}, vecs(0, m.traits().vectors)
	take := func(n int) (taken []vec) {
		taken, free = free[:n], free[n:]
		return taken
	}
	for range height {
		s.exponents = append(s.exponents, take(blockRows/m.traits().lanes))
	}
	if s.totals = take(height); len(free) > 3*powerDegree {
		s.pinned = take(powerDegree)
	}
	s.temps = free
	return s
}

func coefficientField(i int) field { return field(fmt.Sprintf("spheresCall_coefficients+%d", 4*i)) }

func (s sphereTile) emit() {
	m := s.m
	for i, v := range s.pinned {
		m.broadcastField(v, coefficientField(i))
	}
	for _, total := range s.totals {
		m.zero(total)
	}
	m.loadField(spheresLeft, "spheresCall_count")
	m.loadField(levelCursor, "spheresCall_levels")
	m.loadField(meanCursor, "spheresCall_means")
	block := m.listing().newLabel("block")
	m.listing().label(block)
	s.multiply()
	for i := range s.totals {
		s.raise(i)
	}
	m.addConst(levelCursor, columnBytes)
	m.addConst(meanCursor, 2*columnBytes) // past this block's weights and the next one's peaks
	m.countDown(spheresLeft, block)
	for _, total := range s.totals {
		m.addAcross(totalCursor, total, s.temps[0])
		m.addConst(totalCursor, 4)
		m.addField(probeCursor, "spheresCall_probeBytes")
	}
}

// multiply sets the exponents to the means' products with the probes, and leaves each probe's register at its two limits.
func (s sphereTile) multiply() {
	m, height := s.m, len(s.totals)
	for i, exponents := range s.exponents {
		if probe := firstProbe + reg(i); i == 0 {
			m.move(probe, probeCursor)
		} else {
			m.move(probe, probe-1)
			m.addField(probe, "spheresCall_probeBytes")
		}
		for _, v := range exponents {
			m.zero(v)
		}
	}
	coordinates, means := s.temps[:height], s.temps[height:]
	m.loadField(coordinatesLeft, "spheresCall_cols")
	loop := m.listing().newLabel("coordinate")
	m.alignLoop()
	m.listing().label(loop)
	for i, v := range coordinates {
		m.broadcast(v, firstProbe+reg(i))
		m.addConst(firstProbe+reg(i), 4)
	}
	pipeline(len(s.exponents[0]), len(means), func(j int) {
		m.load(means[j%len(means)], meanCursor, j*m.traits().vectorBytes())
	}, func(j int) {
		for i, exponents := range s.exponents {
			m.compute(opMulAdd, exponents[j], []vec{means[j%len(means)], coordinates[i], exponents[j]}, 0)
		}
	})
	m.addConst(meanCursor, columnBytes)
	m.countDown(coordinatesLeft, loop)
}

// raise adds the levels to query i's exponents, and 2 to the power of each to its total.
// It takes a few vectors through each step together, for cores that run in order.
func (s sphereTile) raise(i int) {
	m, probe, uniform := s.m, firstProbe+reg(i), s.temps[0]
	run := min(len(s.exponents[i]), (len(s.temps)-2)/2)
	for first := 0; first < len(s.exponents[i]); first += run {
		x, rounded, p, idle := s.exponents[i][first:][:run], s.temps[2:][:run], s.temps[2+run:][:run], s.temps[1]
		each := func(op opcode, dst []vec, in ...[]vec) {
			for j, v := range dst {
				var operands []vec
				for _, vectors := range in {
					operands = append(operands, vectors[j%len(vectors)])
				}
				m.compute(op, v, operands, mantissaBits)
			}
		}
		coefficient := func(k int) []vec {
			if s.pinned != nil {
				return s.pinned[k:][:1]
			}
			m.broadcastField(uniform, coefficientField(k))
			return []vec{uniform}
		}
		for j, v := range p {
			m.load(v, levelCursor, (first+j)*m.traits().vectorBytes())
		}
		each(opAdd, x, x, p)
		m.broadcast(uniform, probe)
		each(opAtLeast, x, x, []vec{uniform})
		m.move(coordinatesLeft, probe)
		m.addConst(coordinatesLeft, 4)
		m.broadcast(uniform, coordinatesLeft)
		each(opAdd, rounded, x, []vec{uniform})
		each(opSub, p, rounded, []vec{uniform})
		each(opSub, x, x, p)
		each(opShiftLeft, rounded, rounded)
		each(opAdd, p, x, coefficient(0))
		p = slices.Clone(p)
		for k := 1; k < powerDegree; k++ {
			c := coefficient(k)[0]
			for j, v := range p {
				if !m.traits().overwritesFactor { // the result then takes turns with the idle register
					p[j], idle = idle, v
				}
				m.compute(opMulAdd, p[j], []vec{v, x[j], c}, 0)
			}
		}
		for j, v := range p {
			m.compute(opMulAdd, s.totals[i], []vec{v, rounded[j], s.totals[i]}, 0)
		}
	}
}
