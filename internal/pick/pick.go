// Package pick chooses rows to stand for the rest.
package pick

import (
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin/internal/par"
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
