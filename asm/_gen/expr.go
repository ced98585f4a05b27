package main

import "math"

// An opcode is a lane-wise operation.
type opcode int

const (
	opConstant opcode = iota
	opScalar          // a float32 argument
	opPerRow          // the row's entry of a per-row operand
	opLoad
	opColumn // the lane's column number
	opStore
	opSum // adds to the row's entry of a per-row operand

	opAdd
	opSub
	opMul
	opDiv
	opSqrt
	opMulAdd  // in[0]·in[1] + in[2]
	opAtLeast // in[0], raised to the bound in[1]; NaN stays
	opAtMost
	opSelect // in[2] where in[0] < in[1], and otherwise in[3]
	opToFloat

	// The rest work on the lanes' bits.
	opAnd
	opOr
	opXor
	opIntAdd
	opIntSub
	opIntMul
	opShiftLeft
	opShiftRight
	opShiftSigned
)

// A value is one step of a kernel, and its result.
type value struct {
	kernel *kernel
	id     int
	op     opcode
	in     []*value
	param  *param // of a load, store, sum, scalar or per-row value
	bits   uint32 // of a constant
	shift  int
}

// uniform reports whether all lanes of v are alike, and can be read again from memory.
func (v *value) uniform() bool { return v.op <= opPerRow }

// A layout says how a parameter lines up with a kernel's rows and columns.
type layout int

const (
	block layout = iota
	perColumn
	perRow
	scalar
)

// A param is a parameter of a kernel's Go function.
type param struct {
	name    string
	layout  layout
	slot    int // among the scalars, or among the other operands
	written bool
	integer bool
}

// A kernel is a function of each element of some blocks of one shape.
type kernel struct {
	name, doc         string
	params            []*param
	operands, scalars int
	steps             []*value
}

func (k *kernel) step(v value) *value {
	v.kernel, v.id = k, len(k.steps)
	k.steps = append(k.steps, &v)
	return &v
}

func (k *kernel) param(name string, l layout) *param {
	count := &k.operands
	if l == scalar {
		count = &k.scalars
	}
	p := &param{name: name, layout: l, slot: *count}
	*count++
	k.params = append(k.params, p)
	return p
}

// input declares a parameter and reads it.
func (k *kernel) input(name string, l layout) *value { return k.read(k.param(name, l)) }

func (k *kernel) read(p *param) *value {
	op := map[layout]opcode{block: opLoad, perColumn: opLoad, perRow: opPerRow, scalar: opScalar}[p.layout]
	return k.step(value{op: op, param: p})
}

// write stores v. A kernel reads everything first, so that it can work in place.
func (k *kernel) write(p *param, v *value) {
	p.written = true
	k.step(value{op: opStore, param: p, in: []*value{v}})
}

// sum adds v, over the row, to the row's entry of p.
func (k *kernel) sum(p *param, v *value) {
	p.written = true
	k.step(value{op: opSum, param: p, in: []*value{v}})
}

func (k *kernel) column() *value { return k.step(value{op: opColumn}) }

// find returns the kernel's first step with the given operation, or nil.
func (k *kernel) find(op opcode) *value {
	for _, v := range k.steps {
		if v.op == op {
			return v
		}
	}
	return nil
}

// A term is a *value, a float64 or int for that float32, or a uint32 for those bits.
type term any

func (k *kernel) valueOf(t term) *value {
	var bits uint32
	switch t := t.(type) {
	case *value:
		return t
	case int:
		bits = math.Float32bits(float32(t))
	case float64:
		bits = math.Float32bits(float32(t))
	default:
		bits = t.(uint32)
	}
	for _, v := range k.steps {
		if v.op == opConstant && v.bits == bits {
			return v
		}
	}
	return k.step(value{op: opConstant, bits: bits})
}

// apply adds a step to the kernel that the terms belong to.
func apply(op opcode, terms ...term) *value {
	var k *kernel
	for _, t := range terms {
		if v, ok := t.(*value); ok {
			k = v.kernel
		}
	}
	in := make([]*value, len(terms))
	for i, t := range terms {
		in[i] = k.valueOf(t)
	}
	return k.step(value{op: op, in: in})
}

func shifted(op opcode, a *value, n int) *value {
	v := apply(op, a)
	v.shift = n
	return v
}

func add(a, b term) *value          { return apply(opAdd, a, b) }
func sub(a, b term) *value          { return apply(opSub, a, b) }
func mul(a, b term) *value          { return apply(opMul, a, b) }
func div(a, b term) *value          { return apply(opDiv, a, b) }
func sqrt(a term) *value            { return apply(opSqrt, a) }
func mulAdd(a, b, c term) *value    { return apply(opMulAdd, a, b, c) }
func atLeast(a, bound term) *value  { return apply(opAtLeast, a, bound) }
func atMost(a, bound term) *value   { return apply(opAtMost, a, bound) }
func ifLess(a, b, x, y term) *value { return apply(opSelect, a, b, x, y) }
func toFloat(a term) *value         { return apply(opToFloat, a) }
func and(a, b term) *value          { return apply(opAnd, a, b) }
func or(a, b term) *value           { return apply(opOr, a, b) }
func xor(a, b term) *value          { return apply(opXor, a, b) }
func intSub(a, b term) *value       { return apply(opIntSub, a, b) }
func intMul(a, b term) *value       { return apply(opIntMul, a, b) }

func shiftLeft(a *value, n int) *value   { return shifted(opShiftLeft, a, n) }
func shiftRight(a *value, n int) *value  { return shifted(opShiftRight, a, n) }
func shiftSigned(a *value, n int) *value { return shifted(opShiftSigned, a, n) }

// A constantTable lists the constants of all kernels, each once.
type constantTable struct {
	bits  []uint32
	index map[uint32]int
}

func newConstantTable(kernels []*kernel) *constantTable {
	// The table opens with the integers up to the widest vector's lanes, for column numbers.
	t := &constantTable{index: map[uint32]int{}}
	for n := range 17 {
		t.index[uint32(n)] = n
		t.bits = append(t.bits, uint32(n))
	}
	for _, k := range kernels {
		for _, v := range k.steps {
			if _, known := t.index[v.bits]; v.op == opConstant && !known {
				t.index[v.bits] = len(t.bits)
				t.bits = append(t.bits, v.bits)
			}
		}
	}
	return t
}
