package main

// selection defines the steps that pick the least of some distances.
func (c *catalogue) selection() {
	c.accumulate("LowerToColumnMin", "lowers dst[j] to the least x[i,j]. A NaN leaves its column's result unspecified.", perColumn, func(k *kernel, old *value) *value {
		return atMost(old, k.input("x", block))
	})
	c.accumulate("countBelow", "adds to dst[j] the number of i with others[i] < x[i,j]. All hold the bits of integers under 2³¹.", perColumn, func(k *kernel, old *value) *value {
		x := k.input("x", block)
		return intSub(old, shiftSigned(intSub(k.input("others", perRow), x), 31))
	})
}
