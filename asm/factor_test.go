package asm

import (
	"math"
	"math/rand/v2"
	"testing"
)

func init() {
	kernelCases = append(kernelCases,
		kernelCase{"SubtractRows", "cbr", func(o []Block) { SubtractRows(o[0].Data, o[1], o[2].Data) }, func(v []float64) { v[0] -= v[1] * v[2] }},
		kernelCase{"SubtractOuter", "brc", func(o []Block) { SubtractOuter(o[0], o[1].Data, o[2].Data) }, func(v []float64) { v[0] -= v[1] * v[2] }},
		kernelCase{"SubtractOuters", "brcrc", func(o []Block) { SubtractOuters(o[0], o[1].Data, o[2].Data, o[3].Data, o[4].Data) },
			func(v []float64) { v[0] -= v[1]*v[2] + v[3]*v[4] }},
		kernelCase{"TurnColumns", "bbcc", func(o []Block) { TurnColumns(o[0], o[1], o[2].Data, o[3].Data) },
			func(v []float64) { v[0], v[1] = v[2]*v[0]+v[3]*v[1], v[2]*v[1]-v[3]*v[0] }},
		kernelCase{"JacobiAngles", "bbbbb", func(o []Block) { JacobiAngles(o[0], o[1], o[2], o[3], o[4]) },
			func(v []float64) { v[1], v[0] = math.Sincos(math.Atan(2*v[4]/(v[2]-v[3])) / 2) }},
	)
}

func TestRotateChainsItsTurns(t *testing.T) {
	arenas := newArenas(t, 3, 1024)
	onEveryTier(t, func(t *testing.T) {
		draw := between(rand.New(rand.NewPCG(5, 6)), -1, 1)
		for cols := 1; cols < 6*Lanes(); cols++ {
			rows := 1 + cols%5
			x := arenas[0].place(againstHighGuard, rows, cols, 1, draw)
			cos, sin := arenas[1].place(againstHighGuard, 1, rows-1, 0, draw), arenas[2].place(againstHighGuard, 1, rows-1, 0, draw)
			want := make([]float64, rows*cols)
			for e := range want {
				want[e] = x.at(e/cols, e%cols)
			}
			for e := range (rows - 1) * cols {
				a, b, c, s := want[e], want[e+cols], cos.at(0, e/cols), sin.at(0, e/cols)
				want[e], want[e+cols] = c*a+s*b, c*b-s*a
			}
			Rotate(x, cos.Data, sin.Data)
			for e, w := range want {
				if got := x.at(e/cols, e%cols); !near(got, w, 1e-5) || !x.gapsIntact() {
					t.Fatalf("%d×%d: element %d is %v, want %v", rows, cols, e, got, w)
				}
			}
		}
	})
}

func TestDotsAtEveryTail(t *testing.T) {
	arenas := newArenas(t, 3, 2*callElements+16)
	onEveryTier(t, func(t *testing.T) {
		draw := between(rand.New(rand.NewPCG(7, 8)), -1, 1)
		check := func(p placement, rows, cols, length int) {
			var blocks [2]Block
			var vectors [2][][]float32
			for n, count := range [...]int{rows, cols} {
				blocks[n] = arenas[n].place(p, count, length, 1, draw)
				for i := range count {
					vectors[n] = append(vectors[n], blocks[n].Data[i*(length+1):][:length])
				}
			}
			dst := arenas[2].place(p, rows, cols, 1, draw)
			Dots(dst, vectors[0], vectors[1])
			for e := range rows * cols {
				var want float64
				for k := range length {
					want += blocks[0].at(e/cols, k) * blocks[1].at(e%cols, k)
				}
				if got := dst.at(e/cols, e%cols); !near(got, want, 1e-4) || !dst.gapsIntact() {
					t.Fatalf("%d×%d of length %d: element %d is %v, want %v", rows, cols, length, e, got, want)
				}
			}
		}
		for length := range 4 * Lanes() {
			check(againstLowGuard, 1+length%7, 1+length%9, length)
			check(againstHighGuard, 1+length%9, 1+length%5, length)
		}
		check(againstHighGuard, 2, 1, callElements+3)
	})
}
