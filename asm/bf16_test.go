package asm

import (
	"math"
	"math/rand/v2"
	"testing"
)

func skipWithoutBF16(t *testing.T) {
	if !HasBF16() {
		t.Skip("this tier has no bfloat16 products")
	}
}

// toBF16 rounds to 8 significant bits, with ties to even.
func toBF16(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	return math.Ldexp(math.RoundToEven(fraction*256), exponent-8)
}

func (p Pairs) halves(i, j int) (first, second float64) {
	bits := math.Float32bits(p.Data[i*p.Stride+j])
	return float64(math.Float32frombits(bits << 16)), float64(math.Float32frombits(bits &^ 0xffff))
}

func TestPairingRoundsAtEveryTail(t *testing.T) {
	skipWithoutBF16(t)
	arenas, draw := newArenas(t, 2, 1024), between(rand.New(rand.NewPCG(1, 0)), -9, 9)
	for _, where := range []placement{againstLowGuard, againstHighGuard} {
		for rows := range 6 {
			for cols := range 100 {
				x := arenas[0].place(where, rows, cols, 3, draw)
				rounded := func(i, j int) float64 {
					if i == rows || j == cols {
						return 0
					}
					return toBF16(x.at(i, j))
				}
				check := func(name string, dst Block, down, across int) {
					for i := range dst.Rows {
						for j := range dst.Cols {
							row, col := i*(1+down), j*(1+across)
							if a, b := Pairs(dst).halves(i, j); a != rounded(row, col) || b != rounded(row+down, col+across) {
								t.Fatalf("%s of %d×%d: pair (%d, %d) is %v, %v", name, rows, cols, i, j, a, b)
							}
						}
					}
					if !dst.gapsIntact() {
						t.Fatalf("%s of %d×%d wrote between the rows", name, rows, cols)
					}
				}
				dst := arenas[1].place(where, rows, Halved(cols), 2, draw)
				PairColumns(Pairs(dst), x)
				check("PairColumns", dst, 0, 1)
				dst = arenas[1].place(where, Halved(rows), cols, 2, draw)
				PairRows(Pairs(dst), x)
				check("PairRows", dst, 1, 0)
			}
		}
	}
}

func TestPairProductsMatchFloat64OnRoundedFactors(t *testing.T) {
	skipWithoutBF16(t)
	rng := rand.New(rand.NewPCG(2, 0))
	random := func(rows, cols int, zeroShare float64) Block {
		b := zeros(rows, cols)
		for i := range b.Data {
			if rng.Float64() >= zeroShare {
				b.Data[i] = float32(rng.NormFloat64())
			}
		}
		return b
	}
	for trial := range 200 {
		rows, depth, cols := 1+rng.IntN(20), 1+rng.IntN(70), 1+rng.IntN(PanelWidth())
		if trial == 0 {
			rows, depth = 200, 1501 // several assembly calls
		}
		a, b, init, aT := random(rows, depth, 0.9*float64(trial%2)), random(depth, Padded(cols), 0), random(rows, cols, 0), zeros(depth, rows)
		Transpose(aT, a)
		left, leftT, right := zeros(rows, Halved(depth)), zeros(Halved(depth), rows), Pairs(zeros(Halved(depth), b.Cols))
		PairColumns(Pairs(left), a)
		PairRows(Pairs(leftT), aT)
		PairRows(right, b)
		space := make([]uint16, SparseSpace(rows, depth))
		for name, multiply := range map[string]func(c Block){
			"plain":             func(c Block) { PairProduct(c, init, Pairs(left), right) },
			"transposed":        func(c Block) { PairProductT(c, init, Pairs(leftT), right) },
			"sparse":            func(c Block) { s := NewSparse(space, left); s.PairProduct(c, init, right) },
			"sparse transposed": func(c Block) { s := NewSparseT(space, leftT); s.PairProduct(c, init, right) },
		} {
			c := zeros(rows, cols)
			multiply(c)
			for range 50 {
				i, j := rng.IntN(rows), rng.IntN(cols)
				want := init.at(i, j)
				for k := range depth {
					want += toBF16(a.at(i, k)) * toBF16(b.at(k, j))
				}
				if !near(c.at(i, j), want, 1e-6*float64(depth)) {
					t.Fatalf("%s %d×%d×%d: element (%d, %d) is %v, want %v", name, rows, depth, cols, i, j, c.at(i, j), want)
				}
			}
		}
	}
}
