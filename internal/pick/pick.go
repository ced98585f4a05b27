// Package pick chooses rows to stand for the rest.
package pick

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/ints"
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

// Distinct numbers the rows so that equal ones have equal numbers, in order of
// appearance. It returns those numbers and the first row of each.
func Distinct(x mat.Matrix) (numbers, firsts []int) {
	order, numbers := ints.Range(0, x.Rows), make([]int, x.Rows)
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(slices.Compare(x.Row(a), x.Row(b)), a-b) })
	for i, row := range order {
		if numbers[row] = row; i > 0 && slices.Equal(x.Row(row), x.Row(order[i-1])) {
			numbers[row] = numbers[order[i-1]]
		}
	}
	for row, first := range numbers {
		if first == row {
			numbers[row], firsts = len(firsts), append(firsts, row)
		} else {
			numbers[row] = numbers[first]
		}
	}
	return numbers, firsts
}
