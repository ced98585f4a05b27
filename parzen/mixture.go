// A mixture by expectation-maximisation (Dempster, Laird and Rubin 1977). Each pass shares
// every row among the Gaussians in proportion to their terms, and then gives each Gaussian the
// weight, mean and covariance of its shares. A covariance of low rank keeps its d leading
// eigenvalues, and the mean of the rest (Tipping and Bishop 1999). σ² is added to them all.

package parzen

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/kmeans"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

// A mixing is a mixture in training. It works on standardised rows.
type mixing struct {
	rows    mat.Matrix
	columns mat.Packed // the rows again, a row to a column
	weights []float64  // as shares of their sum
	dim     int        // or Full
	ridge   float64    // σ²
	ones    []float32

	components []component
	shares     mat.Matrix // of each row, for each component
	workers    []mixer
}

const (
	// Training ends when a pass gains less than settledGain nats a row, or after mostPasses.
	settledGain, mostPasses = 1e-3, 100
	// leastVariance, for standardised rows, keeps every term finite in float32.
	leastVariance = 1e-14
)

func fitMixture(ctx context.Context, data table, c Config, report reporter) (gaussians, error) {
	c = c.within(data.rows.Rows, data.rows.Cols)
	x, f, err := standardise(data.rows)
	if err != nil {
		return gaussians{}, err
	}
	m := &mixing{
		rows: x, columns: mat.PackT(x), weights: slices.Clone(data.weights), dim: c.Dim,
		ridge: min(max(square(c.Sigma/f.unit), leastVariance), 1/leastVariance), ones: slices.Repeat([]float32{1}, x.Cols),
		workers: make([]mixer, min(x.Rows, par.Workers(c.Workers))),
	}
	total := sum(m.weights)
	for i := range m.weights {
		m.weights[i] /= total
	}
	if err := m.start(ctx, c.Components, rand.New(rand.NewPCG(c.Seed, 0))); err != nil {
		return gaussians{}, err
	}
	passes, last := c.Epochs, math.Inf(-1)
	if passes == 0 {
		passes = mostPasses
	}
	// Pass 0 only turns the round Gaussians of the start into shaped ones.
	for pass := 0; pass <= passes; pass++ {
		likelihood, err := m.expect(ctx)
		if err == nil {
			err = m.eachComponent(ctx, func(w *mixer, i int) error { return w.maximise(ctx, m, i) })
		}
		if err != nil {
			return gaussians{}, err
		}
		if report(float64(pass) / float64(passes)); c.Epochs == 0 && math.Abs(likelihood-last) < settledGain {
			break
		}
		last = likelihood
	}
	return m.gaussians(ctx, f)
}

// start puts round Gaussians on the k-means of a sample.
func (m *mixing) start(ctx context.Context, k int, rng *rand.Rand) error {
	const rowsPerMean, rounds = 256, 8
	ids := rng.Perm(m.rows.Rows)[:min(m.rows.Rows, max(1024, rowsPerMean*k))]
	k, err := spreadSeeds(ctx, m.rows, ids, k, rng)
	if err != nil {
		return err
	}
	clusters, err := kmeans.Fit(ctx, pick.Rows(m.rows, ids), k, rounds, len(m.workers))
	if err != nil {
		return err
	}
	variance := leastVariance
	for i, radius := range clusters.Radii {
		variance += square(radius) * float64(clusters.Sizes[i]) / float64(len(ids)) / float64(m.rows.Cols)
	}
	m.components, m.shares = make([]component, k), mat.New(k, m.rows.Rows)
	for i := range m.components {
		m.components[i] = component{mean: clusters.Means.Row(i), weight: 1 / float64(k), noise: variance}
	}
	return nil
}

