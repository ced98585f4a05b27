package asm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func init() {
	kernelCases = append(kernelCases,
		kernelCase{"AddSquaredGaps", "cbrr", func(o []Block) { AddSquaredGaps(o[0].Data, o[1], o[2].Data, o[3].Data) },
			func(v []float64) { v[0] += v[3] * (v[1] - v[2]) * (v[1] - v[2]) }},
		kernelCase{"RaiseToColumnMax", "cb", func(o []Block) { RaiseToColumnMax(o[0].Data, o[1]) },
			func(v []float64) { v[0] = max(v[0], v[1]) }},
		kernelCase{"LowerToColumnMin", "cb", func(o []Block) { LowerToColumnMin(o[0].Data, o[1]) },
			func(v []float64) { v[0] = min(v[0], v[1]) }},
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

func TestGaussiansTerms(t *testing.T) {
	const count, blocks = BlockRows + 3, 2
	arenas := newArenas(t, 4, 1<<13)
	onEveryTier(t, func(t *testing.T) {
		draw := between(rand.New(rand.NewPCG(1, 1)), -1, 1)
		for trial, shape := range [][2]int{{1, 0}, {1, 1}, {5, 2}, {4, 4}, {9, 7}, {10, 9}} {
			cols, dim, p := shape[0], shape[1], placements[trial%2]
			g, query := NewGaussians(count, cols, dim), arenas[0].place(p, 1, cols, 0, draw).Data
			g.columns = guarded(arenas[1], p, g.columns)
			want := slices.Repeat([]float64{math.Inf(-1)}, blocks*BlockRows)
			for i := range count {
				// The rows of the reflection I − 2uuᵀ/uᵀu are orthonormal. The Gaussian has the first few.
				u, mean, weights, basis, length := make([]float32, cols), make([]float32, cols), make([]float32, dim+1), zeros(cols, cols), float32(0)
				for j := range u {
					u[j], mean[j], weights[min(j, dim)] = draw(), draw(), draw()
					length += u[j] * u[j]
				}
				peak := draw()
				want[i] = float64(peak)
				for m := range cols {
					along, v := 0.0, basis.Data[m*cols:][:cols]
					v[m] = 1
					for j := range v {
						v[j] -= 2 * u[m] * u[j] / length
						along += float64(v[j]) * float64(query[j]-mean[j])
					}
					want[i] += float64(weights[min(m, dim)]) * along * along
				}
				basis.Rows = dim
				g.Set(i, peak, mean, basis, weights)
			}
			terms := guarded(arenas[2], p, make([]Column, blocks))
			g.Terms(terms, 0, query, guarded(arenas[3], p, make([]Column, cols)))
			for i, want := range want {
				if got := float64(terms[i/BlockRows][i%BlockRows]); got != want && !(i < count && near(got, want, 1e-5)) {
					t.Fatalf("%d of %d directions: term %d is %v, want %v", dim, cols, i, got, want)
				}
			}
		}
	})
}
