package pangolin

import (
	"math/rand/v2"
	"testing"
)

func TestRankingCountsEveryPairInFewRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() []float64 {
		scores := make([]float64, random.IntN(8))
		for i := range scores {
			scores[i] = float64(random.IntN(40))
		}
		return scores
	}
	var r ranking
	var normal, anomalous []float64
	for range 100 {
		r.with(draw(), draw()) // which must leave r as it is
		a, b := draw(), draw()
		normal, anomalous, r = append(normal, a...), append(anomalous, b...), r.with(a, b)
	}
	var wins, above float64
	for _, a := range anomalous {
		if a > 20 {
			above++
		}
		for _, n := range normal {
			if a > n {
				wins++
			} else if a == n {
				wins += 0.5
			}
		}
	}
	if r.wins != wins || r.anomalous.above(20) != above || len(r.normal) > 9 {
		t.Errorf("got %v wins, %v above and %d runs; want %v, %v and at most 9", r.wins, r.anomalous.above(20), len(r.normal), wins, above)
	}
}
