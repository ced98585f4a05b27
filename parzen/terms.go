package parzen

import (
	"context"
	"math"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/mat"
)

// terms holds Gaussians with what every way of summing them needs.
type terms struct {
	gaussians
	total float64   // of the weights
	peaks []float64 // each term at its own centre, with its weight as a share of the total
	depth int       // of a tally
}

func newTerms(g gaussians) *terms {
	t := &terms{gaussians: g, total: sum(g.weights), peaks: make([]float64, g.len()), depth: depthFor(g.len())}
	logTotal := math.Log(t.total)
	for i := range t.peaks {
		t.peaks[i] = g.at(i).peak() - logTotal
	}
	return t
}

// exact returns term i at x.
func (t *terms) exact(gauge *atlas.Gauge, i int, x []float32) float64 {
	return t.peaks[i] - t.at(i).fall(gauge, x)
}

// A summer finds the log-sum-exp of the terms, at queries that have been checked.
type summer interface {
	one(x []float32) float64
	batch(ctx context.Context, dst []float64, x mat.Matrix, omit omissions, workers int) error
}

// omissions lists for each query, in rising order, the terms to leave out. Nil leaves out none.
type omissions [][]int32

func (o omissions) of(query int) []int32 {
	if o == nil {
		return nil
	}
	return o[query]
}

const (
	// A search pays for leastSearched rows or more, if under searchedShare of them count.
	leastSearched, searchedShare = 1024, 1. / 128
)

// newSummer picks the quicker way to sum. Only round Gaussians of one σ can be searched for.
func newSummer(ctx context.Context, t *terms, round bool, workers int) (summer, error) {
	if round && t.len() >= leastSearched && (!productsSuffice(t) || t.shareThatCounts() < searchedShare) {
		return newNearSum(ctx, t, workers)
	}
	return newProductSum(ctx, t, workers)
}
