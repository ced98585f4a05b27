package fuzz

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// FuzzProduct requires that every form of a product gives the same bits, and that those are right.
func FuzzProduct(f *testing.F) {
	for i, values := range kernelSeeds {
		f.Add(must(binary.Append(nil, binary.LittleEndian, values))(f), uint8(6*i), uint8(3+20*i), uint8(70-30*i), uint8(250>>i), uint16(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, height, length, width, zeros uint8, seed uint16) {
		s := supply{rand.New(rand.NewPCG(uint64(seed), 0)), float32s(data)}
		if len(s.values) == 0 {
			return
		}
		rows, depth, cols := 1+int(height)%32, 1+int(length), 1+int(width)
		a, b, before := s.framed(rows, depth), s.framed(depth, cols), s.framed(rows, cols)
		for n := range a.whole.Data {
			if s.rng.IntN(256) < int(zeros) {
				a.whole.Data[n] = 0
			}
		}
		aT, bT := s.framed(depth, rows), s.framed(cols, depth)
		mat.Transpose(aT.Matrix, a.Matrix)
		mat.Transpose(bT.Matrix, b.Matrix)

		var m mat.Multiplier
		want := mat.New(rows, cols)
		m.Mul(want, a.Matrix, b.Matrix)
		checkProduct(t, want, a.Matrix, b.Matrix, 0x1p-149)
		if asm.HasBF16() {
			checkPairProduct(t, a.Matrix, b.View(0, 0, depth, min(cols, asm.PanelWidth())))
		}
		packed, bias := mat.PackT(bT.Matrix), make([]float32, cols)
		for name, multiply := range map[string]func(dst mat.Matrix){
			"Mul":    func(dst mat.Matrix) { m.Mul(dst, a.Matrix, b.Matrix) },
			"MulNT":  func(dst mat.Matrix) { m.MulNT(dst, a.Matrix, bT.Matrix) },
			"MulTN":  func(dst mat.Matrix) { m.MulTN(dst, aT.Matrix, b.Matrix) },
			"MulTT":  func(dst mat.Matrix) { m.MulTT(dst, aT.Matrix, bT.Matrix) },
			"Affine": func(dst mat.Matrix) { packed.Affine(dst, a.Matrix, bias, asm.Linear) },
			"AffineRow": func(dst mat.Matrix) {
				for i := range rows {
					packed.AffineRow(dst.Row(i), a.Row(i), bias, asm.Linear)
				}
			},
		} {
			got := before.clone()
			if multiply(got.Matrix); !got.frameIntact(before) {
				t.Fatalf("%s of %d×%d×%d writes outside its result", name, rows, depth, cols)
			}
			// A product that skips zeros may skip 0·NaN too.
			if asm.Finite(b.Clone().Data) && !sameValues(got.Clone().Data, want.Data) {
				t.Fatalf("%s of %d×%d×%d gives\n%v\nand not\n%v", name, rows, depth, cols, got.Clone().Data, want.Data)
			}
		}
	})
}

func checkPairProduct(t *testing.T, a, b mat.Matrix) {
	depth := asm.Halved(a.Cols)
	left, right, got := mat.New(a.Rows, depth), mat.New(depth, asm.Padded(b.Cols)), mat.New(a.Rows, b.Cols)
	asm.PairColumns(asm.Pairs(left.Block()), a.Block())
	asm.PairRows(asm.Pairs(right.View(0, 0, depth, b.Cols).Block()), b.Block())
	asm.PairProduct(got.Block(), got.Block(), asm.Pairs(left.Block()), asm.Pairs(right.Block()))
	checkProduct(t, got, roundedToBF16(a), roundedToBF16(b), 0x1p-126)
}

// roundedToBF16 keeps 8 bits of each value, and takes subnormal ones as 0.
func roundedToBF16(x mat.Matrix) mat.Matrix {
	x = x.Clone()
	for n, v := range x.Data {
		fraction, exponent := math.Frexp(float64(v))
		if x.Data[n] = float32(math.Ldexp(math.RoundToEven(256*fraction), exponent-8)); exponent <= -126 {
			x.Data[n] = 0
		}
	}
	return x
}

// checkProduct allows the textbook bound on a sum's rounding, wherever the sum cannot
// overflow. Each step may also lose the least number that the arithmetic keeps.
func checkProduct(t *testing.T, got, a, b mat.Matrix, least float64) {
	for i := range a.Rows {
		for j := range b.Cols {
			var want, size float64
			for n, x := range a.Row(i) {
				term := float64(x) * float64(b.At(n, j))
				want, size = want+term, size+math.Abs(term)
			}
			tolerance := float64(a.Cols+1) * (0x1p-24*size + least)
			if size < math.MaxFloat32/2 && !(math.Abs(float64(got.At(i, j))-want) <= tolerance) {
				t.Fatalf("%d×%d×%d: element (%d, %d) is %v, want %v", a.Rows, a.Cols, b.Cols, i, j, got.At(i, j), want)
			}
		}
	}
}
