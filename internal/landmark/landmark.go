// Package landmark finds the means of clusters of training rows. They let a saved
// model start its walks where the data lies, without holding any row of it.
package landmark

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/kmeans"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/internal/training"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Set holds at least one landmark.
type Set struct {
	Means mat.Matrix
	// Sizes counts each cluster's rows, and Radii measures their spread.
	Sizes, Radii []float32
}

const (
	mostLandmarks, rowsPerLandmark = 128, 32
	// The mean of fewer than leastCluster rows would give those rows away.
	leastCluster = 8
	// mostValues bounds the size of the sample that is clustered.
	mostValues   = 1 << 22
	kMeansRounds = 6
)

// Find clusters the first of the given rows, which must be in random order.
func Find(ctx context.Context, src training.Source, rows []int, workers int) (Set, error) {
	_, cols := src.Dims()
	x := training.Gather(src, rows, min(mostLandmarks*rowsPerLandmark, rowsPerLandmark+mostValues/cols))
	c, err := kmeans.Fit(ctx, x, max(1, x.Rows/rowsPerLandmark), kMeansRounds, workers)
	if err != nil {
		return Set{}, err
	}
	var s Set
	var means []float32
	for i, size := range c.Sizes {
		if size >= min(leastCluster, x.Rows) {
			means = append(means, c.Means.Row(i)...)
			s.Sizes, s.Radii = append(s.Sizes, float32(size)), append(s.Radii, float32(min(c.Radii[i], math.MaxFloat32)))
		}
	}
	s.Means = mat.Of(len(s.Sizes), cols, means)
	return s, nil
}

// Pick draws a landmark, with odds in proportion to its size.
func (s *Set) Pick(rng *rand.Rand) int {
	for largest := slices.Max(s.Sizes); ; {
		if i := rng.IntN(len(s.Sizes)); rng.Float32()*largest < s.Sizes[i] {
			return i
		}
	}
}

// TypicalRadius returns the median of the radii.
func (s *Set) TypicalRadius() float32 {
	return slices.Sorted(slices.Values(s.Radii))[len(s.Radii)/2]
}

// Save adds the set to a model's file.
func (s *Set) Save(f *modelfile.File) {
	f.SetMatrix("landmark.means", s.Means)
	f.SetVector("landmark.sizes", s.Sizes)
	f.SetVector("landmark.radii", s.Radii)
}

// Load reads what Save added, for rows of the given width.
func Load(f *modelfile.File, cols int) (Set, error) {
	sizes, err := f.Vector("landmark.sizes")
	if err != nil {
		return Set{}, err
	}
	_, sizesErr := f.VectorOf("landmark.sizes", len(sizes))
	means, meansErr := f.MatrixOf("landmark.means", len(sizes), cols)
	radii, radiiErr := f.VectorOf("landmark.radii", len(sizes))
	if err := cmp.Or(meansErr, sizesErr, radiiErr); err != nil {
		return Set{}, err
	}
	if slices.Min(sizes) < 1 || slices.Min(radii) < 0 {
		return Set{}, fmt.Errorf("%w: a landmark's size or radius is out of range", modelfile.ErrDamaged)
	}
	return Set{means, sizes, radii}, nil
}
