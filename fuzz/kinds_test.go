package fuzz

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/safetensors"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/mtc"
	"github.com/pangolin-ml/pangolin/parzen"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// A kind of model trains on rows of an even width, with values in [0, 1].
type kind struct {
	name string
	fit  func(ctx context.Context, x mat.Matrix, workers int) (subject, error)
	load func(file []byte) (subject, error)
	// untrained is set if fit takes only the rows' width.
	untrained bool
}

// kinds lists what the conformance suite tests, and what seeds FuzzModel: each
// package's own types, and then each kind that the command trains.
var kinds = []kind{
	autoEncoders.kind("ae.Model", func(ctx context.Context, x mat.Matrix, workers int) (*ae.Model, error) {
		return ae.Fit(ctx, x, ae.Config{Kind: ae.Contractive, Hidden: []int{x.Cols + 1, 3}, Loss: ae.CrossEntropy, Epochs: 1, Workers: workers})
	}),
	energies.kind("energy.Model", func(ctx context.Context, x mat.Matrix, workers int) (*energy.Model, error) {
		return energy.Fit(ctx, x, energy.Config{Method: energy.ScoreMatching, Hidden: []int{3}, Epochs: 1, Workers: workers})
	}),
	indexes.kind("knn.Index", func(ctx context.Context, x mat.Matrix, workers int) (*knn.Index, error) {
		return knn.Fit(ctx, x, knn.Config{Strategy: knn.Tree, Workers: workers})
	}),
	voters.kind("knn.Classifier", func(ctx context.Context, x mat.Matrix, workers int) (*knn.Classifier, error) {
		c := knn.Config{Metric: knn.Cosine, Strategy: knn.Filter, Workers: workers}
		return knn.FitClassifier(ctx, x, classesOf(x), knn.ClassifierConfig{Config: c, Rule: knn.Rule{Vote: knn.Gaussian}})
	}),
	tangentModels.kind("tangentdist.Model", func(ctx context.Context, x mat.Matrix, workers int) (*tangentdist.Model, error) {
		return tangentdist.Fit(ctx, x, classesOf(x), tangentdist.Config{Dim: 2, Sides: tangentdist.Query, Shortlist: 5, Workers: workers})
	}),
	tangentModels.kind("tangentdist.Model with an encoder", func(ctx context.Context, x mat.Matrix, workers int) (*tangentdist.Model, error) {
		source, err := ae.Fit(ctx, x, ae.Config{Hidden: []int{3}, Epochs: 1, Workers: workers})
		if err != nil {
			return nil, err
		}
		return tangentdist.Fit(ctx, x, nil, tangentdist.Config{Source: source, Dim: 1, Shortlist: 5, Workers: workers})
	}),
	densities.kind("parzen.Model", func(ctx context.Context, x mat.Matrix, workers int) (*parzen.Model, error) {
		return parzen.Fit(ctx, x, parzen.Config{Workers: workers})
	}),
	bayesClassifiers.kind("parzen.Classifier", func(ctx context.Context, x mat.Matrix, workers int) (*parzen.Classifier, error) {
		c := parzen.Config{Estimator: parzen.Mixture, Sigma: 0.1, Components: 2, Dim: 1, Epochs: 2, Workers: workers}
		return parzen.FitClassifier(ctx, x, classesOf(x), parzen.ClassifierConfig{Config: c})
	}),
	tangentClassifiers.kind("mtc.Model", func(ctx context.Context, x mat.Matrix, workers int) (*mtc.Model, error) {
		labels := classesOf(x)
		for i := 3; i < len(labels); i += 2 {
			labels[i] = mtc.Unlabeled
		}
		return mtc.Fit(ctx, x, labels, mtc.Config{
			Hidden: []int{2*x.Cols + 2, 5}, Pretraining: 1, Dim: 1, TangentPenalty: 0.1, Reconstruction: 0.1, Batch: 128, Epochs: 1, Workers: workers,
		})
	}),
	detectors.kind("anomaly.Detector", func(ctx context.Context, x mat.Matrix, workers int) (*anomaly.Detector, error) {
		return anomaly.Fit(ctx, x, anomaly.Config{Workers: workers})
	}),
	detectors.kind("anomaly.Detector with a window", func(ctx context.Context, x mat.Matrix, workers int) (*anomaly.Detector, error) {
		return anomaly.Fit(ctx, x, anomaly.Config{Window: 2, K: 2, Plain: true, Workers: workers})
	}),

	encoderKind(ae.Plain),
	encoderKind(ae.Denoising),
	encoderKind(ae.Contractive),
	encoderKind(ae.HigherOrder),
	encoderKind(ae.Manifold),
	trained("knn", table, func(_ *dataset.Data, workers int) pangolin.Method { return pangolin.KNN{Workers: workers} }),
	trained("knn with labels", labelled, func(_ *dataset.Data, workers int) pangolin.Method { return pangolin.KNN{Workers: workers} }),
	tangentKind("knn with image tangents", pangolin.ImageTangents{}, nil),
	tangentKind("knn with local PCA", pangolin.LocalPCA{}, nil),
	tangentKind("knn with an encoder's tangents", nil, pangolin.AutoEncoder{Hidden: []int{3}, Epochs: 1}),
	tangentKind("knn with an energy's tangents", nil, pangolin.Energy{Hidden: []int{3}, Dim: 1, Epochs: 1}),
	densityKind("parzen with labels", labelled, parzen.Config{Sigma: 0.5}),
	densityKind("mparzen", table, parzen.Config{Estimator: parzen.Manifold, Sigma: 0.5, K: 3, Dim: 2}),
	densityKind("nlparzen", table, parzen.Config{Estimator: parzen.NonLocal, Sigma: 0.5, K: 2, Dim: 1, Hidden: 2, Epochs: 1}),
	densityKind("gmm", table, parzen.Config{Estimator: parzen.Mixture, Sigma: 0.5, Components: 2, Dim: parzen.Full, Epochs: 2}),
	trained("energy", table, func(d *dataset.Data, workers int) pangolin.Method {
		return pangolin.Energy{Method: energy.Manifold, Hidden: []int{d.X.Cols, 3}, Dim: 1, Batch: 128, Epochs: 1, Workers: workers}
	}),
	trained("mtc", labelled, func(_ *dataset.Data, workers int) pangolin.Method {
		return pangolin.MTC{Config: mtc.Config{Hidden: []int{5}, Pretraining: 1, Dim: 1, Epochs: 1, Precision: ae.BFloat16, Workers: workers}}
	}),
	detectorKind("detector", pangolin.Detector{}),
	detectorKind("detector with a window", pangolin.Detector{Window: 2}),
	detectorKind("detector on an auto-encoder", pangolin.Detector{On: pangolin.AutoEncoder{Hidden: []int{3}, Epochs: 1}}),
	detectorKind("detector on a density", pangolin.Detector{On: pangolin.Density{Config: parzen.Config{Sigma: 0.5}}}),
	detectorKind("detector on an energy", pangolin.Detector{On: pangolin.Energy{Hidden: []int{3}, Dim: 1, Epochs: 1}}),
	importedKind(),
}

