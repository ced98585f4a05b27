package asm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestClampFixed(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(6, 0))
		for cols := range 6*Lanes() + 2 {
			x, want := zeros(1, cols), make([]float32, cols)
			for j := range cols {
				// The words look like subnormal numbers and NaNs.
				word := rng.Int32N(1<<25) - 1<<23
				x.Data[j], want[j] = math.Float32frombits(uint32(word)), float32(min(max(word/256, 0), 0xffff))/257
			}
			if ClampFixed(x, x, 0xffff, 257); !slices.Equal(x.Data, want) {
				t.Fatalf("got %v, want %v", x.Data, want)
			}
		}
	})
}
