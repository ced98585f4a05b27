package ae

import (
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/nn"
)

// A learner takes steps on the rows in its objective's batch, and watches for divergence.
type learner struct {
	*objective
	steps int
	// usual is the highest loss that can be put down to the data or the initial weights.
	usual float64
}

func newLearner(c *Config, p *profile, below nn.Network, net network, seed uint64) *learner {
	return &learner{objective: newObjective(c, p, below, net, seed)}
}

// warmUpSteps lets Adam's estimates settle before its steps reach their full size.
const warmUpSteps = 20

// How far above the usual a batch's loss must be to suggest outliers, and to count as divergence.
const outlierFactor, divergenceFactor = 10, 1e4

// step learns from the batch's first rows, and returns their mean loss. After an
// error the parameters are as they were.
func (l *learner) step(rows int, rateShare float64) (float64, error) {
	c := l.config
	l.graph.Draw = uint64(l.steps)
	loss := l.graph.Evaluate(l.objective, rows)
	if l.steps == 0 {
		if !(math.Abs(loss) <= math.MaxFloat32) {
			return 0, fmt.Errorf("%w: the loss overflows before any training; scale the data down", ErrValue)
		}
		l.usual = loss + (amount(c.Rank)*float64(c.Dim)+amount(c.Isometry))*float64(1+c.Dim)
	}
	// Outliers have a high loss too, but so they would under the mean. Their batch
	// counts for no more than a usual one, so that a glitch cannot wreck the weights.
	excess := 1.0
	if p := l.profile; !(loss <= outlierFactor*l.usual) {
		deviation := l.deviation(rows)
		if deviation > math.MaxFloat32/divergenceFactor {
			return 0, fmt.Errorf("%w: a row is so large that its loss overflows", ErrValue)
		}
		if !(loss <= divergenceFactor*(l.usual+deviation)) {
			return 0, l.diverged(fmt.Sprintf("the loss is %.3g", loss))
		}
		excess = max(1, deviation/(outlierFactor*p.Spread*p.Spread*float64(p.Cols)))
	}
	l.steps++
	l.graph.Update(nn.Optimiser{
		Adam: c.Optimizer == Adam, Momentum: amount(c.Momentum), WeightDecay: amount(c.WeightDecay),
		Rate: c.Rate * rateShare * min(1, float64(l.steps)/warmUpSteps), LossUnit: excess * l.lossUnit(),
	})
	return loss, nil
}

// lossUnit returns the size of one column's loss, relative to that of standardised data.
func (l *learner) lossUnit() float64 {
	if l.config.Loss == CrossEntropy {
		return 1
	}
	return l.profile.Unit() * l.profile.Unit()
}

// deviation returns the mean squared distance of the batch's first rows from the data's mean.
func (l *learner) deviation(rows int) (mean float64) {
	for i := range rows {
		for j, v := range l.x.Row(i) {
			d := float64(v) - float64(l.profile.Mean[j])
			mean += d * d / float64(rows)
		}
	}
	return mean
}

func (l *learner) diverged(symptom string) error {
	return check.Diverged(symptom, l.steps, l.config.Rate)
}

// checkOutcome refuses parameters that are not finite, or clearly worse than the
// initial ones. Saturated units can hide a wild rate from step, since they bound the loss.
func (l *learner) checkOutcome(net network, initialLoss, loss float64) error {
	if !nn.Network(net).Finite() {
		return l.diverged("some weights are not finite")
	}
	if p := l.profile; !(loss <= 1.5*math.Abs(initialLoss)+0.1*p.Spread*p.Spread*float64(p.Cols)) {
		return l.diverged(fmt.Sprintf("the loss has risen from %.3g to %.3g", initialLoss, loss))
	}
	return nil
}