func trained(name string, describe func(mat.Matrix) *dataset.Data, method func(d *dataset.Data, workers int) pangolin.Method) kind {
	return models.kind(name, func(ctx context.Context, x mat.Matrix, workers int) (*pangolin.Model, error) {
		d := describe(x)
		return pangolin.Train(ctx, d, pangolin.Config{Method: method(d, workers)})
	})
}

func encoderKind(k ae.Kind) kind {
	return trained(k.String(), table, func(d *dataset.Data, workers int) pangolin.Method {
		return pangolin.AutoEncoder{Kind: k, Hidden: []int{2*d.X.Cols + 2}, Dim: 2, Batch: 128, Epochs: 1, Workers: workers}
	})
}

func densityKind(name string, describe func(mat.Matrix) *dataset.Data, c parzen.Config) kind {
	return trained(name, describe, func(_ *dataset.Data, workers int) pangolin.Method {
		density := pangolin.Density{Config: c}
		density.Workers = workers
		return density
	})
}

func detectorKind(name string, c pangolin.Detector) kind {
	return trained(name, table, func(_ *dataset.Data, workers int) pangolin.Method {
		detector := c
		detector.Workers = workers
		return detector
	})
}

// importedKind has a decoder of two layers, which does not mirror its encoder.
func importedKind() kind {
	k := models.kind("imported", func(_ context.Context, x mat.Matrix, _ int) (*pangolin.Model, error) {
		f, widths := safetensors.File{Tensors: map[string]safetensors.Tensor{}}, []int{x.Cols, 2, 5, x.Cols}
		for i, units := range widths[1:] {
			f.Tensors[strconv.Itoa(i)+".weight"] = safetensors.FromFloat32s(sheets(3, units, widths[i]).Data, units, widths[i])
			f.Tensors[strconv.Itoa(i)+".bias"] = safetensors.FromFloat32s(sheets(4, 1, units).Data, units)
		}
		file, err := f.Encode()
		if err != nil {
			return nil, err
		}
		return pangolin.Import(file, pangolin.ImportConfig{Stack: ae.Stack{Activations: []ae.Activation{ae.Softplus, ae.ReLU, ae.Linear}}})
	})
	k.untrained = true
	return k
}

// tangentKind takes its tangents from the source, or else from a model that it trains first.
func tangentKind(name string, source pangolin.TangentSource, learner pangolin.Method) kind {
	return models.kind(name, func(ctx context.Context, x mat.Matrix, workers int) (m *pangolin.Model, err error) {
		d, c := labelled(x), pangolin.KNN{Tangents: source, Dim: 1, Shortlist: 5, Workers: workers}
		d.Shape = dataset.Shape{Height: 2, Width: x.Cols / 2}
		if source == nil {
			if c.Tangents, err = pangolin.Train(ctx, d, pangolin.Config{Method: learner}); err != nil {
				return nil, err
			}
		}
		return pangolin.Train(ctx, d, pangolin.Config{Method: c})
	})
}

func table(x mat.Matrix) *dataset.Data { return &dataset.Data{X: x} }

func labelled(x mat.Matrix) *dataset.Data {
	d := &dataset.Data{X: x, Labels: []string{}}
	for _, class := range classesOf(x) {
		d.Labels = append(d.Labels, "class "+strconv.Itoa(class))
	}
	return d
}

func classesOf(x mat.Matrix) []int {
	classes := make([]int, x.Rows)
	for i := range classes {
		classes[i] = i % 3
	}
	return classes
}

// sheets draws rows from three curved sheets, one for each class. Their last column is constant.
func sheets(seed uint64, rows, cols int) mat.Matrix {
	rng, x := rand.New(rand.NewPCG(seed, 0)), mat.New(rows, cols)
	for i, class := range classesOf(x) {
		u, v := rng.Float64(), rng.Float64()
		for j := range cols - 1 {
			wave := math.Sin(float64(class+j) + 2*u*math.Cos(float64(j)) + 2*v*math.Sin(float64(3*j)))
			x.Set(i, j, float32(0.48+0.45*wave+0.04*rng.Float64()))
		}
		x.Set(i, cols-1, 0.5)
	}
	return x
}
