package mtc

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/internal/ints"
)

// The steps' lengths, as shares of the distance between classes.
const tangentShare, adversarialShare = 0.42, 0.235

// Fewer rows than leastDecayRows get that many's weight decay. Their own could outweigh the labels, and leave every weight at 0.
const leastDecayRows = 32

// complete fills in every setting left at zero, but for those of the tangents' source.
func (c Config) complete(ctx context.Context, d *data) (Config, error) {
	c.Precision, c.Batch = c.Precision.Available(), min(d.Rows, cmp.Or(c.Batch, max(32, min(256, d.Rows/64))))
	if c.Encoder != nil {
		c.Hidden, c.Pretraining = c.Encoder.Config().Hidden, Off
	} else if c.Hidden = slices.Clone(c.Hidden); len(c.Hidden) == 0 {
		// However wide the rows, the first layer stays near 2²⁴ weights.
		width := max(64, min(int(5*math.Sqrt(float64(d.Rows))), 1200, max(256, 8*d.Cols), 1<<24/d.Cols)) &^ 15
		c.Hidden = []int{width, width / 2}
	}
	c.Pretraining, c.Epochs = cmp.Or(c.Pretraining, c.passes(d, 10, 300, 2500)), cmp.Or(c.Epochs, c.passes(d, 100, 1000, 25000))
	// Adam moves every weight by about the rate, so wide layers need a lower one.
	c.Rate = cmp.Or(c.Rate, min(0.005, 0.08/math.Sqrt(float64(max(d.Cols, slices.Max(c.Hidden))))))
	c.Agreement, c.TangentPenalty, c.Reconstruction = cmp.Or(c.Agreement, 1), cmp.Or(c.TangentPenalty, Off), cmp.Or(c.Reconstruction, Off)
	// A prior on the weights counts for less as the rows grow in number. It would wear down the large weights of a given sigmoid encoder.
	if c.Encoder != nil {
		c.WeightDecay = cmp.Or(c.WeightDecay, Off)
	}
	c.WeightDecay = cmp.Or(c.WeightDecay, 1/float64(max(d.Rows, leastDecayRows)))
	if err := c.checkSize(d); err != nil || c.TangentStep != 0 && c.AdversarialStep != 0 {
		return c, err
	}
	margin, err := d.margin(ctx, c.Workers)
	c.TangentStep, c.AdversarialStep = cmp.Or(c.TangentStep, tangentShare*margin, Off), cmp.Or(c.AdversarialStep, adversarialShare*margin, Off)
	return c, err
}

// passes returns the usual number, or as many as keep the steps within the bounds.
func (c *Config) passes(d *data, usual, leastSteps, mostSteps int) int {
	stepsPerPass := ints.CeilDiv(d.Rows, c.Batch)
	return max(ints.CeilDiv(leastSteps, stepsPerPass), min(usual, mostSteps/stepsPerPass))
}

// encoderConfig returns the settings of the encoder that Fit trains when it is given none.
func (c *Config) encoderConfig(d *data) ae.Config {
	e := ae.Config{
		Kind: ae.Denoising, Hidden: c.Hidden, Activation: ae.ReLU, Stacking: ae.Joint,
		Batch: c.Batch, Epochs: max(1, c.Pretraining), Seed: c.Seed, Precision: c.Precision, Workers: c.Workers,
	}
	if d.Intensities {
		e.NoiseLevel = 0.5
	}
	return e
}
