package asm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// noiseKernels each corrupt x in place.
var noiseKernels = map[string]func(x Block, keys []uint32){
	"Mask":        func(x Block, keys []uint32) { Mask(x, x, keys, 0.3) },
	"AddGaussian": func(x Block, keys []uint32) { AddGaussian(x, x, keys, 2) },
	"Signs":       Signs,
	"SaltAndPepper": func(x Block, keys []uint32) {
		SaltAndPepper(x, x, slices.Repeat([]float32{-1}, x.Cols), slices.Repeat([]float32{3}, x.Cols), keys, 0.4)
	},
}

// corruptOnes runs a noise kernel on ones, with consecutive keys: the hardest for a hash.
func corruptOnes(name string, rows, cols int) Block {
	x, keys := Block{rows, cols, cols, slices.Repeat([]float32{1}, rows*cols)}, make([]uint32, rows)
	for i := range keys {
		keys[i] = uint32(i)
	}
	noiseKernels[name](x, keys)
	return x
}

func TestNoiseDependsOnKeyAndColumnAlone(t *testing.T) {
	memory := newArenas(t, 1, 1024)[0]
	for name, kernel := range noiseKernels {
		var want Block
		onEveryTier(t, func(t *testing.T) {
			if active == Go {
				want = corruptOnes(name, 3, 100)
			}
			for cols := range 100 {
				got := memory.place(cols%2 == 0, 2, cols, 1, func() float32 { return 1 })
				kernel(got, []uint32{1, 2})
				for e := range 2 * cols {
					if i, j := e/cols, e%cols; !near(got.at(i, j), want.at(i+1, j), 1e-4) || !got.gapsIntact() {
						t.Fatalf("%s, %d columns: (%d, %d) is %v, want %v", name, cols, i, j, got.at(i, j), want.at(i+1, j))
					}
				}
			}
		})
		if long := corruptOnes(name, 1, callElements+100).Data; slices.Equal(long[:100], long[callElements:]) {
			t.Errorf("%s repeats itself in a long row", name)
		}
	}
}

func TestNoiseHasItsDistribution(t *testing.T) {
	const side = 400
	normal := func(x float64) float64 { return math.Erfc(-(x-1)/2/math.Sqrt2) / 2 }
	for name, below := range map[string]map[float64]float64{
		"Mask":          {-0.5: 0, 0.5: 0.3, 1.5: 1},
		"Signs":         {-1.5: 0, -0.5: 0.5, 0.5: 0.5, 1.5: 1},
		"SaltAndPepper": {-2: 0, 0: 0.2, 2: 0.8, 4: 1},
		"AddGaussian":   {-6: normal(-6), -3: normal(-3), 0: normal(0), 1: 0.5, 2.5: normal(2.5), 7: normal(7), 12: 1},
	} {
		x := corruptOnes(name, side, side).Data
		for bound, want := range below {
			count := 0.0
			for _, v := range x {
				if float64(v) < bound {
					count++
				}
			}
			if got := count / (side * side); math.Abs(got-want) > 4*math.Sqrt(want*(1-want))/side {
				t.Errorf("%s: a share of %v is below %v, want %v", name, got, bound, want)
			}
		}
		for _, lag := range []int{1, 2, 16, side, side + 1} {
			if r := correlation(x[lag:], x[:len(x)-lag]); math.Abs(r) > 4.0/side {
				t.Errorf("%s: correlation %v at a distance of %d", name, r, lag)
			}
		}
	}
}

func correlation(a, b []float32) float64 {
	var sa, sb, saa, sbb, sab float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		sa, sb, saa, sbb, sab = sa+x, sb+y, saa+x*x, sbb+y*y, sab+x*y
	}
	n := float64(len(a))
	return (sab - sa*sb/n) / math.Sqrt((saa-sa*sa/n)*(sbb-sb*sb/n))
}

// TestGaussianQuantiles picks keys that hash to known bits, by undoing the hash.
func TestGaussianQuantiles(t *testing.T) {
	keyFor := func(h uint32) uint32 {
		h = (h ^ h>>16) * 0x7ed1b41d
		h = (h ^ h>>13 ^ h>>26) * 0xa5cb9243
		return h ^ h>>16
	}
	onEveryTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 6))
		for trial := range 2000 {
			// Shifts reach far into both tails.
			bits := math.MaxInt32 - rng.Int32()>>(trial%32)
			bits ^= -int32(trial / 32 % 2)
			x := zeros(1, 1)
			AddGaussian(x, x, []uint32{keyFor(uint32(bits))}, 1)
			if want := math.Sqrt2 * math.Erfinv(float64(bits>>8|1)/(1<<23)); math.Abs(x.at(0, 0)/want-1) > 1e-3 {
				t.Fatalf("bits %#x give %v, want %v", bits, x.Data, want)
			}
		}
	})
}
