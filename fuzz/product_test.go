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
		checkProduct(t, want, a.Matrix, b.Matrix)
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

// checkProduct allows the textbook bound on a sum's rounding, wherever the sum cannot overflow.
func checkProduct(t *testing.T, got, a, b mat.Matrix) {
	for i := range a.Rows {
		for j := range b.Cols {
			var want, size float64
			for n, x := range a.Row(i) {
				term := float64(x) * float64(b.At(n, j))
				want, size = want+term, size+math.Abs(term)
			}
			tolerance := float64(a.Cols+1) * (0x1p-24*size + 0x1p-149)
			if size < math.MaxFloat32/2 && !(math.Abs(float64(got.At(i, j))-want) <= tolerance) {
				t.Fatalf("%d×%d×%d: element (%d, %d) is %v, want %v", a.Rows, a.Cols, b.Cols, i, j, got.At(i, j), want)
			}
		}
	}
}
