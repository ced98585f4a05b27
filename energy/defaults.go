package energy

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// complete fills in every setting left at zero. The sample holds rows in random order.
func (c Config) complete(ctx context.Context, p *training.Profile, sample mat.Matrix) (Config, error) {
	c.Hidden = slices.Clone(c.Hidden)
	if err := c.chooseMethod(ctx, sample); err != nil {
		return c, err
	}
	if width := max(96, min(max(40*c.Dim, p.Cols), 256), min(2*c.Dim, maxUnits)); len(c.Hidden) == 0 && c.Method == ScoreMatching {
		c.Hidden = []int{width}
	} else if len(c.Hidden) == 0 {
		c.Hidden = []int{width, width, width}
	}
	if c.Method == Manifold {
		choose(&c.Rank, 0.5)
		choose(&c.Projection, 8)
	}
	if c.Method == ScoreMatching && !c.biased() {
		choose(&c.Sigma, p.Spread)
	}
	if c.Sigma == 0 {
		gap, err := typicalGap(ctx, sample, c.Workers)
		if err != nil {
			return c, err
		}
		// The noise must reach from row to row, or each gets a pit of its own. And
		// the network is slow to learn a valley that is very narrow beside the data.
		c.Sigma = max(gap/math.Sqrt(float64(p.Cols)), 0.2*p.Spread)
	}
	// Small data needs small batches to get steps enough.
	choose(&c.Batch, max(16, min(64, p.Rows/16)))
	c.Batch = min(c.Batch, p.Rows)
	// Adam moves every weight by about the rate, so wide layers need a lower one.
	choose(&c.Rate, min(0.01, 0.1/math.Sqrt(float64(max(p.Cols, slices.Max(c.Hidden))))))
	return c, c.checkFit(p.Cols, p.Spread)
}

// chooseMethod sets Method and Dim.
func (c *Config) chooseMethod(ctx context.Context, sample mat.Matrix) (err error) {
	given := c.Dim > 0
	if !given {
		if c.Dim, err = atlas.Dimension(ctx, sample, c.Workers); len(c.Hidden) > 0 {
			c.Dim = min(c.Dim, c.Hidden[0])
		}
	}
	// Rows that fill their space lie near no manifold, and the bias would flatten their modes.
	if given || 2*c.Dim <= sample.Cols {
		choose(&c.Method, Manifold)
	}
	choose(&c.Method, Denoising)
	return err
}

// typicalGap returns the median distance from a row of x to its nearest other.
func typicalGap(ctx context.Context, x mat.Matrix, workers int) (float64, error) {
	const mostAnchors = 255
	if x.Rows < 2 {
		return 0, nil
	}
	index, err := knn.Fit(ctx, x, knn.Config{Borrow: true, Workers: workers})
	if err != nil {
		return 0, err
	}
	anchors := make([]int, min(x.Rows, mostAnchors))
	for i := range anchors {
		anchors[i] = i
	}
	nearest, err := index.SearchSelf(ctx, nil, anchors, 1)
	if err != nil {
		return 0, err
	}
	slices.SortFunc(nearest, func(a, b []knn.Neighbor) int { return cmp.Compare(a[0].Distance, b[0].Distance) })
	return nearest[len(nearest)/2][0].Distance, nil
}

// choose sets a setting that is still zero.
func choose[T comparable](setting *T, value T) { *setting = cmp.Or(*setting, value) }

// biased reports whether complete settings have a term of the manifold bias.
func (c *Config) biased() bool { return c.Rank > 0 || c.Projection > 0 }
