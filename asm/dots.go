package asm

import "unsafe"

// A tile is dotSide square, and starts to fetch aheadRows other vectors.
const dotSide, aheadRows = 4, 2

// A dotTile holds the arguments of a call that adds a[i]·b[j] to sums[j][i].
type dotTile struct {
	sums   [dotSide][dotSide]float32
	a, b   [dotSide]unsafe.Pointer
	ahead  [aheadRows]unsafe.Pointer
	length int
}

// Dots sets dst[i,j] to the dot product of a[i] and b[j], which all have one length.
// It serves a few long vectors, which would not repay packing for Product. Meanwhile
// it starts to fetch as many of the values in next as it has time for.
func Dots(dst Block, a, b [][]float32, next ...[]float32) {
	out := dst.operand(len(a), len(b), writes)
	if len(a) == 0 || len(b) == 0 {
		return
	}
	length := len(a[0])
	for _, vectors := range [...][][]float32{a, b} {
		for _, v := range vectors {
			perColumn(v, length, reads)
		}
	}
	var wanted []float32
	for i := 0; i < len(a); i += dotSide {
		for j := 0; j < len(b); j += dotSide {
			var t dotTile
			for done := 0; done < length; done += callElements {
				// A ragged tile repeats its last vector.
				for n := range dotSide {
					t.a[n], t.b[n] = unsafe.Pointer(&a[min(i+n, len(a)-1)][done]), unsafe.Pointer(&b[min(j+n, len(b)-1)][done])
				}
				t.length = min(callElements, length-done)
				for n := range t.ahead {
					for len(wanted) == 0 && len(next) > 0 {
						wanted, next = next[0], next[1:]
					}
					if t.ahead[n] = t.a[0]; len(wanted) > 0 {
						t.ahead[n], wanted = unsafe.Pointer(&wanted[0]), wanted[min(len(wanted), t.length):]
					}
				}
				t.dispatch()
			}
			for m := range min(dotSide, len(a)-i) {
				row := out.row(i+m, len(b))[j:]
				for n := range min(dotSide, len(row)) {
					row[n] = t.sums[n][m]
				}
			}
		}
	}
}

func dotsGo(t *dotTile) {
	vector := func(p unsafe.Pointer) []float32 { return unsafe.Slice((*float32)(p), t.length) }
	a0, a1, a2, a3 := vector(t.a[0]), vector(t.a[1]), vector(t.a[2]), vector(t.a[3])
	for j, b := range t.b {
		s := t.sums[j]
		s0, s1, s2, s3 := s[0], s[1], s[2], s[3]
		for k, v := range vector(b) {
			s0, s1, s2, s3 = s0+a0[k]*v, s1+a1[k]*v, s2+a2[k]*v, s3+a3[k]*v
		}
		t.sums[j] = [dotSide]float32{s0, s1, s2, s3}
	}
}
