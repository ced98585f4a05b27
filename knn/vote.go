// A neighbour at distance d votes for its class with the weight
//
//	1,  1/d,  or  exp(−d²/2σ²),
//
// and a class's probability is its share of the weight.

package knn

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/enum"
)

// A Vote is a way to weigh neighbours.
type Vote int

const (
	// Uniform weighs all alike.
	Uniform Vote = iota
	// Distance weighs by 1/d. If any are at distance 0, they alone count.
	Distance
	// Gaussian weighs by exp(−d²/2σ²).
	Gaussian
)

var votes = enum.Names[Vote]{Setting: "vote", Values: []string{"uniform", "distance", "gaussian"}}

func (v Vote) String() string { return votes.String(v) }

// MarshalText returns the vote's name.
func (v Vote) MarshalText() ([]byte, error) { return votes.Marshal(v) }

// UnmarshalText sets the vote by name.
func (v *Vote) UnmarshalText(text []byte) error { return votes.Unmarshal(v, text) }

// A Rule turns neighbours into a class, however they were found.
type Rule struct {
	K     int     `json:"k"` // the number that vote; 0 means chosen by leave-one-out
	Vote  Vote    `json:"vote"`
	Sigma float64 `json:"sigma,omitempty"` // the Gaussian vote's σ; 0 means chosen by leave-one-out
}

// MaxChosenK is the greatest K that leave-one-out tries.
const MaxChosenK = 32

// Check returns an error if a setting is out of range.
func (r Rule) Check() error {
	switch {
	case r.K < 0:
		return check.BadConfig("K is %d", r.K)
	case !(r.Sigma >= 0 && r.Sigma <= math.MaxFloat64):
		return check.BadConfig("Sigma is %v", r.Sigma)
	case r.Sigma != 0 && r.Vote != Gaussian:
		return check.BadConfig("Sigma is set, but the vote is %v", r.Vote)
	}
	return votes.Check(r.Vote)
}

// Complete reports whether nothing is left to choose.
func (r Rule) Complete() bool { return r.K > 0 && (r.Vote != Gaussian || r.Sigma > 0) }

// weight is relative to the nearest neighbour's, so that the sum can neither vanish nor overflow.
func (r Rule) weight(d, nearest float64) float64 {
	switch {
	case r.Vote == Uniform || d == nearest:
		return 1
	case r.Vote == Distance:
		return nearest / d
	}
	return math.Exp(-0.5 * ((d - nearest) / r.Sigma) * ((d + nearest) / r.Sigma))
}

// Tally returns the class that wins the vote. Of classes that tie, the one with the nearest member
// wins. Weights receives each class's, and probabilities, unless nil, its share. The rule must be
// complete, and there must be a neighbour. They come nearest first, and have the class labels[ID].
func (r Rule) Tally(probabilities []float32, weights []float64, neighbors []Neighbor, labels []int) (class int) {
	voters := neighbors[:min(r.K, len(neighbors))]
	clear(weights)
	total := 0.0
	for _, n := range voters {
		w := r.weight(n.Distance, voters[0].Distance)
		weights[labels[n.ID]] += w
		total += w
	}
	class = labels[voters[0].ID]
	for _, n := range voters {
		if c := labels[n.ID]; weights[c] > weights[class] {
			class = c
		}
	}
	for c := range probabilities {
		probabilities[c] = float32(weights[c] / total)
	}
	return class
}

// Choose completes the rule with the settings that make the fewest errors, and
// returns that number. The row with id ids[i] has the neighbours lists[i], among
// which it is not. Of equally good settings it takes the least K, then the widest σ.
func (r Rule) Choose(lists [][]Neighbor, ids, labels []int) (chosen Rule, errors int) {
	longest := 1
	for _, list := range lists {
		longest = max(longest, len(list))
	}
	sigmas := []float64{r.Sigma}
	if r.Vote == Gaussian && r.Sigma == 0 {
		sigmas = candidateSigmas(lists)
	}
	least, most := 1, min(longest, MaxChosenK)
	if r.K > 0 {
		least, most = r.K, r.K
	}
	errors = math.MaxInt
	for _, r.Sigma = range sigmas {
		wrong := r.countErrors(min(most, longest), lists, ids, labels)
		for r.K = least; r.K <= most; r.K++ {
			if n := wrong[min(r.K, longest)-1]; n < errors || n == errors && r.K < chosen.K {
				chosen, errors = r, n
			}
		}
	}
	return chosen, errors
}

// countErrors returns Tally's errors for each K from 1 to most, adding one voter at a time.
func (r Rule) countErrors(most int, lists [][]Neighbor, ids, labels []int) []int {
	classes := slices.Max(labels) + 1
	wrong, weights, firstSeen := make([]int, most), make([]float64, classes), make([]int, classes)
	for i, list := range lists {
		list = list[:min(most, len(list))]
		for k, n := range slices.Backward(list) {
			weights[labels[n.ID]], firstSeen[labels[n.ID]] = 0, k
		}
		leader := -1
		for k := range wrong {
			if k < len(list) {
				c := labels[list[k].ID]
				weights[c] += r.weight(list[k].Distance, list[0].Distance)
				if k == 0 || weights[c] > weights[leader] || weights[c] == weights[leader] && firstSeen[c] < firstSeen[leader] {
					leader = c
				}
			}
			if leader != labels[ids[i]] {
				wrong[k]++
			}
		}
	}
	return wrong
}

// candidateSigmas steps down by √2 from twice the median distance to the nearest distinct row.
func candidateSigmas(lists [][]Neighbor) []float64 {
	var gaps []float64
	for _, list := range lists {
		if i := slices.IndexFunc(list, func(n Neighbor) bool { return n.Distance > 0 }); i >= 0 {
			gaps = append(gaps, list[i].Distance)
		}
	}
	if len(gaps) == 0 {
		return []float64{1}
	}
	slices.Sort(gaps)
	sigmas := make([]float64, 11)
	for i := range sigmas {
		sigmas[i] = gaps[len(gaps)/2] * math.Exp2(1-float64(i)/2)
	}
	return sigmas
}
