package asm

import (
	"math"
	"unsafe"
)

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

	var t tally
	factor, done := top/largest, 0
	for n := vectorStretch(len(y)); n > 0; n = vectorStretch(len(y) - done) {
		t.roundStretch(c.bytes[done:][:n], y[done:][:n], factor)
		done += n
	}
	t.roundEach(c.bytes[done:len(y)], y[done:], factor)
	c.sum, c.scale = t.sum, 1/factor
	scale := float64(c.scale)
	c.norm = float32(scale * scale * float64(t.norm) * (1 - margin))
	c.Slack = float32(scale * (math.Sqrt(float64(t.missed))*(1+margin*float64(len(y)+1)/8) + margin*float64(top)*root))
}

// A tally sums the bytes, their squares, and the squares of what rounding missed.
type tally struct {
	sum, norm int32
	missed    float32
}

const (
	// A stretch is a multiple of stretchStep values, and two of those repay the kernels' calls.
	stretchStep = 64
	// The squares of longestStretch bytes add up exactly in float32.
	longestStretch = 1024
)

// vectorStretch returns how many of the next n values are worth rounding together.
func vectorStretch(n int) int {
	if active == Go || n < 2*stretchStep {
		return 0
	}
	return min(n, longestStretch) &^ (stretchStep - 1)
}

// roundStretch gives each word a byte from each quarter of y, which spares it
// any shuffle. Dot products do not mind the order, as long as all codes share it.
func (t *tally) roundStretch(bytes []int8, y []float32, factor float32) {
	var (
		room   [longestStretch]float32
		missed [4]float32
		sums   [2]float32
	)
	quarter, whole := len(y)/4, room[:len(y)]
	words := unsafe.Slice((*float32)(unsafe.Pointer(&bytes[0])), quarter)
	roundToBytes(missed[:], Repeat(words, 4), Block{4, quarter, quarter, whole}, Block{4, quarter, quarter, y}, factor)
	addRowSums(sums[:1], Row(whole))
	AddRowDots(sums[1:], Row(whole), Row(whole))
	t.sum, t.norm = t.sum+int32(sums[0]), t.norm+int32(sums[1])
	t.missed += missed[0] + missed[1] + missed[2] + missed[3]
}

func (t *tally) roundEach(bytes []int8, y []float32, factor float32) {
	// Adding shift rounds to a whole number, which then stands in the sum's low bits.
	const shift = 1.5 * (1 << 23)
	sum, norm, missed := t.sum, t.norm, t.missed
	for j, v := range y[:len(bytes)] {
		exact := float32(v * factor)
		shifted := exact + shift
		b := int8(math.Float32bits(shifted))
		miss := exact - (shifted - shift)
		bytes[j], sum, norm, missed = b, sum+int32(b), norm+int32(b)*int32(b), missed+miss*miss
	}
	*t = tally{sum, norm, missed}
}

// largestMagnitude compares bits, by which magnitudes sort with NaN on top.
func largestMagnitude(y []float32) float32 {
	if vectorStretch(len(y)) > 0 {
		var columns [stretchStep]float32
		rows := len(y) / stretchStep
		raiseToMagnitudes(columns[:], Block{rows, stretchStep, stretchStep, y})
		raiseToMagnitudes(columns[:len(y)%stretchStep], Row(y[rows*stretchStep:]))
		const quarter = stretchStep / 4
		raiseToMagnitudes(columns[:quarter], Block{3, quarter, quarter, columns[quarter:]})
		y = columns[:quarter]
	}
	var even, odd uint32
	for ; len(y) >= 2; y = y[2:] {
		even, odd = max(even, math.Float32bits(y[0])<<1), max(odd, math.Float32bits(y[1])<<1)
	}
	if len(y) > 0 {
		even = max(even, math.Float32bits(y[0])<<1)
	}
	return math.Float32frombits(max(even, odd) >> 1)
}
