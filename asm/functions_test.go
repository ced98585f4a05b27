package asm

import (
	"flag"
	"math"
	"testing"
)

var exhaustive = flag.Bool("exhaustive", false, "test functions on every float32, which takes minutes")

// ulps returns got's distance from want in units of the last place. An error under floor counts as none.
func ulps(got float32, want, floor float64) float64 {
	rounded := float32(want)
	switch {
	case got == rounded, got != got && want != want, math.Abs(float64(got)-want) < floor:
		return 0
	case got != got, want != want, math.IsInf(float64(rounded), 0):
		return math.Inf(1)
	}
	_, exponent := math.Frexp(max(math.Abs(want), 0x1p-126))
	return math.Abs(float64(got)-want) / math.Ldexp(1, exponent-24)
}

func TestFunctionsHoldTheirErrorOverTheWholeRange(t *testing.T) {
	step := uint64(4099)
	if *exhaustive {
		step = 1
	} else if testing.Short() {
		step = 262147
	}
	inf := float32(math.Inf(1))
	edges := []float32{
		0, float32(math.Copysign(0, -1)), 1, -1, inf, -inf, nan, math.MaxFloat32, -math.MaxFloat32,
		math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat32, 0x1p-126, 88.72283, 88.72284, -87.33655, -103.97208,
	}
	onEveryTier(t, func(t *testing.T) {
		for _, f := range []struct {
			name         string
			kernel       func(dst, x Block)
			exact        func(float64) float64
			bound, floor float64
		}{
			{"Exp", Exp, math.Exp, 2, 0},
			{"Log", Log, math.Log, 2, 0},
			{"Sigmoid", Sigmoid.Apply, sigmoid64, 4, 0x1p-126},
			{"Tanh", Tanh.Apply, math.Tanh, 4, 0x1p-126},
			{"Softplus", Softplus.Apply, softplus64, 4, 0x1p-126},
			{"ReLU", ReLU.Apply, func(x float64) float64 { return max(x, 0) }, 0, 0},
		} {
			x, y := append(make([]float32, 0, 4096), edges...), make([]float32, 4096)
			worst, worstAt := 0.0, float32(0)
			for bits := uint64(0); len(x) > 0; {
				f.kernel(Row(y[:len(x)]), Row(x))
				for i, v := range x {
					if e := ulps(y[i], f.exact(float64(v)), f.floor); e > worst {
						worst, worstAt = e, v
					}
				}
				for x = x[:0]; len(x) < cap(x) && bits < 1<<32; bits += step {
					x = append(x, math.Float32frombits(uint32(bits)))
				}
			}
			t.Logf("%s: %.2f ulp at %v", f.name, worst, worstAt)
			if worst > f.bound {
				t.Errorf("%s is off by more than %v ulp", f.name, f.bound)
			}
		}
	})
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		for a, f := range map[Activation]func(float64) float64{
			Linear: func(x float64) float64 { return x }, ReLU: func(x float64) float64 { return max(x, 0) },
			Sigmoid: sigmoid64, Tanh: math.Tanh, Softplus: softplus64,
		} {
			for x := -6.125; x < 6; x += 0.25 {
				const step = 1e-4
				slope, curvature := (f(x+step)-f(x-step))/(2*step), (f(x+step)-2*f(x)+f(x-step))/(step*step)
				h, s, dx := zeros(1, 1), zeros(1, 1), zeros(1, 1)
				a.Apply(h, Row([]float32{float32(x)}))
				a.Slope(s, h)
				a.Backward(dx, Row([]float32{2}), Row([]float32{3}), h, s)
				if want := 2*slope + 3*curvature; !near(s.at(0, 0), slope, 1e-5) || !near(dx.at(0, 0), want, 1e-5) {
					t.Fatalf("activation %d at %v: slope %v and gradient %v, want %v and %v", a, x, s.Data, dx.Data, slope, want)
				}
			}
		}
	})
}

func TestCrossEntropyOfExtremeLogits(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		loss, gradient := []float32{0}, zeros(1, 4)
		CrossEntropy(loss, gradient, Row([]float32{1e4, -1e4, 1e4, -1e4}), Row([]float32{1, 0, 0, 1}))
		if got := [4]float32(gradient.Data); loss[0] != 2e4 || got != [4]float32{0, 0, 1, -1} {
			t.Errorf("loss %v, gradient %v", loss, got)
		}
	})
}
