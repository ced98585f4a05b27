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

// hopeless reports whether r's best round is under a share of a rival's median.
func (r *runner) hopeless(rivals []*runner, share float64) bool {
	return slices.ContainsFunc(rivals, func(other *runner) bool { return slices.Max(r.rates) < share*other.median() })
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
	// Past the budget, a line stops at an odd round. Only long calls reach it, and they vary least.
	budget time.Duration
}

var full = schedule{7, 100 * time.Millisecond, 4 * time.Second}

func (r run) schedule() schedule {
	if r.quick {
		return schedule{leastRounds, 30 * time.Millisecond, 0}
	}
	return full
}

// Every line has leastRounds, and its asides no more.
const leastRounds = 3

// After each of the first rounds, a peer's setting stops if its best is under this share of the leader's
// median. The shares start low, so that one disturbed turn cannot put out a setting that might win.
var hopelessShares = [leastRounds]float64{0.25, 0.65, 0.8}

// A field is the runners of one line. Of the rivals, only the fastest counts.
type field struct {
	ours           *runner
	rivals, asides []*runner
}

func (s schedule) time(f field) error {
	order, start := slices.Concat([]*runner{f.ours}, f.rivals, f.asides), time.Now()
	for round := 1; round <= s.rounds; round++ {
		for _, r := range order {
			rate, err := r.turn(s.turn)
			if err != nil {
				return err
			}
			r.rates = append(r.rates, rate)
		}
		if round >= leastRounds && round%2 == 1 && time.Since(start) > s.budget {
			break
		}
		if round <= leastRounds {
			order = slices.DeleteFunc(order, func(r *runner) bool {
				return slices.Contains(f.rivals, r) && r.hopeless(f.rivals, hopelessShares[round-1]) ||
					slices.Contains(f.asides, r) && round == leastRounds
			})
		}
		slices.Reverse(order) // so that no runner always follows the same one
	}
	return nil
}
