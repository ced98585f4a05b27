package asm

import (
	"math"
	"testing"
)

func init() {
	kernelCases = append(kernelCases,
		kernelCase{"AddSquaredGaps", "cbrr", func(o []Block) { AddSquaredGaps(o[0].Data, o[1], o[2].Data, o[3].Data) },
			func(v []float64) { v[0] += v[3] * (v[1] - v[2]) * (v[1] - v[2]) }},
		kernelCase{"RaiseToColumnMax", "cb", func(o []Block) { RaiseToColumnMax(o[0].Data, o[1]) },
			func(v []float64) { v[0] = max(v[0], v[1]) }},
		kernelCase{"AddColumnExps", "cbc", func(o []Block) { AddColumnExps(o[0].Data, o[1], o[2].Data) },
			func(v []float64) { v[0] += math.Exp(v[1] - v[2]) }},
	)
}

func TestAddColumnExpsOverItsRange(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		x := []float32{float32(math.Inf(-1)), -math.MaxFloat32}
		for v := float32(-90); v < 80; v += 0.037 {
			x = append(x, v)
		}
		sums := make([]float32, len(x))
		AddColumnExps(sums, Row(x), make([]float32, len(x)))
		for j, v := range x {
			if want := math.Exp(max(float64(v), -70)); !(math.Abs(float64(sums[j])-want) <= 1e-5*want) {
				t.Fatalf("exp(%v) = %v, want %v", v, sums[j], want)
			}
		}
	})
}