// spreadSeeds moves at most k distinct rows to the front of ids, and returns their number. Each is the best
// of a few drawn in proportion to their squared distance from those before (Arthur and Vassilvitskii 2007).
func spreadSeeds(ctx context.Context, x mat.Matrix, ids []int, k int, rng *rand.Rand) (int, error) {
	const tries = 4
	squares, tried, best := slices.Repeat([]float64{math.MaxFloat32}, len(ids)), make([]float64, len(ids)), make([]float64, len(ids))
	for seeds := range k {
		if err := ctx.Err(); err != nil || sum(squares) == 0 {
			return seeds, err
		}
		lots, least, chosen := newLottery(squares), math.Inf(1), 0
		for range tries {
			seed := lots.draw(rng)
			for i, id := range ids {
				tried[i] = min(squares[i], asm.SquaredDistance(x.Row(id), 1, x.Row(ids[seed]), 1, nil))
			}
			if total := sum(tried); total < least {
				least, chosen, best, tried = total, seed, tried, best
			}
		}
		squares, best = best, squares
		ids[seeds], ids[chosen], squares[seeds], squares[chosen] = ids[chosen], ids[seeds], squares[chosen], squares[seeds]
	}
	return k, nil
}

func (m *mixing) eachComponent(ctx context.Context, do func(w *mixer, i int) error) error {
	return par.Each(ctx, len(m.workers), len(m.components), func(i, worker int) error {
		m.workers[worker].factoriser.Workers = max(1, len(m.workers)/len(m.components))
		return do(&m.workers[worker], i)
	})
}

// expect sets the shares, and returns the mean log-density but for a constant.
func (m *mixing) expect(ctx context.Context) (float64, error) {
	likelihoods := make([]float64, m.columns.Panels())
	err := par.Each(ctx, len(m.workers), len(likelihoods), func(i, worker int) error {
		w := &m.workers[worker]
		panel, first := m.columns.Panel(i)
		w.terms.Resize(len(m.components), panel.Cols)
		for j := range m.components {
			m.components[j].setTerms(w.terms.Row(j), &w.along, panel, m.ones)
		}
		var topRoom, sumRoom [len(zeros)]float32
		terms, tops, sums := w.terms.Block(), topRoom[:panel.Cols], sumRoom[:panel.Cols]
		copy(tops, w.terms.Row(0))
		asm.RaiseToColumnMax(tops, terms)
		asm.Combine(terms, 1, terms, -1, asm.Repeat(tops, terms.Rows))
		asm.Exp(terms, terms)
		asm.AddColumnSums(sums, terms)
		likelihood := 0.0
		for j, total := range sums {
			likelihood += m.weights[first+j] * (float64(tops[j]) + math.Log(float64(total)))
			sums[j] = 1 / total
		}
		likelihoods[i] = likelihood
		asm.ScaleColumns(m.shares.View(0, first, terms.Rows, terms.Cols).Block(), terms, sums)
		return nil
	})
	return sum(likelihoods), err
}

// gaussians returns the components that have weight, in the data's own units and without σ².
func (m *mixing) gaussians(ctx context.Context, f frame) (gaussians, error) {
	m.components = slices.DeleteFunc(m.components, func(c component) bool { return c.weight < leastWeight })
	n, cols, dim := len(m.components), m.rows.Cols, m.dim
	if dim == Full {
		dim = cols - 1
	}
	g := newGaussians(mat.New(n, cols), dim, make([]float64, n))
	return g, m.eachComponent(ctx, func(w *mixer, i int) error {
		c, at := &m.components[i], g.at(i)
		if m.dim == Full {
			if err := c.diagonalise(&w.factoriser); err != nil {
				return err
			}
		}
		g.weights[i], g.sigmas[i] = c.weight, f.unit*math.Sqrt(max(c.noise-m.ridge, 0))
		asm.Combine(asm.Row(at.Mean), 1, asm.Row(f.origin), float32(f.unit), asm.Row(c.mean))
		mat.Copy(at.Directions, c.basis.Slice(0, dim))
		mendLengths(at.Directions)
		for j := range at.Spreads {
			at.Spreads[j] = float32(f.unit * math.Sqrt(max(c.variances[j]-c.noise, 0)))
		}
		return nil
	})
}
