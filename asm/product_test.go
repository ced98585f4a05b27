package asm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func checkProduct(t *testing.T, arenas []arena, rng *rand.Rand, p placement, rows, cols, depth int) {
	draw, gap := between(rng, -1, 1), rng.IntN(2)
	c := arenas[0].place(p, rows, cols, gap, draw)
	init := arenas[1].place(p, rows, cols, gap, draw)
	b := arenas[2].place(p, depth, Padded(cols), gap, draw)
	if rng.IntN(2) == 0 && rows > 0 {
		init = Repeat(init.Data[len(init.Data)-cols:], rows)
	}
	var a func(i, k int) float64
	if rng.IntN(2) == 0 {
		block := arenas[3].place(p, rows, depth, gap, draw)
		a = block.at
		Product(c, init, block, b)
	} else {
		block := arenas[3].place(p, depth, rows, gap, draw)
		a = func(i, k int) float64 { return block.at(k, i) }
		ProductT(c, init, block, b)
	}
	for e := range rows * cols {
		i, j := e/cols, e%cols
		want := init.at(i, j)
		for k := range depth {
			want += a(i, k) * b.at(k, j)
		}
		if !(math.Abs(c.at(i, j)-want) <= 1e-6*float64(depth)) {
			t.Fatalf("%d×%d×%d: (%d, %d) is %v, want %v", rows, depth, cols, i, j, c.at(i, j), want)
		}
	}
	if !c.gapsIntact() {
		t.Fatalf("%d×%d×%d writes between rows", rows, depth, cols)
	}
}

func TestProductAtEveryEdge(t *testing.T) {
	arenas := newArenas(t, 4, 1<<18)
	onEveryTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(7, 8))
		for rows := range 2*TileRows() + 2 {
			for cols := range PanelWidth() + 1 {
				checkProduct(t, arenas, rng, againstLowGuard, rows, cols, rng.IntN(10))
				checkProduct(t, arenas, rng, againstHighGuard, rows, cols, 1+rng.IntN(10))
			}
		}
		for range 2 {
			checkProduct(t, arenas, rng, againstHighGuard, 301, 3, 300)
			checkProduct(t, arenas, rng, againstHighGuard, 7, 3, callDepth+5)
		}
	})
}

func TestCuttingAProductChangesNoBit(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		const rows, depth = 13, 20
		cols, draw := PanelWidth(), between(rand.New(rand.NewPCG(9, 10)), -1, 1)
		a := make(arena, rows*depth).place(againstLowGuard, rows, depth, 0, draw)
		b := make(arena, depth*cols).place(againstLowGuard, depth, cols, 0, draw)
		whole, cut := zeros(rows, cols), zeros(rows, cols)
		Product(whole, whole, a, b)
		for i := range rows {
			for k := range depth {
				c := Row(cut.Data[i*cols:][:cols])
				Product(c, c, Row(a.Data[i*depth+k:][:1]), Row(b.Data[k*cols:][:cols]))
			}
		}
		if !slices.Equal(whole.Data, cut.Data) {
			t.Error("results differ")
		}
	})
}

func TestSparseAndRowProductsEqualTheDenseOne(t *testing.T) {
	arenas := newArenas(t, 4, 1<<18)
	onEveryTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(13, 14))
		check := func(rows, cols, depth int, density float64, p placement) {
			draw := between(rng, -1, 1)
			a := arenas[0].place(p, rows, depth, 1, draw)
			for e := range rows * depth {
				if rng.Float64() >= density {
					a.Data[e/depth*a.Stride+e%depth] *= 0
				}
			}
			b, init := arenas[1].place(p, depth, Padded(cols), 0, draw), arenas[2].place(p, rows, cols, 1, draw)
			want, turned := zeros(rows, cols), zeros(depth, rows)
			Product(want, init, a, b)
			Transpose(turned, a)
			space := func() []uint16 { return make([]uint16, SparseSpace(rows, depth)) }
			plain, transposed := NewSparse(space(), a), NewSparseT(space(), turned)
			for name, multiply := range map[string]func(c Block){
				"NewSparse":  func(c Block) { plain.Product(c, init, b) },
				"NewSparseT": func(c Block) { transposed.Product(c, init, b) },
				"RowProduct": func(c Block) {
					for i := range rows {
						RowProduct(c.Data[i*c.Stride:][:cols], init.Data[i*init.Stride:][:cols], a.Data[i*a.Stride:][:depth], b.Data)
					}
				},
			} {
				c := arenas[3].place(p, rows, cols, 1, draw)
				multiply(c)
				for e := range rows * cols {
					if i, j := e/cols, e%cols; c.at(i, j) != want.at(i, j) || !c.gapsIntact() {
						t.Fatalf("%s, %d×%d×%d: (%d, %d) is %v, want %v", name, rows, depth, cols, i, j, c.at(i, j), want.at(i, j))
					}
				}
			}
		}
		for cols := 1; cols <= PanelWidth(); cols++ {
			for _, density := range []float64{0, 0.15, 1} {
				check(1+rng.IntN(3*TileRows()), cols, 1+rng.IntN(12), density, cols%2 == 0)
			}
		}
		check(41, 3, MaxSparseDepth, 0.1, againstHighGuard)
	})
}

func TestSparseListsWhatFits(t *testing.T) {
	onEveryTier(t, func(t *testing.T) {
		full := Repeat([]float32{1, 2, 3}, 5*TileRows())
		if s := NewSparse(make([]uint16, 2*4+3), full); s.Rows() != 2*TileRows() {
			t.Errorf("listed %d rows in the space of two tiles of %d", s.Rows(), TileRows())
		}
		if MostlyZero(full) || !MostlyZero(Repeat([]float32{0, 2, 0}, 7)) {
			t.Error("MostlyZero guesses wrongly")
		}
	})
}

func TestTranspose(t *testing.T) {
	arenas := newArenas(t, 2, 1<<17)
	sizes := []int{0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, transposeBlock + 3, 2*transposeBlock + 9}
	onEveryTier(t, func(t *testing.T) {
		draw := between(rand.New(rand.NewPCG(11, 12)), -1, 1)
		for n, rows := range sizes {
			for _, cols := range sizes {
				x := arenas[0].place(n%2 == 0, rows, cols, 1, draw)
				dst := arenas[1].place(n%2 == 0, cols, rows, 2, draw)
				Transpose(dst, x)
				for e := range rows * cols {
					if i, j := e/cols, e%cols; dst.at(j, i) != x.at(i, j) {
						t.Fatalf("%d×%d: (%d, %d) is misplaced", rows, cols, i, j)
					}
				}
				if !dst.gapsIntact() {
					t.Fatalf("%d×%d writes between rows", rows, cols)
				}
			}
		}
	})
}
