package energy

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/mat"
)

// complete fills in every setting left at zero. The sample holds rows in random order.
func (c Config) complete(ctx context.Context, p *training.Profile, sample mat.Matrix) (_ Config, err error) {
	c.Hidden = slices.Clone(c.Hidden)
	var gap float64
	if c.Sigma == 0 || c.Method == Auto && c.Dim == 0 {
		if gap, err = atlas.Spacing(ctx, sample, c.Workers); err != nil {
			return c, err
		}
	}
	if c.Dim == 0 {
		if c.Dim, err = atlas.Dimension(ctx, sample, c.Workers); err != nil {
			return c, err
		}
		if len(c.Hidden) > 0 {
			c.Dim = min(c.Dim, c.Hidden[0])
		}
		// Rows that fill their space lie near no manifold, and rows as far apart as
		// images are do not trace one out. The bias would only spoil their fit.
		if 2*c.Dim > p.Cols || gap > sparseGap*p.Spread {
			choose(&c.Method, Denoising)
		}
	}
	choose(&c.Method, Manifold)
	c.chooseTerms(p.Spread, gap)
	c.chooseNetwork(p)
	if c.Precision = c.Precision.Available(); c.probed() {
		c.Precision = Float32
	}
	return c, c.checkFit(p.Cols, p.Spread)
}

// As shares of the spread, sparseGap is the gap beyond which rows outline no manifold,
// and leastSigma the width of the narrowest valley that the network learns quickly.
const sparseGap, leastSigma = 0.4, 0.2

func (c *Config) chooseTerms(spread, gap float64) {
	if c.Method == Manifold {
		choose(&c.Rank, 1)
		choose(&c.Projection, 12)
	}
	if c.Method == ScoreMatching && !c.biased() {
		choose(&c.Sigma, spread)
	}
	// The noise must reach from row to row, or each gets a pit of its own.
	choose(&c.Sigma, max(gap, leastSigma*spread))
}

func (c *Config) chooseNetwork(p *training.Profile) {
	if len(c.Hidden) == 0 {
		width := max(96, min(max(40*c.Dim, p.Cols), 256), min(2*c.Dim, maxUnits))
		if c.Hidden = []int{width, width, width}; c.Method == ScoreMatching {
			c.Hidden = c.Hidden[:1]
		}
	}
	// Small data needs small batches to get steps enough.
	choose(&c.Batch, max(16, min(64, p.Rows/16)))
	c.Batch = min(c.Batch, p.Rows)
	// Adam moves every weight by about the rate, so wide layers need a lower one. That
	// counts most above a softplus layer, whose values all have one sign.
	rate := min(0.01, 0.08/math.Sqrt(float64(p.Cols)))
	for _, width := range c.Hidden[:len(c.Hidden)-1] {
		rate = min(rate, 0.8/float64(width))
	}
	choose(&c.Rate, rate)
}

// choose sets a setting that is still zero.
func choose[T comparable](setting *T, value T) { *setting = cmp.Or(*setting, value) }

// biased reports whether complete settings have a term of the manifold bias.
func (c *Config) biased() bool { return c.Rank > 0 || c.Projection > 0 }

// probed reports whether complete settings take finite differences of the gradient.
func (c *Config) probed() bool { return c.biased() || c.Method == ScoreMatching && len(c.Hidden) > 1 }
