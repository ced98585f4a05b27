package ae

import (
	"cmp"
	"math"
	"slices"
)

// complete fills in every setting left at zero, but for Dim, which the caller has estimated.
func (c Config) complete(p *profile) (Config, error) {
	c.Hidden, c.Precision = slices.Clone(c.Hidden), c.Precision.Available()
	c.chooseNetwork(p)
	c.chooseTerms(p)
	c.chooseOptimisation(p)
	return c, c.checkFit(p)
}

// needsDim reports whether the objective has a Rank term but no dimension for it.
func (c *Config) needsDim() bool {
	return c.Dim == 0 && (c.Rank > 0 || c.Rank == 0 && c.Kind == Manifold)
}

// choose sets a setting that is still zero.
func choose[T comparable](setting *T, value T) { *setting = cmp.Or(*setting, value) }

func (c *Config) chooseNetwork(p *profile) {
	images := p.Intensities
	if len(c.Hidden) == 0 {
		c.Hidden = c.defaultHidden(p)
	}
	if c.Loss == CrossEntropy || images && c.Activation != Linear {
		choose(&c.Output, Sigmoid)
	}
	choose(&c.Output, Linear)
	if c.Output == Sigmoid && p.InUnitRange {
		choose(&c.Loss, CrossEntropy)
	}
	choose(&c.Loss, SquaredError)

	if c.deepManifold() {
		// An isometry must be free to spread the code as far as the data spreads.
		choose(&c.Code, Linear)
		choose(&c.Weights, Untied)
		if images {
			choose(&c.Activation, Softplus)
		}
	}
	// A free decoder would undo a contraction by growing.
	if images || c.Kind == Contractive || c.Kind == HigherOrder {
		choose(&c.Weights, Tied)
	}
	choose(&c.Weights, Untied)
	if images {
		choose(&c.Activation, Sigmoid)
	}
	choose(&c.Activation, Tanh)
	choose(&c.Code, c.Activation)
	if len(c.Hidden) > 1 && c.Kind != Plain && c.Kind != Manifold {
		choose(&c.Stacking, Greedy)
	}
	choose(&c.Stacking, Joint)
}

func (c *Config) deepManifold() bool {
	return c.Kind == Manifold && len(c.Hidden) > 1 && cmp.Or(c.Stacking, Joint) == Joint
}

func (c *Config) defaultHidden(p *profile) []int {
	// However wide the rows, the first layer stays near 2²⁴ weights.
	affordable := max(32, 1<<24/p.Cols)
	switch {
	case c.Kind == Plain:
		// Only a bottleneck keeps it from learning the identity.
		return []int{max(1, c.Dim, min(p.Cols/2, 128, affordable))}
	case c.Kind == Manifold:
		width := max(4*c.Dim, min(max(96, p.Cols), 256, affordable))
		return []int{width, width, max(16, 2*c.Dim)}
	}
	return []int{max(32, c.Dim, min(2*p.Cols, 1000, affordable))}
}

// chooseTerms sets the terms of the objective. Their sizes follow the data's
// unit, so that the same balance holds at any scale.
func (c *Config) chooseTerms(p *profile) {
	images, unit := p.Intensities, p.Unit()
	if c.Kind == Manifold {
		c.chooseManifoldTerms(p)
	}
	if c.Kind == Denoising || c.Noise != 0 || c.NoiseLevel > 0 {
		if images {
			choose(&c.Noise, Masking)
		}
		if choose(&c.Noise, Gaussian); c.Noise == Gaussian {
			choose(&c.NoiseLevel, 0.3*unit)
		}
		choose(&c.NoiseLevel, 0.3)
	}
	// The loss grows as unit², and ‖J‖² as (hiddenUnit/unit)².
	balance := math.Pow(unit*unit/c.hiddenUnit(p), 2)
	if c.Kind == Contractive || c.Kind == HigherOrder {
		choose(&c.Contraction, 0.3*balance)
	}
	if c.Kind == HigherOrder {
		choose(&c.Smoothness, balance)
	}
	if c.Smoothness > 0 {
		choose(&c.SmoothnessNoise, 0.3*unit)
	}
}

func (c *Config) chooseManifoldTerms(p *profile) {
	unit := p.Unit()
	if p.Intensities && c.deepManifold() {
		// The terms must outweigh what reconstruction would gain from one more dimension.
		gain := p.Spread * p.Spread * float64(p.Cols) / float64(max(1, c.Dim))
		choose(&c.Rank, 0.2*gain)
		choose(&c.Isometry, 0.9*gain)
		choose(&c.Orientation, 2)
		choose(&c.CodeNoise, 0.4)
		return
	}
	if p.Intensities {
		choose(&c.Rank, 5)
		choose(&c.Isometry, 20)
		return
	}
	// The noise in the probes of ‖J‖² grows with the dimension.
	choose(&c.Rank, unit*unit/math.Sqrt(float64(max(1, c.Dim))))
	choose(&c.Isometry, 2*unit*unit)
	choose(&c.Orientation, 2*unit*unit)
	choose(&c.CodeNoise, 0.35*unit)
}

func (c *Config) chooseOptimisation(p *profile) {
	// Small data needs small batches to get steps enough.
	choose(&c.Batch, max(16, min(128, p.Rows/16)))
	choose(&c.Momentum, 0.9)
	if c.Optimizer == SGD {
		// The loss is a sum over the columns.
		choose(&c.Rate, 0.02/math.Sqrt(float64(p.Cols)))
	}
	// Adam moves every weight by about the rate, so wide layers need a lower one.
	choose(&c.Rate, min(0.01, 0.06/math.Sqrt(float64(max(p.Cols, slices.Max(c.Hidden))))))
}

// amount returns a complete setting's value, with Off as 0.
func amount(setting float64) float64 { return max(setting, 0) }
