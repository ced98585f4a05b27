package pangolin

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

// A gap in a later row is filled from the training rows' means, so that no row's answer
// depends on those that come with it. A table's standard scaling has them as its centre.

func (s schema) centresOnMeans() bool { return s.Scaling == ScaleStandard && s.Shape.IsZero() }

// sampleMeans returns the mean of each column, over about a million values drawn evenly.
func sampleMeans(data *dataset.Data) []float64 {
	const leastRows = 256
	rows := pick.Spread(data.X.Rows, max(chunkValues/data.X.Cols, leastRows))
	means := make([]float64, data.X.Cols)
	for _, i := range rows {
		for j, v := range data.X.Row(i) {
			means[j] += float64(v)
		}
	}
	for j := range means {
		if means[j] /= float64(len(rows)); data.Origin != nil {
			means[j] += data.Origin[j]
		}
	}
	return means
}

// trainingMeans returns a copy of them, or nil if the model does not know them.
func (m *Model) trainingMeans() (means []float64) {
	switch {
	case !m.schema.centresOnMeans():
		means = slices.Clone(m.means)
	case m.Detector() != nil:
		means = m.Detector().Scaling().Centre // in which the rows set aside have no say
	default:
		means = m.scaler.exactCentre()
	}
	for j, v := range means {
		means[j] = min(max(v, -math.MaxFloat32), math.MaxFloat32)
	}
	return means
}
