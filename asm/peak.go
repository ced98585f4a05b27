package asm

// PeakFMA runs rounds of multiply-adds that touch no memory, and returns the
// number of floating-point operations. Timing it measures one core's peak.
func PeakFMA(rounds int) (flops float64) {
	const chains, roundsPerCall = 12, callElements
	for left := rounds; left > 0; left -= roundsPerCall {
		c := call{rows: min(left, roundsPerCall)}
		c.peak()
	}
	lanes := Lanes()
	if active == Go {
		lanes = 1
	}
	return 2 * chains * float64(lanes) * float64(rounds)
}

func peakGo(c *call) {
	var s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11 float32
	a := c.scalars[0]
	for range c.rows {
		s0, s1, s2, s3, s4, s5 = s0+s0*a, s1+s1*a, s2+s2*a, s3+s3*a, s4+s4*a, s5+s5*a
		s6, s7, s8, s9, s10, s11 = s6+s6*a, s7+s7*a, s8+s8*a, s9+s9*a, s10+s10*a, s11+s11*a
	}
	c.scalars[0] = s0 + s1 + s2 + s3 + s4 + s5 + s6 + s7 + s8 + s9 + s10 + s11
}
