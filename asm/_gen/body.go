package main

import (
	"fmt"
	"slices"
)

// A body assigns vector registers to a kernel's steps and writes them. The
// copies of an unrolled body are interleaved, for cores that run in order.
type body struct {
	m         isa
	kernel    *kernel
	constants *constantTable
	unroll    int
	loops     []int // the copies in each of a row's loops
	lastUse   map[*value]*value

	pinned map[*value]vec // uniform values that keep a register; others are read at each use
	sums   []vec          // one running sum for each copy
	// held is the per-column result that the sums stand in for, if the kernel writes nothing else.
	held *param
	// columns holds the lanes' next column numbers, and columnStep their count.
	columns, columnStep vec
	free                []vec
}

// planBody picks the most unrolling that fits the registers, and gives those
// left over to constants and scalars.
func planBody(m isa, k *kernel, constants *constantTable) *body {
	b := &body{m: m, kernel: k, constants: constants, lastUse: map[*value]*value{}, pinned: map[*value]vec{}}
	steps := 0
	for _, v := range k.steps {
		for _, in := range v.in {
			b.lastUse[in] = v
		}
		if !v.uniform() {
			steps++
		}
	}
	for v := range vec(m.traits().vectors - m.traits().tailVectors) {
		b.free = append(b.free, v)
	}
	if k.find(opColumn) != nil {
		b.columns, b.columnStep = b.take(), b.take()
	}
	sums := 0
	if b.held = k.columnResult(); b.held != nil || k.find(opSum) != nil {
		sums = 1
	}
	for b.unroll = 4; b.unroll > 1; b.unroll /= 2 {
		if (b.unroll*steps <= maxBodySteps || sums == 0 || m.traits().smallCores) && b.peakUse()+b.unroll*sums <= len(b.free) {
			break
		}
	}
	if b.loops = descending(b.unroll); b.unroll == 4 && b.unroll*steps > maxBodySteps && !m.traits().smallCores {
		b.loops = []int{4, 2, 1} // on a narrow row, a long body would wait for itself
	}
	for range b.unroll * sums {
		b.sums = append(b.sums, b.take())
	}
	for _, v := range k.steps {
		if (v.op == opConstant || v.op == opScalar) && b.peakUse() < len(b.free) {
			b.pinned[v] = b.take()
		}
	}
	return b
}

// peakUse bounds the registers that emit takes from the free list at one time.
func (b *body) peakUse() int {
	live, peak := 0, 2 // endRow needs a temporary
	for _, v := range b.kernel.steps {
		if v.uniform() {
			continue
		}
		reread := 0
		for _, in := range distinct(v.in) {
			if _, pinned := b.pinned[in]; in.uniform() && !pinned {
				reread++
			}
		}
		before := live
		live += b.unroll*len(b.results(v)) - b.unroll*len(b.dying(v))
		// Each copy frees its inputs before the next takes a register.
		peak = max(peak, max(before, live)+1+reread)
		if b.copiesAddend(v) {
			peak = max(peak, before+b.unroll+reread)
		}
	}
	return peak
}

// copiesAddend reports whether v is a multiply-add that must start from a copy of its addend.
func (b *body) copiesAddend(v *value) bool {
	return v.op == opMulAdd && !b.m.traits().overwritesFactor && !slices.Contains(b.dying(v), v.in[2])
}

// results lists v if a later step reads it.
func (b *body) results(v *value) []*value {
	if b.lastUse[v] == nil {
		return nil
	}
	return []*value{v}
}

// dying lists the lane-wise inputs that no step after v reads.
func (b *body) dying(v *value) []*value {
	return slices.DeleteFunc(distinct(v.in), func(in *value) bool { return in.uniform() || b.lastUse[in] != v })
}

func distinct(values []*value) []*value {
	sorted := slices.SortedFunc(slices.Values(values), func(a, b *value) int { return a.id - b.id })
	return slices.Compact(sorted)
}

func (b *body) take() vec {
	slices.Sort(b.free)
	v := b.free[0]
	b.free = b.free[1:]
	return v
}

func (b *body) loadUniform(dst vec, v *value) {
	switch v.op {
	case opConstant:
		b.m.constant(dst, b.constants.index[v.bits])
	case opScalar:
		b.m.broadcastField(dst, field(fmt.Sprintf("call_scalars+%d", 4*v.param.slot)))
	case opPerRow:
		b.m.broadcast(dst, cursor(v.param))
	}
}

