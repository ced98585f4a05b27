package main

import "math"

// densities defines the steps of a log-sum-exp of Gaussians, with a query in each column.
func (c *catalogue) densities() {
	c.accumulate("AddSquaredGaps", "adds Σᵢ weights[i]·(x[i,j] − centre[i])² to dst[j], one row after another.", perColumn, func(k *kernel, old *value) *value {
		gap := sub(k.input("x", block), k.input("centre", perRow))
		return mulAdd(mul(gap, k.input("weights", perRow)), gap, old)
	})
	c.accumulate("RaiseToColumnMax", "raises dst[j] to the greatest x[i,j]. A NaN leaves its column's result unspecified.", perColumn, func(k *kernel, old *value) *value {
		return atLeast(old, k.input("x", block))
	})
	c.accumulate("AddColumnExps", "adds Σᵢ exp(x[i,j] − shift[j]) to dst[j], one row after another. Each\nterm is within 1e-5 of its size. Exponents must be under 80, and those under −70 count as −70.", perColumn, func(k *kernel, old *value) *value {
		return addRoughExp(old, sub(k.input("x", block), k.input("shift", perColumn)))
	})
	c.accumulate("AddScaledColumnExps", "is AddColumnExps with each exponent multiplied by scale.", perColumn, func(k *kernel, old *value) *value {
		return addRoughExp(old, mul(sub(k.input("x", block), k.input("shift", perColumn)), k.input("scale", scalar)))
	})
}

func addRoughExp(sum, x *value) *value {
	x = atLeast(x, -70)
	rounded := mulAdd(x, math.Log2E, roundingShift)
	fraction := mulAdd(x, math.Log2E, sub(roundingShift, rounded))
	return mulAdd(polynomial(fraction, 4, -0.5, 0.5, math.Exp2), shiftLeft(rounded, mantissaBits), sum)
}
