package main

import "fmt"

// A laneTile is the inner loop of a product whose left factor has adjacent steps,
// of floats or of words of bytes. NEON multiplies by any lane of a register,
// so one load brings four steps of a row.
type laneTile struct {
	m    *neon
	sums [][]vec
	free []vec
	// The loop moves firstRow and the registers after it along A's rows, and
	// bCursor through B by bStep. It counts down stepsLeft, which is at least 1.
	firstRow, bCursor, bStep, stepsLeft reg
	mulAdd                              func(sum, v, factors vec, lane int)
}

func (t laneTile) emit() {
	m, rest, done := t.m, t.m.newLabel("rest"), t.m.newLabel("done")
	m.ins("SUBS $4, R%d", t.stepsLeft)
	m.ins("BLT %s", rest)
	loop := m.tileLoop("fours", len(t.sums))
	t.steps(4)
	m.ins("SUBS $4, R%d", t.stepsLeft)
	m.ins("BGE %s", loop)
	m.label(rest)
	m.ins("ADDS $4, R%d", t.stepsLeft)
	m.ins("BEQ %s", done)
	loop = m.tileLoop("ones", len(t.sums))
	t.steps(1)
	m.countDown(t.stepsLeft, loop)
	m.label(done)
}

// steps holds one step or four of each row of A, while B passes through the
// registers left over: by rows, or if two rows do not fit by single vectors.
func (t laneTile) steps(count int) {
	m, width := t.m, len(t.sums[0])
	free, a := t.free[:len(t.free)-len(t.sums)], t.free[len(t.free)-len(t.sums):]
	run := width
	if len(free) < 2*run {
		run = 1
	}
	slots := len(free) / run
	b := func(n int) []vec { return free[n%slots*run:][:run] }
	pipeline(count*width/run, slots, func(n int) {
		if j := n % width; run == width {
			m.loadStepping(b(n), t.bCursor, t.bStep)
		} else if m.load(b(n)[0], t.bCursor, 16*j); j == width-1 {
			m.add(t.bCursor, t.bStep)
		}
		for i := 0; n == 0 && i < len(a); i++ {
			m.ins("FMOV%s.P %d(R%d), F%d", neonSizes[count], 4*count, t.firstRow+reg(i), a[i])
		}
	}, func(n int) {
		step, first := n*run/width, n*run%width
		for j, v := range b(n) {
			for i, sums := range t.sums {
				t.mulAdd(sums[first+j], v, a[i], step)
			}
		}
	})
}

// neonSizes names the loads of one lane, two and four.
var neonSizes = map[int]string{1: "S", 2: "D", 4: "Q"}

// loadStepping is loadNext with a step of its own.
func (m *neon) loadStepping(dst []vec, cursor, step reg) {
	m.ins("VLD1.P (R%d)(R%d), %s", cursor, step, registerList(dst))
}

// tileLoop opens a loop, under a label by which asm/_estimate knows it.
func (m *neon) tileLoop(kind string, height int) string {
	loop := m.newLabel(fmt.Sprintf("%s%drows", kind, height))
	m.alignLoop()
	m.label(loop)
	return loop
}
