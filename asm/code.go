package asm

import "math"

// A Code is a vector y rounded to scale·c, for bytes c, together with a bound
// on how far that moved it. Its zero value is ready, and reuses its memory.
type Code struct {
	// Slack is at least ‖y − scale·c‖. The caller may raise it.
	Slack float32

	bytes []int8 // padded with zeros to whole words of four, and past its length to whole lines
	sum   int32
	scale float32
	norm  float32 // a little under ‖scale·c‖², which outweighs Filter's rounding
}

const (
	// MaxCodeWidth is the longest vector whose dot products fit in 32 bits.
	MaxCodeWidth = 1 << 16

	// Vectors whose largest value lies outside these bounds are rounded to
	// zero, which keeps every square and product a normal float32.
	leastCoded, mostCoded = 0x1p-40, 0x1p40

	// margin is a relative error that exceeds that of a few float32 operations.
	margin = 0x1p-20
)

// RoundRow sets c to y, as Codes.Set takes it. If y has a value that is not
// finite or is above 2⁴⁰, the slack is infinite.
func (c *Code) RoundRow(y []float32) { c.round(y, math.MaxInt8) }

// RoundQuery is RoundRow for Codes.Filter, which on some CPUs takes fewer bits.
func (c *Code) RoundQuery(y []float32) { c.round(y, activeFilter().queryRange) }

func (c *Code) round(y []float32, top float32) {
	if len(y) > MaxCodeWidth {
		panic("asm: vector is too long for a code")
	}
	room := (len(y) + 4*lineWords - 1) &^ (4*lineWords - 1)
	if cap(c.bytes) < room {
		c.bytes = make([]int8, room)
	}
	clear(c.bytes[:room])
	*c = Code{bytes: c.bytes[:(len(y)+3)&^3]}
	root := math.Sqrt(float64(len(y)))
	largest := largestMagnitude(y)
	switch {
	case !(largest <= mostCoded):
		c.Slack = float32(math.Inf(1))
		return
	case largest < leastCoded:
		c.Slack = float32(2 * leastCoded * root)
		return
	}

	// Adding shift rounds to a whole number, which then stands in the sum's low bits.
	const shift = 1.5 * (1 << 23)
	var (
		sum, norm int32
		missed    float32
	)
	factor, bytes := top/largest, c.bytes[:len(y)]
	for j, v := range y {
		exact := float32(v * factor)
		shifted := exact + shift
		b := int8(math.Float32bits(shifted))
		miss := exact - (shifted - shift)
		bytes[j], sum, norm, missed = b, sum+int32(b), norm+int32(b)*int32(b), missed+miss*miss
	}
	c.sum, c.scale = sum, 1/factor
	scale := float64(c.scale)
	c.norm = float32(scale * scale * float64(norm) * (1 - margin))
	c.Slack = float32(scale * (math.Sqrt(float64(missed))*(1+margin*float64(len(y)+1)/8) + margin*float64(top)*root))
}

// largestMagnitude compares bits, by which magnitudes sort with NaN on top.
func largestMagnitude(y []float32) float32 {
	var even, odd uint32
	for ; len(y) >= 2; y = y[2:] {
		even, odd = max(even, math.Float32bits(y[0])<<1), max(odd, math.Float32bits(y[1])<<1)
	}
	if len(y) > 0 {
		even = max(even, math.Float32bits(y[0])<<1)
	}
	return math.Float32frombits(max(even, odd) >> 1)
}
