package main

import (
	"fmt"
	"math"
	"strconv"
)

// twinFile writes each element-wise kernel in plain Go.
func twinFile(kernels []*kernel) []byte {
	var out source
	out.header("")
	out.printf("package asm\n\nimport \"math\"\n")
	writeSwitch(&out, kernels, "Go")
	for _, k := range kernels {
		writeTwin(&out, k)
	}
	return out.Bytes()
}

func writeTwin(out *source, k *kernel) {
	out.printf("\nfunc %s(c *call) {\ncols := c.cols\nfor i := range c.rows {\n", symbol(k, "Go"))
	for _, p := range k.params {
		switch p.layout {
		case scalar:
			out.printf("%s := c.scalars[%d]\n", p.name, p.slot)
		case perRow:
			element := map[bool]string{false: "float32", true: "uint32"}[p.integer]
			out.printf("%s := (*%s)(c.operands[%d].at(i))\n", p.name, element, p.slot)
		default:
			out.printf("%s := c.operands[%d].row(i, cols)\n", p.name, p.slot)
		}
	}
	sum := k.find(opSum)
	if sum != nil {
		out.printf("var sum float64\n")
	}
	out.printf("for j := range cols {\n")
	for _, v := range k.steps {
		switch {
		case v.uniform():
		case v.op == opStore:
			out.printf("%s[j] = %s\n", v.param.name, v.in[0].asFloat())
		case v.op == opSum:
			out.printf("sum += float64(%s)\n", v.in[0].asFloat())
		case v.op == opSelect:
			out.printf("v%d := ifLess(%s, %s, %s, %s)\n", v.id, v.in[0].asFloat(), v.in[1].asFloat(), v.in[2].asFloat(), v.in[3].asFloat())
		default:
			out.printf("v%d := %s\n", v.id, v.goExpression())
		}
	}
	out.printf("}\n")
	if sum != nil {
		out.printf("*%s += float32(sum)\n", sum.param.name)
	}
	out.printf("}\n}\n")
}

var goFormats = map[opcode]string{
	opAdd: "%s + %s", opSub: "%s - %s", opMul: "float32(%s * %s)", opDiv: "%s / %s", opMulAdd: "%s*%s + %s",
	opSqrt: "float32(math.Sqrt(float64(%s)))", opAtLeast: "atLeast(%s, %s)", opAtMost: "atMost(%s, %s)",
	opToFloat: "float32(int32(%s))", opAnd: "%s & %s", opOr: "%s | %s", opXor: "%s ^ %s",
	opIntAdd: "%s + %s", opIntSub: "%s - %s", opIntMul: "%s * %s",
	opShiftLeft: "%s << %d", opShiftRight: "%s >> %d", opShiftSigned: "uint32(int32(%s) >> %d)",
}

func (v *value) goExpression() string {
	switch v.op {
	case opLoad:
		return v.param.name + "[j]"
	case opColumn:
		return "c.firstColumn + uint32(j)"
	}
	var in []any
	for _, x := range v.in {
		if v.op >= opToFloat {
			in = append(in, x.asBits())
		} else {
			in = append(in, x.asFloat())
		}
	}
	if v.op >= opShiftLeft {
		in = append(in, v.shift)
	}
	return fmt.Sprintf(goFormats[v.op], in...)
}

// integer reports whether the twin holds v as a uint32.
func (v *value) integer() bool {
	return v.op >= opAnd || v.op == opColumn || v.op == opPerRow && v.param.integer
}

func (v *value) goName() string {
	switch v.op {
	case opScalar:
		return v.param.name
	case opPerRow:
		return "*" + v.param.name
	}
	return fmt.Sprint("v", v.id)
}

func (v *value) asFloat() string {
	f := float64(math.Float32frombits(v.bits))
	switch {
	case v.op == opConstant && !math.IsInf(f, 0) && !math.IsNaN(f):
		return strconv.FormatFloat(f, 'g', -1, 32)
	case v.op == opConstant || v.integer():
		return "math.Float32frombits(" + v.asBits() + ")"
	}
	return v.goName()
}

func (v *value) asBits() string {
	switch {
	case v.op == opConstant:
		return fmt.Sprintf("%#x", v.bits)
	case v.integer():
		return v.goName()
	}
	return "math.Float32bits(" + v.goName() + ")"
}
