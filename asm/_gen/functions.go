package main

import "math"

const (
	signBit      = uint32(1 << 31)
	mantissaBits = 23
	// Adding roundingShift rounds a small number to an integer, which then
	// stands in the sum's low bits with the exponent's bias of 127 added.
	roundingShift = 1.5*(1<<mantissaBits) + 127
	// ln2High has so few bits that its product with any exponent is exact.
	ln2High = 355.0 / 512
	ln2Low  = math.Ln2 - ln2High
)

func abs(x *value) *value         { return and(x, ^signBit) }
func negativeAbs(x *value) *value { return or(x, signBit) }

// flush zeroes x where it is smaller than least. Subnormal numbers cost some
// CPUs a hundred cycles each, and decaying quantities would end among them.
func flush(x *value, least float64) *value { return ifLess(abs(x), least, 0, x) }

// polynomial evaluates, by Horner's rule, the polynomial of the given degree
// that meets f at the Chebyshev points of [lo, hi]. That is within a small
// factor of the best one.
func polynomial(x *value, degree int, lo, hi float64, f func(float64) float64) *value {
	n := degree + 1
	points, newton := make([]float64, n), make([]float64, n)
	for i := range points {
		points[i] = (lo+hi)/2 + (hi-lo)/2*math.Cos(math.Pi*(float64(i)+0.5)/float64(n))
		newton[i] = f(points[i])
	}
	for order := 1; order < n; order++ {
		for i := degree; i >= order; i-- {
			newton[i] = (newton[i] - newton[i-1]) / (points[i] - points[i-order])
		}
	}
	// Multiplying out Newton's form leaves the coefficient of xⁱ at i.
	for first := degree - 1; first >= 0; first-- {
		for i := first; i < degree; i++ {
			newton[i] -= points[first] * newton[i+1]
		}
	}
	sum := mulAdd(x, newton[degree], newton[degree-1])
	for i := degree - 2; i >= 0; i-- {
		sum = mulAdd(sum, x, newton[i])
	}
	return sum
}

// splitExp writes eˣ as 2ⁿ(1+p), and returns p and n+roundingShift.
func splitExp(x *value) (p, rounded *value) {
	rounded = mulAdd(x, math.Log2E, roundingShift)
	n := sub(rounded, roundingShift)
	r := mulAdd(n, -ln2Low, mulAdd(n, -ln2High, x))
	rest := polynomial(r, 5, -math.Ln2/2, math.Ln2/2, func(r float64) float64 { return (math.Expm1(r) - r) / (r * r) })
	return mulAdd(mul(rest, r), r, r), rounded
}

// exp covers the whole range. It applies 2ⁿ in two halves, so that results
// underflow gradually and overflow no sooner than they must.
func exp(x *value) *value {
	p, rounded := splitExp(atMost(atLeast(x, -104), 89))
	twiceBiased := intSub(rounded, math.Float32bits(roundingShift)-2*127)
	half := shiftRight(twiceBiased, 1)
	first := shiftLeft(half, mantissaBits)
	return mul(mulAdd(p, first, first), shiftLeft(intSub(twiceBiased, half), mantissaBits))
}

// splitDecay writes eˣ, for x ≤ 0, as scale·(1+p). The scale is 0 below the normal range.
func splitDecay(x *value) (p, scale *value) {
	p, rounded := splitExp(atLeast(x, -88))
	return p, shiftLeft(rounded, mantissaBits)
}

// decay returns e^−|x|.
func decay(x *value) *value {
	p, scale := splitDecay(negativeAbs(x))
	return mulAdd(p, scale, scale)
}

// decayMinusOne returns e^−|x| − 1, which keeps its precision near 0.
func decayMinusOne(x *value) *value {
	p, scale := splitDecay(negativeAbs(x))
	return mulAdd(p, scale, sub(scale, 1))
}

// sigmoidFrom and softplusFrom take e = decay(x), which cross-entropy shares between them.
func sigmoidFrom(x, e *value) *value { return div(ifLess(x, 0, e, 1), add(e, 1)) }

func softplusFrom(x, e *value) *value {
	ratio := polynomial(e, 9, 0, 1, func(e float64) float64 { return math.Log1p(e) / e })
	return mulAdd(ratio, e, atLeast(x, 0))
}

func tanh(x *value) *value {
	m := decayMinusOne(add(x, x))
	return or(abs(div(m, add(m, 2))), and(x, signBit))
}

// logNormal returns log(x·2^exponentShift) for a positive, normal x.
func logNormal(x, exponentShift *value) *value {
	// Split x into 2ᵉ(1+f), with 1+f between √½ and √2.
	exponent := shiftSigned(intSub(x, math.Float32bits(math.Sqrt2/2)), mantissaBits)
	f := sub(intSub(x, shiftLeft(exponent, mantissaBits)), 1)
	e := toFloat(exponent)
	if exponentShift != nil {
		e = add(e, exponentShift)
	}
	rest := polynomial(f, 8, math.Sqrt2/2-1, math.Sqrt2-1, func(f float64) float64 { return (math.Log1p(f) - f) / (f * f) })
	return mulAdd(e, ln2High, add(mulAdd(mul(rest, f), f, mul(e, ln2Low)), f))
}

func logarithm(x *value) *value {
	const leastNormal, quietNaN = 0x1p-126, uint32(0x7fc00000)
	y := logNormal(mul(x, ifLess(x, leastNormal, 0x1p23, 1)), ifLess(x, leastNormal, -23, 0))
	y = ifLess(x, math.Inf(1), y, x)
	y = ifLess(x, math.SmallestNonzeroFloat32, math.Inf(-1), y)
	return ifLess(x, 0, quietNaN, y)
}

// randomBits declares the rows' keys and hashes each with the column number.
// Noise is thus the same however rows are shared among threads.
func randomBits(k *kernel) *value {
	keys := k.param("keys", perRow)
	keys.integer = true
	// The golden ratio spreads the columns, and MurmurHash3's finaliser mixes.
	h := xor(intMul(k.column(), uint32(0x9e3779b9)), k.read(keys))
	h = intMul(xor(h, shiftRight(h, 16)), uint32(0x85ebca6b))
	h = intMul(xor(h, shiftRight(h, 13)), uint32(0xc2b2ae35))
	return xor(h, shiftRight(h, 16))
}

// uniform turns random bits into a number in [0, 1).
func uniform(bits *value) *value { return mul(toFloat(shiftRight(bits, 8)), 0x1p-24) }

// gaussian turns random bits into a standard normal number, by the inverse of
// its distribution function. For u in (−1, 1), √2·erfinv(u)/u is a gentle
// function of √−log(1−u²).
func gaussian(bits *value) *value {
	u := mul(toFloat(or(shiftSigned(bits, 8), uint32(1))), 0x1p-23)
	w := sqrt(abs(logNormal(mul(sub(1, u), add(u, 1)), nil)))
	return mul(u, polynomial(sub(w, 2), 10, -2, 2, func(centred float64) float64 {
		u := math.Sqrt(-math.Expm1(-(centred + 2) * (centred + 2)))
		return math.Sqrt2 * math.Erfinv(u) / u
	}))
}
