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

// rounding defines the steps that make a code.
func (c *catalogue) rounding() {
	c.accumulate("raiseToMagnitudes", "", perColumn, func(k *kernel, old *value) *value {
		// This is the greater of the two as integers, so that a NaN wins.
		gap := intSub(old, abs(k.input("x", block)))
		return intSub(old, and(gap, shiftSigned(gap, 31)))
	})
	c.reduce("addRowSums", "", func(k *kernel) *value { return k.input("x", block) })
	// Each row of x adds a byte to the top of the words, which the next rows move down.
	c.define("roundToBytes", "", func(k *kernel) {
		missed, words, whole := k.param("missed", perRow), k.param("words", block), k.param("whole", block)
		const shift = 1.5 * (1 << mantissaBits) // adding it rounds to a whole number, which then stands in the low bits
		exact, old := mul(k.input("x", block), k.input("factor", scalar)), k.read(words)
		shifted := add(exact, shift)
		rounded := sub(shifted, shift)
		miss := sub(exact, rounded)
		k.sum(missed, mul(miss, miss))
		k.write(words, or(shiftRight(old, 8), shiftLeft(shifted, 24)))
		k.write(whole, rounded)
	})
}