func (b *body) loadPinned() {
	for _, v := range b.kernel.steps {
		if r, ok := b.pinned[v]; ok {
			b.loadUniform(r, v)
		}
	}
}

func (b *body) beginRow() {
	for _, sum := range b.sums {
		b.m.zero(sum)
	}
	if b.kernel.find(opColumn) != nil {
		b.m.laneNumbers(b.columns)
		b.m.broadcastField(b.columnStep, "call_firstColumn")
		b.m.compute(opIntAdd, b.columns, []vec{b.columns, b.columnStep}, 0)
		b.m.constant(b.columnStep, b.constants.index[uint32(b.m.traits().lanes)])
	}
}

func (b *body) endRow() {
	if sum := b.kernel.find(opSum); sum != nil {
		for _, other := range b.sums[1:] {
			b.m.compute(opAdd, b.sums[0], []vec{b.sums[0], other}, 0)
		}
		b.m.addAcross(cursor(sum.param), b.sums[0], b.free[0])
	}
}

// emit writes the kernel for some adjacent vectors, or for a tail.
func (b *body) emit(copies int, tail bool) {
	homes := map[*value][]vec{}
	for _, v := range b.kernel.steps {
		if v.uniform() {
			continue
		}
		if v.op == opLoad {
			homes[v] = b.load(v.param, copies, tail)
			continue
		}
		var reread []vec
		for _, in := range distinct(v.in) {
			if !in.uniform() {
				continue
			}
			r, pinned := b.pinned[in]
			if !pinned {
				r = b.take()
				reread = append(reread, r)
				b.loadUniform(r, in)
			}
			homes[in] = slices.Repeat([]vec{r}, copies)
		}
		var addends []vec
		for c := 0; c < copies && b.copiesAddend(v); c++ {
			addends = append(addends, b.take())
			b.m.copy(addends[c], homes[v.in[2]][c])
		}
		for c := range copies {
			var in, dying []vec
			for _, x := range v.in {
				in = append(in, homes[x][c])
			}
			for _, x := range b.dying(v) {
				dying = append(dying, homes[x][c])
			}
			if addends != nil {
				in[2], dying = addends[c], append(dying, addends[c])
			}
			if b.results(v) != nil {
				dst := b.destination(v.op, in, dying)
				dying = slices.DeleteFunc(dying, func(r vec) bool { return r == dst })
				homes[v] = append(homes[v], dst)
				b.produce(v, dst, in)
			} else {
				b.consume(v, in[0], c, tail)
			}
			b.free = append(b.free, slices.DeleteFunc(dying, func(r vec) bool { return slices.Contains(b.sums, r) })...)
		}
		b.free = append(b.free, reread...)
	}
}

// destination reuses an input's register where the instruction allows it.
func (b *body) destination(op opcode, in, dying []vec) vec {
	switch {
	case op == opMulAdd && slices.Contains(dying, in[2]):
		return in[2]
	case len(dying) == 0, op == opSelect:
		return b.take()
	}
	return dying[0]
}

// load returns the registers that hold each copy's part of p.
func (b *body) load(p *param, copies int, tail bool) (homes []vec) {
	if p == b.held {
		return b.sums[:copies]
	}
	for range copies {
		homes = append(homes, b.take())
	}
	if tail {
		b.m.loadTail(homes[0], cursor(p), 0)
	} else {
		b.m.loadAll(homes, cursor(p))
	}
	return homes
}

func (b *body) produce(v *value, dst vec, in []vec) {
	if v.op != opColumn {
		b.m.compute(v.op, dst, in, v.shift)
		return
	}
	b.m.copy(dst, b.columns)
	b.m.compute(opIntAdd, b.columns, []vec{b.columns, b.columnStep}, 0)
}

func (b *body) consume(v *value, src vec, c int, tail bool) {
	switch {
	case v.param == b.held:
		if src != b.sums[c] {
			b.m.copy(b.sums[c], src)
		}
	case v.op == opSum:
		if tail {
			b.m.keepTail(src)
		}
		b.m.compute(opAdd, b.sums[c], []vec{b.sums[c], src}, 0)
	case tail:
		b.m.storeTail(src, cursor(v.param), 0)
	default:
		b.m.store(src, cursor(v.param), c*b.m.traits().vectorBytes())
	}
}
