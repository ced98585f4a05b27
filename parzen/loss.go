package parzen

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/ints"
)

// loss returns the held-out rows' mean negative log-density or, for a classifier, their mean mistake.
func (s *chooser) loss(ctx context.Context, shapes []gaussians, parts []table, c Config) (float64, error) {
	models, err := finish(ctx, shapes, parts, c)
	var losses, weights []float64
	for i := 0; i < len(s.splits) && err == nil; i++ {
		held, densities := s.splits[i].held, models[i*len(s.splits[i].parts):][:len(s.splits[i].parts)]
		priors := []float64{1}
		if s.priors != nil {
			priors = slices.Clone(s.priors)
		}
		for class, m := range densities {
			if m == nil {
				priors[class] = 0
			}
		}
		if sum(priors) == 0 {
			continue
		}
		probabilities := make([]float32, len(priors))
		err = newClassifier(c, held.rows.Cols, densities, priors).eachJoint(ctx, held.rows, func(row int, joint []float64) {
			loss := -joint[0]
			if s.priors != nil {
				// A row whose class was held out whole is wrong at any σ, and would only ask for doubt.
				if densities[held.labels[row]] == nil {
					return
				}
				loss = mistake(probabilities, joint, held.labels[row])
			}
			losses, weights = append(losses, loss), append(weights, held.weights[row])
		})
	}
	return s.endTrial(c, losses, weights), err
}

// endTrial reports a trial, and returns the mean of its held-out rows' losses.
func (s *chooser) endTrial(c Config, losses, weights []float64) float64 {
	s.trials++
	c.report(Progress{Choosing: true, Done: s.trials})
	most := math.Inf(1)
	if s.priors == nil {
		most = outlierLoss(losses)
	}
	mean, weight := 0.0, sum(weights)
	for i, loss := range losses {
		mean += min(loss, most) * weights[i] / weight
	}
	return mean
}

// outlierLoss returns the most that a held-out row may cost. A far row's cost has
// no bound, so one stray value would widen every Gaussian until it was reached.
func outlierLoss(losses []float64) float64 {
	// One row in rarity may be an outlier, if it lies beyond the rest by reach times their spread.
	const leastRows, rarity, reach = 20, 100, 10
	if len(losses) < leastRows {
		return math.Inf(1)
	}
	sorted := slices.Sorted(slices.Values(losses))
	edge := sorted[len(sorted)-1-ints.CeilDiv(len(sorted), rarity)]
	return edge + reach*max(1, edge-sorted[len(sorted)/2])
}

// mistake is 1 for a wrong class, plus half Brier's score. Errors alone are
// level over wide ranges of σ, and would give the descent no direction.
func mistake(probabilities []float32, joint []float64, label int) (loss float64) {
	if class, _ := decide(probabilities, joint); class != label {
		loss = 1
	}
	probabilities[label]--
	for _, gap := range probabilities {
		loss += square(float64(gap)) / 2
	}
	return loss
}
