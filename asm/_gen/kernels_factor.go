package main

// factorisations defines the steps of Gram–Schmidt, Householder, Givens and Jacobi.
func (c *catalogue) factorisations() {
	c.accumulate("SubtractRows", "subtracts Σᵢ weights[i]·x[i,j] from dst[j], one row after another.", perColumn, func(k *kernel, old *value) *value {
		return sub(old, mul(k.input("x", block), k.input("weights", perRow)))
	})
	c.accumulate("SubtractOuter", "subtracts u[i]·v[j] from dst[i,j].", block, func(k *kernel, old *value) *value {
		return sub(old, mul(k.input("u", perRow), k.input("v", perColumn)))
	})
	c.accumulate("SubtractOuters", "subtracts u[i]·v[j] + x[i]·y[j] from dst[i,j].", block, func(k *kernel, old *value) *value {
		first := mul(k.input("u", perRow), k.input("v", perColumn))
		return sub(old, mulAdd(k.input("x", perRow), k.input("y", perColumn), first))
	})
	turn := func(angles layout) func(k *kernel) {
		return func(k *kernel) {
			upper, lower := k.param("upper", block), k.param("lower", block)
			a, b := k.read(upper), k.read(lower)
			cos, sin := k.input("cos", angles), k.input("sin", angles)
			k.write(lower, sub(mul(b, cos), mul(a, sin)))
			k.write(upper, mulAdd(a, cos, mul(b, sin)))
		}
	}
	c.define("rotate", "", turn(perRow))
	c.define("TurnColumns", "sets upper and lower to cos[j]·upper + sin[j]·lower and cos[j]·lower − sin[j]·upper.", turn(perColumn))
	c.define("JacobiAngles", "sets cos and sin to the least turn that makes [upper joint; joint lower] diagonal.\nThe entries should be at most 1 in size, since a joint under 2⁻³⁰ counts as 0.", func(k *kernel) {
		cos, sin := k.param("cos", block), k.param("sin", block)
		gap := mul(sub(k.input("upper", block), k.input("lower", block)), 0.5)
		joint := flush(k.input("joint", block), 0x1p-30)
		size := atLeast(abs(gap), 0x1p-60)
		tan := div(xor(joint, and(gap, signBit)), add(size, sqrt(mulAdd(size, size, mul(joint, joint)))))
		c := div(1, sqrt(mulAdd(tan, tan, 1)))
		k.write(sin, mul(tan, c))
		k.write(cos, c)
	})
}
