package main

// pixels defines the steps that turn a decoded image into a row.
func (c *catalogue) pixels() {
	c.assign("ClampFixed", "takes each element of words as an int32 with 8 bits of fraction. It sets\ndst to the whole part, held within [0, high] and divided by unit.", func(k *kernel) *value {
		whole := toFloat(shiftSigned(k.input("words", block), 8))
		return div(atMost(atLeast(whole, 0), k.input("high", scalar)), k.input("unit", scalar))
	})
}
