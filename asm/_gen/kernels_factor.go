package main

// factorisations defines the steps of Gram–Schmidt, Householder and Givens.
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
	c.define("rotate", "", func(k *kernel) {
		upper, lower := k.param("upper", block), k.param("lower", block)
		a, b := k.read(upper), k.read(lower)
		cos, sin := k.input("cos", perRow), k.input("sin", perRow)
		k.write(lower, sub(mul(b, cos), mul(a, sin)))
		k.write(upper, mulAdd(a, cos, mul(b, sin)))
	})
}
