package asm

import (
	"math"
	"math/rand/v2"
	"testing"
)

// onEveryTier runs test on each tier that this CPU has.
func onEveryTier(t *testing.T, test func(t *testing.T)) {
	best := bestTier()
	defer func() { active = best }()
	for _, active = range map[Tier][]Tier{Go: {Go}, AVX2: {Go, AVX2}, AVX512: {Go, AVX2, AVX512}, NEON: {Go, NEON}}[best] {
		t.Run(active.String(), test)
	}
}

// A placement says which guard page an operand touches. At the high one, most
// lengths also leave it unaligned.
type placement bool

const (
	againstLowGuard  placement = false
	againstHighGuard placement = true
)

// An arena is guarded memory for one operand at a time.
type arena []float32

func newArenas(t testing.TB, count, size int) []arena {
	arenas := make([]arena, count)
	for i := range arenas {
		arenas[i] = guardedMemory(t, size)
	}
	return arenas
}

var nan = float32(math.NaN())

// place returns a block of values from draw, with gap NaNs between its rows.
func (a arena) place(p placement, rows, cols, gap int, draw func() float32) Block {
	b := Block{Rows: rows, Cols: cols, Stride: cols + gap}
	size := max(0, rows*b.Stride-gap)
	b.Data = a[:size]
	if p == againstHighGuard {
		b.Data = a[len(a)-size:]
	}
	for i := range b.Data {
		if b.Data[i] = nan; i%b.Stride < cols {
			b.Data[i] = draw()
		}
	}
	return b
}

func (b Block) at(i, j int) float64 { return float64(b.Data[i*b.Stride+j]) }

func (b Block) gapsIntact() bool {
	for i, v := range b.Data {
		if i%b.Stride >= b.Cols && v == v {
			return false
		}
	}
	return true
}

func between(rng *rand.Rand, lo, hi float32) func() float32 {
	return func() float32 { return lo + (hi-lo)*rng.Float32() }
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func zeros(rows, cols int) Block {
	return Block{Rows: rows, Cols: cols, Stride: cols, Data: make([]float32, rows*cols)}
}
