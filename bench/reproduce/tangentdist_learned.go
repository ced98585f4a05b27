package main

import (
	"context"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"unsafe"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// learnedTangents follows Rifai et al. (2011): k-NN on 1,000 labelled MNIST rows, with an
// encoder's tangents. Each encoder sees the first 50,000 training rows without
// their labels, and the draws are the first five thousands of those. Sides and Dim are chosen
// with the first draw on 5,000 later rows. Every model chooses its K by leave-one-out.
func learnedTangents(ctx context.Context) error {
	const draws, labelled = 5, 1000
	train, err := loadMNIST("train")
	if err != nil {
		return err
	}
	test, err := loadMNIST("t10k")
	if err != nil {
		return err
	}
	model, err := ae.Fit(ctx, train.x.Slice(0, 50_000), ae.Config{Kind: ae.Contractive, Hidden: []int{400, 400, 400}, Contraction: 0.15, Rate: 0.01, Epochs: 12})
	if err != nil {
		return err
	}
	contractive := &remembering{model, 14, maphash.MakeSeed(), map[uint64]chart{}}
	model, err = ae.Fit(ctx, train.x.Slice(0, 50_000), ae.Config{
		Kind: ae.Denoising, NoiseLevel: 0.5, Hidden: []int{500, 300, 100}, Stacking: ae.Joint,
		Activation: ae.ReLU, Code: ae.Linear, Weights: ae.Untied, Epochs: 15,
	})
	if err != nil {
		return err
	}
	denoising := &remembering{model, 20, maphash.MakeSeed(), map[uint64]chart{}}
	draw := func(i int) images { return train.slice(i*labelled, (i+1)*labelled) }

	fmt.Println("| Distance | Sides | Dim | Test errors in each draw | Mean accuracy |\n|---|---|---|---|---|")
	report := func(name string, count func(images) (int, error)) (err error) {
		errors, sum := make([]int, draws), 0
		for i := range errors {
			if errors[i], err = count(draw(i)); err != nil {
				return err
			}
			sum += errors[i]
		}
		fmt.Printf("| %s | %v | %.2f%% |\n", name, errors, 100-100*float64(sum)/draws/float64(test.x.Rows))
		return nil
	}
	if err := report("Euclidean | |", func(rows images) (int, error) { return euclideanErrors(ctx, rows, test, knn.Rule{}) }); err != nil {
		return err
	}
	for _, method := range []struct {
		name   string
		config tangentdist.Config
		dims   []int
	}{
		{"Denoising", tangentdist.Config{Source: denoising}, []int{10, 20}},
		{"Contractive", tangentdist.Config{Source: contractive}, []int{10, 14}},
		{"Contractive, Step off", tangentdist.Config{Source: contractive, Step: tangentdist.Off}, []int{2, 5, 10}},
		{"Local PCA", tangentdist.Config{}, []int{10}},
	} {
		c, err := chooseSidesAndDim(ctx, draw(0), train.slice(55_000, 60_000), method.config, method.dims)
		if err != nil {
			return err
		}
		err = report(fmt.Sprintf("%s | %v | %d", method.name, c.Sides, c.Dim), func(rows images) (int, error) {
			errors, _, err := tangentErrors(ctx, rows, test, c)
			return errors, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func chooseSidesAndDim(ctx context.Context, train, validation images, c tangentdist.Config, dims []int) (best tangentdist.Config, err error) {
	least := math.MaxInt
	c.Shortlist = 30
	for _, c.Sides = range []tangentdist.Sides{tangentdist.Rows, tangentdist.Both} {
		for _, c.Dim = range dims {
			errors, _, err := tangentErrors(ctx, train, validation, c)
			if err != nil {
				return best, err
			}
			if errors < least {
				best, least = c, errors
			}
		}
	}
	return best, nil
}

// remembering is an auto-encoder that finds each row's tangents only once, up to dim of them.
type remembering struct {
	*ae.Model
	dim    int
	seed   maphash.Seed
	charts map[uint64]chart
}

type chart struct {
	tangents mat.Matrix
	values   []float32
}

func (r *remembering) TangentsBatch(ctx context.Context, dst, values, x mat.Matrix) error {
	keys := make([]uint64, x.Rows)
	for i := range keys {
		keys[i] = maphash.Bytes(r.seed, unsafe.Slice((*byte)(unsafe.Pointer(&x.Row(i)[0])), 4*x.Cols))
	}
	if slices.ContainsFunc(keys, func(key uint64) bool { return r.charts[key].values == nil }) {
		tangents, strengths := mat.New(x.Rows*r.dim, x.Cols), mat.New(x.Rows, r.dim)
		if err := r.Model.TangentsBatch(ctx, tangents, strengths, x); err != nil {
			return err
		}
		for i, key := range keys {
			r.charts[key] = chart{tangents.Slice(i*r.dim, (i+1)*r.dim), strengths.Row(i)}
		}
	}
	for i, key := range keys {
		mat.Copy(dst.Slice(i*values.Cols, (i+1)*values.Cols), r.charts[key].tangents.Slice(0, values.Cols))
		copy(values.Row(i), r.charts[key].values)
	}
	return nil
}
