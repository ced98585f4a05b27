// Package pick chooses rows to stand for the rest.
package pick

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// Spread picks at most count of the numbers below n, in rising order: one at
// random from each of count equal runs, so that no period in the rows can bias
// the choice. It always picks the same ones.
func Spread(n, count int) []int {
	rng := rand.NewPCG(uint64(n), uint64(count))
	picks := make([]int, min(n, count))
	for i := range picks {
		lo, hi := par.Split(n, len(picks), i)
		picks[i] = lo + int(rng.Uint64()%uint64(hi-lo))
	}
	return picks
}

// Rows copies the given rows of x.
func Rows(x mat.Matrix, rows []int) mat.Matrix {
	some := mat.New(len(rows), x.Cols)
	mat.Gather(some, x, rows)
	return some
}

// Distinct numbers the rows, which must be finite, so that equal ones have equal numbers,
// in order of appearance. It returns those numbers and the first row of each.
func Distinct(x mat.Matrix) (numbers, firsts []int) {
	// Slots is a hash table of numbers plus 1. Adding 0 to a row gives −0 the bytes of 0.
	slots, seed := make([]int, 2<<bits.Len(uint(x.Rows))), maphash.MakeSeed()
	key, zeros := make([]float32, x.Cols), make([]float32, x.Cols)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(key))), 4*len(key))
	numbers, firsts = make([]int, x.Rows), make([]int, 0, x.Rows)
	for row := range numbers {
		asm.Combine(asm.Row(key), 1, asm.Row(x.Row(row)), 1, asm.Row(zeros))
		at := int(maphash.Bytes(seed, bytes)) & (len(slots) - 1)
		for slots[at] != 0 && !slices.Equal(x.Row(row), x.Row(firsts[slots[at]-1])) {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			firsts = append(firsts, row)
			slots[at] = len(firsts)
		}
		numbers[row] = slots[at] - 1
	}
	return numbers, firsts
}
