package ae

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/kmeans"
	"github.com/pangolin-ml/pangolin/mat"
)

// Landmarks are the means of clusters of training rows. They let a saved model
// start its walks where the data lies, without holding any row of it.
type landmarks struct {
	means mat.Matrix
	// sizes counts each cluster's rows, and radii measures their spread.
	sizes, radii []float32
}

const (
	mostLandmarks, rowsPerLandmark = 128, 32
	// The mean of fewer than leastCluster rows would give those rows away.
	leastCluster = 8
	// landmarkValues bounds the size of the sample that is clustered.
	landmarkValues = 1 << 22
	kMeansRounds   = 6
)

func (f *fitting) findLandmarks(ctx context.Context) (landmarks, error) {
	x := gather(f.src, f.Training, min(mostLandmarks*rowsPerLandmark, rowsPerLandmark+landmarkValues/f.profile.cols))
	c, err := kmeans.Fit(ctx, x, max(1, x.Rows/rowsPerLandmark), kMeansRounds, f.config.Workers)
	if err != nil {
		return landmarks{}, err
	}
	var l landmarks
	var means []float32
	for i, size := range c.Sizes {
		if size >= min(leastCluster, x.Rows) {
			means = append(means, c.Means.Row(i)...)
			l.sizes, l.radii = append(l.sizes, float32(size)), append(l.radii, float32(min(c.Radii[i], math.MaxFloat32)))
		}
	}
	l.means = mat.Of(len(l.sizes), x.Cols, means)
	return l, nil
}

// pick draws a landmark, with odds in proportion to its size.
func (l *landmarks) pick(rng *rand.Rand) int {
	for largest := slices.Max(l.sizes); ; {
		if i := rng.IntN(len(l.sizes)); rng.Float32()*largest < l.sizes[i] {
			return i
		}
	}
}

// typicalRadius returns the median of the radii.
func (l *landmarks) typicalRadius() float32 {
	return slices.Sorted(slices.Values(l.radii))[len(l.radii)/2]
}
