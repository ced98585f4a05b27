package anomaly

// Anomalies among the training rows would stretch the scaling, raise the threshold and
// vouch for their like. So rows whose last neighbour is very far are set aside first.

import (
	"context"
	"slices"
)

const (
	// A wild value hides lesser ones in its column until it is gone, so screening is repeated.
	screenings = 3
	// Quantiles of fewer rows say too little about their tail.
	leastScreened = 50
)

// screen returns a detector of the windows that pass, with their scores in order.
func (t *training) screen(ctx context.Context) (*Detector, error) {
	var aside []int
	for pass := 0; ; pass++ {
		d, err := t.index(ctx)
		if err != nil {
			return nil, err
		}
		scores, reaches, err := t.leaveOut(ctx, d)
		if err != nil {
			return nil, err
		}
		kept := t.ends
		if !t.config.KeepAll && pass < screenings && len(reaches) >= leastScreened {
			kept = nil
			limit := fence(reaches)
			for i, end := range t.ends {
				if reaches[i] <= limit {
					kept = append(kept, end)
				} else {
					aside = append(aside, end)
				}
			}
		}
		if len(kept) == len(t.ends) {
			slices.Sort(aside)
			d.normal, d.aside = scores, aside
			return d, nil
		}
		t.ends = kept
	}
}

// fence returns the value beyond which one of these is no part of their tail. On a
// logarithmic scale it lies a few times as far past the ninth decile as that does past the
// median, so data with a heavy tail keeps it.
func fence(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	median, decile := sorted[len(sorted)/2], sorted[len(sorted)*9/10]
	if median == 0 { // most rows are repeats, and set no scale
		return sorted[len(sorted)-1]
	}
	ratio := max(decile/median, leastRatio)
	return decile * ratio * ratio * ratio
}

// leastRatio keeps the fence clear of rows on a grid, whose distances are nearly all equal.
const leastRatio = 1.25
