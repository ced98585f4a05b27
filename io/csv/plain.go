package csv

// This file is the fast path, for numbers like -12.5 and 1.25e-03. It gives the
// same bits as strconv.ParseFloat, and finds a cell's end as it goes.

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// maxDigits always fit a uint64.
const maxDigits = 19

// powersOfFive holds all that are below 2⁶³.
var powersOfFive = [...]uint64{
	1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125,
	1e10 >> 10, 1e11 >> 11, 1e12 >> 12, 1e13 >> 13, 1e14 >> 14, 1e15 >> 15, 1e16 >> 16, 1e17 >> 17, 1e18 >> 18,
	1e19 >> 19, 1e20 >> 20, 1e21 >> 21, 1e22 >> 22, 1e23 >> 23, 1e24 >> 24, 1e25 >> 25, 1e26 >> 26, 1e27 >> 27,
}

// exactPowersOfTen holds all that a float64 does.
var exactPowersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// scanPlain returns the plain number that text starts with, and its length,
// which is 0 if there is none. With a decimal mark of 0 it takes no fraction.
func scanPlain(text []byte, decimal byte) (v float64, n int) {
	if len(text) == 0 {
		return 0, 0
	}
	var sign, digits uint64
	if text[0] == '-' {
		sign = 1
	}
	for n = int(sign); n < len(text) && text[n]-'0' <= 9; n++ {
		digits = 10*digits + uint64(text[n]-'0')
	}
	count, exponent := n-int(sign), 0
	if n < len(text) && text[n] == decimal && decimal != 0 {
		var places int
		if digits, places = appendDigits(digits, text[n+1:]); places == 0 {
			return 0, 0
		}
		n, count, exponent = n+1+places, count+places, -places
	}
	if n+3 < len(text) && text[n]|0x20 == 'e' {
		direction, tens, ones := text[n+1], text[n+2]-'0', text[n+3]-'0'
		if direction != '+' && direction != '-' || tens > 9 || ones > 9 {
			return 0, 0
		}
		n, exponent = n+4, exponent+(','-int(direction))*int(10*tens+ones) // the comma lies between + and -
	}
	switch {
	case count == 0 || count > maxDigits || exponent > 0 || -exponent >= len(powersOfFive):
		return 0, 0
	case exponent == 0 || digits == 0:
		v = float64(digits)
	case digits <= 1<<53 && -exponent < len(exactPowersOfTen): // both operands are exact, so there is one rounding
		v = float64(int64(digits)) / exactPowersOfTen[-exponent]
	default:
		v = divide(digits, -exponent)
	}
	// Signs follow no pattern, so a branch here would be mispredicted.
	return math.Float64frombits(math.Float64bits(v) | sign<<63), n
}

// appendDigits extends a number by the n digits that text starts with. It takes
// the first sixteen without a branch, since their count is hard to predict.
func appendDigits(number uint64, text []byte) (_ uint64, n int) {
	if len(text) >= 16 {
		first, second := binary.LittleEndian.Uint64(text)^'0'*eachByte, binary.LittleEndian.Uint64(text[8:])^'0'*eachByte
		run := leadingDigits(first)
		more := leadingDigits(second) * (run / 8)
		number = number*powersOfFive[run]<<run + valueOf(first, run)
		number = number*powersOfFive[more]<<more + valueOf(second, more)
		if n = int(run + more); n < 16 {
			return number, n
		}
	}
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		number = 10*number + uint64(text[n]-'0')
	}
	return number, n
}

const eachByte = 0x0101010101010101

// leadingDigits counts the bytes of word, from the lowest, before the first above 9.
func leadingDigits(word uint64) uint {
	return uint(bits.TrailingZeros64((word+0x76*eachByte|word)&(0x80*eachByte))) / 8
}

// valueOf returns the number whose digits are the lowest n bytes of word, by joining them in pairs.
func valueOf(word uint64, n uint) uint64 {
	word <<= 64 - 8*n
	word = (10*word + word>>8) & 0x00ff00ff00ff00ff
	word = (100*word + word>>16) & 0x0000ffff0000ffff
	return uint64(uint32(10000*word + word>>32))
}

// divide returns a/10ᵖ, correctly rounded, for an a that is not 0.
func divide(a uint64, p int) float64 {
	b := powersOfFive[p]
	aShift, bShift := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<aShift, b<<bShift
	quotient, remainder := bits.Div64(a>>2, a<<62, b)
	// The quotient has 62 bits or more; its last can stand for the remainder.
	scale := math.Float64frombits(uint64(1023+bShift-aShift-62-p) << 52)
	return float64(int64(quotient|min(remainder, 1))) * scale
}
