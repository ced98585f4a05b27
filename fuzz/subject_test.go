package fuzz

import (
	"context"
	"encoding"
	"errors"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/mtc"
	"github.com/pangolin-ml/pangolin/parzen"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// A subject is a model of any type, as the suite sees it.
type subject struct {
	encoding.BinaryMarshaler
	// queries lists what the model can answer, on that many workers.
	queries func(workers int) []query
}

// A modelType gives the suite its view of one Go type.
type modelType[M interface {
	encoding.BinaryMarshaler
	WithWorkers(int) M
}] struct {
	load    func([]byte) (M, error)
	queries func(M) []query
}

func (t modelType[M]) subject(m M, err error) (subject, error) {
	return subject{m, func(workers int) []query { return t.queries(m.WithWorkers(workers)) }}, err
}

func (t modelType[M]) kind(name string, fit func(ctx context.Context, x mat.Matrix, workers int) (M, error)) kind {
	return kind{
		name: name,
		fit: func(ctx context.Context, x mat.Matrix, workers int) (subject, error) {
			return t.subject(fit(ctx, x, workers))
		},
		load: func(file []byte) (subject, error) { return t.subject(t.load(file)) },
	}
}

const (
	neighbors = 3
	radius    = 0.5
)

func itself(class int) int { return class }

var autoEncoders = modelType[*ae.Model]{ae.Load, func(m *ae.Model) []query {
	width := m.Width()
	return []query{
		vectorQuery("Encode", width, m.CodeWidth(), m.Encode, m.EncodeBatch),
		vectorQuery("Decode", m.CodeWidth(), width, m.Decode, m.DecodeBatch),
		vectorQuery("Reconstruct", width, width, m.Reconstruct, m.ReconstructBatch),
		basisQuery("Tangents", width, max(1, m.Dim()), m.Tangents, m.TangentsBatch),
		batchOnly(vectorQuery("JacobianNorms", width, 1, nil, func(ctx context.Context, dst, x mat.Matrix) error { return m.JacobianNorms(ctx, dst.Data, x) })),
		sampleQuery(width, func(ctx context.Context, dst mat.Matrix) error {
			return m.Sample(ctx, dst, mat.Matrix{}, ae.SampleConfig{Moves: 1})
		}),
	}
}}

var energies = modelType[*energy.Model]{energy.Load, func(m *energy.Model) []query {
	width := m.Width()
	return []query{
		scalarQuery("Energy", width, m.Energy, m.EnergyBatch),
		vectorQuery("Gradient", width, width, m.Gradient, m.GradientBatch),
		vectorQuery("Denoise", width, width, m.Denoise, m.DenoiseBatch),
		basisQuery("Tangents", width, max(1, m.Dim()), m.Tangents, m.TangentsBatch),
		sampleQuery(width, func(ctx context.Context, dst mat.Matrix) error {
			return m.Sample(ctx, dst, mat.Matrix{}, energy.SampleConfig{Moves: 2})
		}),
	}
}}

var indexes = modelType[*knn.Index]{knn.Load, func(m *knn.Index) []query {
	const ids = math.MaxInt // removed rows leave gaps
	return []query{
		searchQuery("Search", m.Width(), ids, neighbors, m.Search, m.SearchBatch),
		searchQuery("Within", m.Width(), ids, radius, m.Within, m.WithinBatch),
	}
}}

var voters = modelType[*knn.Classifier]{knn.LoadClassifier, func(m *knn.Classifier) []query {
	return []query{
		searchQuery("Search", m.Width(), m.Len(), neighbors, m.Search, m.SearchBatch),
		classQuery(m.Width(), m.Classes(), itself, m.Classify, m.ClassifyBatch),
	}
}}

var tangentModels = modelType[*tangentdist.Model]{
	func(file []byte) (*tangentdist.Model, error) { return tangentdist.LoadWith(file, ae.Load) },
	func(m *tangentdist.Model) []query {
		queries := []query{
			searchQuery("Search", m.Width(), m.Len(), neighbors, m.Search, m.SearchBatch),
			basisQuery("Tangents", m.Width(), m.Dim(), m.Tangents, m.TangentsBatch),
		}
		if m.Classes() > 0 {
			queries = append(queries, classQuery(m.Width(), m.Classes(), itself, m.Classify, m.ClassifyBatch))
		}
		return queries
	},
}

var densities = modelType[*parzen.Model]{parzen.Load, func(m *parzen.Model) []query {
	return []query{
		scalarQuery("LogDensity", m.Width(), m.LogDensity, m.LogDensityBatch),
		sampleQuery(m.Width(), func(ctx context.Context, dst mat.Matrix) error { return m.Sample(ctx, dst, 1) }),
	}
}}

var bayesClassifiers = modelType[*parzen.Classifier]{parzen.LoadClassifier, func(m *parzen.Classifier) []query {
	return []query{
		scalarQuery("LogDensity", m.Width(), m.LogDensity, m.LogDensityBatch),
		classQuery(m.Width(), m.Classes(), itself, m.Classify, m.ClassifyBatch),
		sampleQuery(m.Width(), func(ctx context.Context, dst mat.Matrix) error { return m.Sample(ctx, dst, make([]int, dst.Rows), 1) }),
	}
}}

var tangentClassifiers = modelType[*mtc.Model]{mtc.Load, func(m *mtc.Model) []query {
	return []query{
		vectorQuery("Encode", m.Width(), m.CodeWidth(), m.Encode, m.EncodeBatch),
		classQuery(m.Width(), m.Classes(), itself, m.Classify, m.ClassifyBatch),
	}
}}

var detectors = modelType[*anomaly.Detector]{anomaly.Load, func(d *anomaly.Detector) []query {
	window := d.Config().Window
	newRow := func() func(*anomaly.Result, []float32) error {
		if window > 1 {
			return d.NewStream().Score
		}
		return d.Score
	}
	return []query{scoreQuery(d.Width(), window, newRow, func(ctx context.Context, dst []anomaly.Result, x mat.Matrix) error {
		return d.ScoreBatch(ctx, dst, x, nil)
	})}
}}

// models is the deployable type. It has every query, and says which ones its estimator cannot answer.
var models = modelType[*pangolin.Model]{pangolin.Load, func(m *pangolin.Model) []query {
	width, classes := m.Width(), m.Classes()
	data := func(x mat.Matrix) *dataset.Data { return &dataset.Data{X: x} }
	scalars := func(batch func(context.Context, []float64, *dataset.Data) error) func(context.Context, []float64, mat.Matrix) error {
		return func(ctx context.Context, dst []float64, x mat.Matrix) error { return batch(ctx, dst, data(x)) }
	}
	queries := []query{
		vectorQuery("Encode", width, m.CodeWidth(), m.Encode, func(ctx context.Context, dst, x mat.Matrix) error {
			return m.EncodeBatch(ctx, dst, data(x))
		}),
		vectorQuery("Decode", m.CodeWidth(), width, m.Decode, func(ctx context.Context, dst, codes mat.Matrix) error {
			return m.DecodeBatch(ctx, data(dst), codes)
		}),
		vectorQuery("Reconstruct", width, width, m.Reconstruct, func(ctx context.Context, dst, x mat.Matrix) error {
			return m.ReconstructBatch(ctx, data(dst), data(x))
		}),
		basisQuery("Tangents", width, 1, m.Tangents, func(ctx context.Context, dst, values, x mat.Matrix) error {
			return m.TangentsBatch(ctx, dst, values, data(x))
		}),
		scalarQuery("LogDensity", width, m.LogDensity, scalars(m.LogDensityBatch)),
		scalarQuery("Energy", width, m.Energy, scalars(m.EnergyBatch)),
		classQuery(width, len(classes), func(name string) int { return slices.Index(classes, name) }, m.Classify,
			func(ctx context.Context, labels []string, probabilities, x mat.Matrix) error {
				return m.ClassifyBatch(ctx, labels, probabilities, data(x))
			}),
		searchQuery("Neighbors", width, m.TrainingRows(), neighbors, m.Neighbors,
			func(ctx context.Context, dst [][]knn.Neighbor, x mat.Matrix, k int) ([][]knn.Neighbor, error) {
				return m.NeighborsBatch(ctx, dst, data(x), k)
			}),
		searchQuery("Within", width, m.TrainingRows(), radius, m.Within,
			func(ctx context.Context, dst [][]knn.Neighbor, x mat.Matrix, radius float64) ([][]knn.Neighbor, error) {
				return m.WithinBatch(ctx, dst, data(x), radius)
			}),
		sampleQuery(width, func(ctx context.Context, dst mat.Matrix) error {
			var c pangolin.SampleConfig
			if _, exact := m.Density(); !exact {
				c.Moves = 1
			}
			return m.Sample(ctx, data(dst), dst.Rows, c)
		}),
	}
	if d := m.Detector(); d != nil {
		window := d.Config().Window
		newRow := func() func(*anomaly.Result, []float32) error {
			if stream, err := m.NewStream(); err == nil && window > 1 {
				return stream.Score
			}
			return m.Score
		}
		queries = append(queries, scoreQuery(width, window, newRow, func(ctx context.Context, dst []anomaly.Result, x mat.Matrix) error {
			return m.ScoreBatch(ctx, dst, data(x))
		}))
	}
	return slices.DeleteFunc(queries, func(q query) bool {
		_, err := q.batch(context.Background(), mat.New(0, q.width))
		return errors.Is(err, pangolin.ErrKind)
	})
}}
