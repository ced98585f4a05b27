package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

var accuracy = column{"Test accuracy", "%.2f%%"}

func learnedTangents() table {
	const draws = 5
	denoising := &encoder{"denoising-500-300-100", ae.Config{
		Kind: ae.Denoising, NoiseLevel: 0.5, Hidden: []int{500, 300, 100}, Stacking: ae.Joint,
		Activation: ae.ReLU, Code: ae.Linear, Weights: ae.Untied, Epochs: 15,
	}}
	contractive := &encoder{"contractive-400-400-400", ae.Config{
		Kind: ae.Contractive, Hidden: []int{400, 400, 400}, Contraction: 0.15, Rate: 0.01, Epochs: 12,
	}}
	learned := func(name, label, published string, e *encoder, step float64, dims ...int) row {
		return row{name, label, published, draws, on(mnist, learnedMethod{name, e, step, dims}.measure)}
	}
	return table{
		name: "learned-tangents", title: "Learned tangents, with 1,000 labels",
		before: `As in Rifai et al. (2011), k-NN has 1,000 labelled MNIST rows, and each seed takes the next thousand. One
encoder of each kind learns from 50,000 training rows without their labels. The denoising one has ReLU layers of
500 and 300 and a linear code of 100, trained jointly with half the pixels masked. The contractive one is a
stack of three layers of 400. The shortlist is 30. The sides and the dimension are chosen with the first
thousand on 5,000 other training rows, and K and the penalty by leave-one-out.`,
		after:   "Our Euclidean figure starts higher than the paper's, so compare the gains over it. Tangents are found once\nfor all of a row's seeds, and the time of that is spread over them.",
		columns: []column{accuracy},
		rows: []row{
			{"euclidean", "No tangents", "86.9%", draws, on(mnist, func(ctx context.Context, r *run, d split) (outcome, error) {
				errors, err := euclideanErrors(ctx, labelledDraw(d, r.seed), d.test, knn.Rule{})
				return d.test.accuracyOf(errors, ""), err
			})},
			learned("contractive", "Contractive encoder", "88.7%", contractive, 0, 10, 14),
			learned("contractive-plain", "Contractive encoder, `Step: Off`", "", contractive, tangentdist.Off, 2, 5, 10),
			learned("denoising", "Denoising encoder", "", denoising, 0, 10, 20),
			learned("pca", "Local PCA of the 1,000 rows", "", nil, 0, 10),
		},
	}
}

func labelledDraw(d split, seed uint64) images {
	const labelled = 1000
	return d.train.slice(int(seed)*labelled, int(seed+1)*labelled)
}

func (m images) accuracyOf(errors int, note string) outcome {
	return outcome{figures{accuracy: 100 - 100*float64(errors)/float64(m.x.Rows)}, note}
}

// A learnedMethod is a source of tangents, and the dimensions to try with it.
type learnedMethod struct {
	name    string
	encoder *encoder // nil for local PCA
	step    float64
	dims    []int
}

// A planeChoice holds the settings that a method chooses on validation rows.
type planeChoice struct {
	Sides tangentdist.Sides
	Dim   int
}

func (m learnedMethod) measure(ctx context.Context, r *run, d split) (outcome, error) {
	c := tangentdist.Config{Step: m.step, Shortlist: 30}
	if m.encoder != nil {
		model, err := m.encoder.fit(ctx, r, d.train.x)
		if err != nil {
			return outcome{}, err
		}
		c.Source = remember(m.name, model, slices.Max(m.dims))
	}
	choice, err := chooseOnce(ctx, r, "planes-"+m.name, func() (planeChoice, error) {
		return choosePlanes(ctx, labelledDraw(d, 0), d.valid.slice(5000, 10_000), c, m.dims)
	})
	if err != nil {
		return outcome{}, err
	}
	c.Sides, c.Dim = choice.Sides, choice.Dim
	errors, _, err := tangentErrors(ctx, labelledDraw(d, r.seed), d.test, c)
	return d.test.accuracyOf(errors, fmt.Sprintf("chose sides: %v, d=%d", c.Sides, c.Dim)), err
}

func choosePlanes(ctx context.Context, train, validation images, c tangentdist.Config, dims []int) (best planeChoice, err error) {
	least := math.MaxInt
	for _, c.Sides = range []tangentdist.Sides{tangentdist.Rows, tangentdist.Both} {
		for _, c.Dim = range dims {
			errors, _, err := tangentErrors(ctx, train, validation, c)
			if err != nil {
				return best, err
			}
			if errors < least {
				best, least = planeChoice{c.Sides, c.Dim}, errors
			}
		}
	}
	return best, nil
}
