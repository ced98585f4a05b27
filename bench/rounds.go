package main

import (
	"slices"
	"time"
)

// A runner is one of the things that a line times.
type runner struct {
	turn  func(time.Duration) (rate float64, err error) // works for about that long
	rates []float64                                     // calls a second, in each round
}

// repeating returns a runner that repeats call. It times as peers/contest.py does:
// one call to warm the caches, then ever longer runs between readings of the clock.
// A call that outlasts the turn warms its own caches, and is the whole turn.
func repeating(call func() error) *runner {
	return &runner{turn: func(length time.Duration) (float64, error) {
		first := time.Now()
		if err := call(); err != nil {
			return 0, err
		}
		if elapsed := time.Since(first); elapsed >= length {
			return 1 / elapsed.Seconds(), nil
		}
		calls, start := 0, time.Now()
		for {
			for range calls/8 + 1 {
				if err := call(); err != nil {
					return 0, err
				}
				calls++
			}
			if elapsed := time.Since(start); elapsed >= length {
				return float64(calls) / elapsed.Seconds(), nil
			}
		}
	}}
}

func (r *runner) median() float64 {
	sorted := slices.Sorted(slices.Values(r.rates))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func (r *runner) hopeless(rivals []*runner) bool {
	return slices.ContainsFunc(rivals, func(other *runner) bool { return slices.Max(r.rates) < hopelessShare*other.median() })
}

// ratioRange returns the least and greatest of r's leads over other, round by round.
func (r *runner) ratioRange(other *runner) (least, greatest float64) {
	ratios := make([]float64, min(len(r.rates), len(other.rates)))
	for i := range ratios {
		ratios[i] = r.rates[i] / other.rates[i]
	}
	return slices.Min(ratios), slices.Max(ratios)
}

// A schedule gives every runner one turn in each round, so that a machine whose
// speed drifts treats them all alike.
type schedule struct {
	rounds int
	turn   time.Duration
}

func (r run) schedule() schedule {
	if r.quick {
		return schedule{3, 100 * time.Millisecond}
	}
	return schedule{9, 150 * time.Millisecond}
}

// After heatRounds, a peer's setting stops if its best round is under
// hopelessShare of the leading setting's median.
const heatRounds, hopelessShare = 3, 0.75

// time runs the rounds. The rivals are those runners of which only the fastest counts.
func (s schedule) time(runners []*runner, rivals ...*runner) error {
	order := slices.Clone(runners)
	for round := range s.rounds {
		if round == heatRounds {
			order = slices.DeleteFunc(order, func(r *runner) bool { return slices.Contains(rivals, r) && r.hopeless(rivals) })
		}
		for _, r := range order {
			rate, err := r.turn(s.turn)
			if err != nil {
				return err
			}
			r.rates = append(r.rates, rate)
		}
		slices.Reverse(order) // so that no runner always follows the same one
	}
	return nil
}
