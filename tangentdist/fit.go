package tangentdist

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	// Images' planes take seven times their rows' memory and only microseconds to
	// compute, so no more than storedImageValues of them are kept.
	storedImageValues = 1 << 24
	// Fit reports its progress after every fitRows rows.
	fitRows = 512
	// The dimension is estimated from at most dimensionRows rows.
	dimensionRows = 10_000
)

// Fit returns a model of the rows, which it copies unless told to Borrow. Their classes are numbered from 0,
// and the labels may be nil for a model that only searches.
//
// Unless the source is an Image or the Sides are Query, the model holds Dim tangents
// for each row, and so Dim+1 times the rows' memory.
func Fit(ctx context.Context, rows mat.Matrix, labels []int, c Config) (*Model, error) {
	if err := checkData(rows, labels); err != nil {
		return nil, err
	}
	if err := c.check(rows.Cols); err != nil {
		return nil, err
	}
	_, deformations := c.Source.(*Image)
	openPenalty := c.Penalty == 0 && !deformations
	if err := c.complete(ctx, rows); err != nil {
		return nil, err
	}
	m := newModel(rows, slices.Clone(labels), c)
	if !c.Borrow || m.blurs() {
		m.rows = mat.New(rows.Rows, rows.Cols)
		if err := m.prepareAll(ctx, m.rows, rows, 0); err != nil {
			return nil, err
		}
	}
	if err := m.build(ctx); err != nil {
		return nil, err
	}
	if labels != nil && (openPenalty || !c.Rule.Complete()) {
		if err := m.chooseVote(ctx, openPenalty); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func checkData(rows mat.Matrix, labels []int) error {
	if err := check.Shape("the data", rows, rows.Rows, rows.Cols); err != nil {
		return err
	}
	if rows.Rows == 0 || rows.Cols == 0 {
		return fmt.Errorf("%w: the data is %d×%d", ErrShape, rows.Rows, rows.Cols)
	}
	if labels != nil {
		return cmp.Or(check.Labels(labels, rows.Rows), check.Finite(rows))
	}
	return check.Finite(rows)
}

// complete fills in the defaults, apart from the rule's.
func (c *Config) complete(ctx context.Context, rows mat.Matrix) (err error) {
	penalty := learnedPenalty
	switch source := c.Source.(type) {
	case nil:
		penalty = pcaPenalty
	case *Image:
		c.Dim, penalty = cmp.Or(c.Dim, ImageTangents), Off
	case interface{ Dim() int }:
		c.Dim = cmp.Or(c.Dim, min(source.Dim(), rows.Cols, mostDim))
	}
	if c.Dim <= 0 {
		step := ints.CeilDiv(rows.Rows, dimensionRows)
		sample := mat.Matrix{Rows: rows.Rows / step, Cols: rows.Cols, Stride: rows.Stride * step, Data: rows.Data}
		if c.Dim, err = atlas.Dimension(ctx, sample, c.Workers); err != nil {
			return err
		}
		c.Dim = min(c.Dim, mostDim)
	}
	if _, ok := c.Source.(AutoEncoder); ok && c.Step == 0 {
		c.Step = defaultStep(rows)
	} else if !ok && c.Step > 0 {
		return check.BadConfig("Step is for a Source that is an AutoEncoder")
	}
	if c.Source == nil {
		// The nearest few rows show only noise, and too many of a small set are not local.
		c.Neighbors = min(cmp.Or(c.Neighbors, max(2*c.Dim, min(20, rows.Rows/10))), rows.Rows)
	}
	c.Penalty, c.Shortlist = cmp.Or(c.Penalty, penalty), cmp.Or(c.Shortlist, defaultShortlist)
	return nil
}

// build makes the index, and the rows' planes if they are to be stored and are not yet.
func (m *Model) build(ctx context.Context) (err error) {
	c, n := &m.config, m.rows.Rows
	if m.index, err = knn.Fit(ctx, m.rows, knn.Config{Borrow: true, Workers: c.Workers}); err != nil {
		return err
	}
	m.attachPCA()
	size := float64(n) * float64(c.Dim) * float64(m.rows.Cols)
	switch {
	case c.Sides == Query || m.stored.Rows > 0 || m.image != nil && size > storedImageValues:
		return m.trySource(ctx)
	case size > min(mostStoredValues, math.MaxInt/8):
		return check.BadConfig("%d tangents for each row take %.1f GB; lower Dim, or set Sides to Query", c.Dim, 4*size/1e9)
	}
	m.stored = mat.New(n*c.Dim, m.rows.Cols)
	for lo := 0; lo < n; lo += fitRows {
		hi := min(lo+fitRows, n)
		if err := m.planes(ctx, m.stored.Slice(lo*c.Dim, hi*c.Dim), m.rows.Slice(lo, hi), lo); err != nil {
			return err
		}
		m.report(hi, n)
	}
	return nil
}

// trySource finds out now, and not at the first query, if the source does not suit the rows.
func (m *Model) trySource(ctx context.Context) error {
	return m.planes(ctx, mat.New(m.queryTangents(), m.rows.Cols), m.rows.Slice(0, 1), 0)
}

// mostStoredValues is 16 GB of tangents.
const mostStoredValues = 1 << 32

// Leave-one-out tries at most mostLeftOut rows, each against all the others.
const mostLeftOut = 10_000

// chooseVote completes the rule. Tangents that lead from one class into another do
// harm, so an open penalty rises for as long as that lowers the errors.
func (m *Model) chooseVote(ctx context.Context, openPenalty bool) error {
	const penaltyGrowth, mostTries = 4, 6
	ids, asked := pick.Spread(m.rows.Rows, mostLeftOut), m.config.Rule
	best, least := m.config, len(ids)+1
	for range mostTries {
		lists, err := m.SearchSelf(ctx, nil, ids, cmp.Or(asked.K, min(knn.MaxChosenK, m.shortlistLength(1))))
		if err != nil {
			return err
		}
		rule, errors := asked.Choose(lists, ids, m.labels)
		if errors >= least {
			break
		}
		best.Rule, best.Penalty, least = rule, m.config.Penalty, errors
		if !openPenalty {
			break
		}
		m.config.Penalty *= penaltyGrowth
	}
	m.config = best
	return nil
}
