package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/plot"
)

// spectra trains a manifold and a contractive auto-encoder with default settings on
// USPS and on MNIST, and compares their Jacobians at 500 test rows.
func spectra(ctx context.Context) error {
	fmt.Println("| Data | Estimated d | Model | Share of ‖J‖² in the top d values |\n|---|---|---|---|")
	return cmp.Or(compareSpectra(ctx, "USPS", loadUSPS, "test"), compareSpectra(ctx, "MNIST", loadMNIST, "t10k"))
}

func compareSpectra(ctx context.Context, name string, load func(part string) (images, error), testPart string) error {
	train, trainErr := load("train")
	test, testErr := load(testPart)
	if err := cmp.Or(trainErr, testErr); err != nil {
		return err
	}
	var (
		d   int
		all []plot.Jacobians
	)
	for _, kind := range []ae.Kind{ae.Manifold, ae.Contractive} {
		model, err := ae.Fit(ctx, train.x, ae.Config{Kind: kind})
		if err != nil {
			return err
		}
		d = cmp.Or(d, model.Dim())
		x := test.x.Slice(0, 500)
		j := plot.Jacobians{Name: kind.String(), Values: mat.New(x.Rows, 2*d), SquaredNorms: make([]float32, x.Rows)}
		if err := cmp.Or(
			model.TangentsBatch(ctx, mat.New(x.Rows*2*d, x.Cols), j.Values, x),
			model.JacobianNorms(ctx, j.SquaredNorms, x),
		); err != nil {
			return err
		}
		fmt.Printf("| %s | %d | `%v` | %.1f%% |\n", name, d, kind, 100*j.Shares()[d-1])
		all = append(all, j)
		if name == "MNIST" {
			if err := drawDigits(ctx, model, test); err != nil {
				return err
			}
		}
	}
	return savePicture("spectrum-"+strings.ToLower(name)+".svg", plot.Spectrum(all...))
}

// drawDigits shows a manifold auto-encoder's tangents, or any other's filters.
func drawDigits(ctx context.Context, model *ae.Model, test images) error {
	if model.Config().Kind == ae.Manifold {
		return drawTangents(ctx, "tangents-mnist.png", model, test)
	}
	figure, err := plot.Filters(model.Filters().Slice(0, 120), test.features())
	if err != nil {
		return err
	}
	return savePicture("filters-mnist.png", inColumns(figure, 20))
}

// colourTangents draws the tangents that CAE+H learns on CIFAR-10, as in Rifai et al. 2011.
func colourTangents(ctx context.Context) error {
	train, trainErr := loadCIFAR("train")
	test, testErr := loadCIFAR("test")
	if err := cmp.Or(trainErr, testErr); err != nil {
		return err
	}
	model, err := ae.Fit(ctx, train.x, ae.Config{Kind: ae.HigherOrder, Epochs: 60})
	if err != nil {
		return err
	}
	return drawTangents(ctx, "tangents-cifar10.png", model, test)
}

func drawTangents(ctx context.Context, name string, model *ae.Model, test images) error {
	const points, k = 12, 5
	x, tangents := test.x.Slice(0, points), mat.New(points*k, test.x.Cols)
	if err := model.TangentsBatch(ctx, tangents, mat.New(points, k), x); err != nil {
		return err
	}
	figure, err := plot.Tangents(x, tangents, test.features())
	if err != nil {
		return err
	}
	return savePicture(name, inColumns(figure, points))
}
