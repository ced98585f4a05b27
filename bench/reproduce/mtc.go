package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mtc"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// A chain is a way to train a classifier: its settings, an encoder unless it trains its
// own, and whether its tangents are that encoder's.
type chain struct {
	config          mtc.Config
	encoder         *encoder
	encoderTangents bool
}

func (c chain) fit(ctx context.Context, r *run, train images) (_ *mtc.Model, err error) {
	c.config.Seed, c.config.Checkpoint = r.seed, r.checkpoint
	if c.encoder != nil {
		if c.config.Encoder, err = c.encoder.fit(ctx, r, train.x); err != nil {
			return nil, err
		}
	}
	if c.encoderTangents {
		// The paper takes the Jacobian's own singular vectors.
		if c.config.Source, err = tangentdist.Fit(ctx, train.x.Slice(0, 1), nil, tangentdist.Config{
			Source: c.config.Encoder, Dim: c.config.Dim, Step: tangentdist.Off, Sides: tangentdist.Query,
		}); err != nil {
			return nil, err
		}
	}
	return mtc.Fit(ctx, train.x, train.labels, c.config)
}

// measure trains on all the training rows.
func (c chain) measure(ctx context.Context, r *run, d split) (outcome, error) {
	model, err := c.fit(ctx, r, d.all)
	if err != nil {
		return outcome{}, err
	}
	errors, err := d.test.errorsOf(ctx, model)
	return d.test.scored(errors, describeClassifier(model.Config())), err
}

func describeClassifier(used mtc.Config) string {
	note := fmt.Sprintf("%v, %d passes, %v", used.Hidden, used.Epochs, used.Precision)
	if used.TangentStep > 0 {
		note += fmt.Sprintf(", %d tangents, steps %.2g and %.2g", used.Dim, used.TangentStep, used.AdversarialStep)
	}
	return note
}

func stack(name string, c ae.Config) *encoder {
	c.Precision = ae.BFloat16
	return &encoder{name, c}
}

func mnistClassifiers() table {
	usual := mtc.Config{Precision: ae.BFloat16}
	adversarial, plain := usual, usual
	adversarial.TangentStep = mtc.Off
	plain.TangentStep, plain.AdversarialStep, plain.Epochs = mtc.Off, mtc.Off, 30
	fresh, propagated := plain, plain
	fresh.Pretraining = mtc.Off
	propagated.TangentPenalty, propagated.Dim = 3, 15
	sigmoids := func(kind ae.Kind) *encoder {
		return stack(fmt.Sprint(kind, "-1000-1000"), ae.Config{Kind: kind, Hidden: []int{1000, 1000}, Epochs: 10})
	}
	of := func(c chain) measure { return on(mnist, c.measure) }
	return table{
		name: "mnist", title: "Classifiers of MNIST",
		before: mnistBefore, after: mnistAfter,
		columns: []column{testError, errorCount},
		rows: []row{
			{"plain", "Plain network", "1.60%", 1, of(chain{config: fresh})},
			{"dae", "Stacked denoising auto-encoder", "1.28%", 1, of(chain{config: plain, encoder: sigmoids(ae.Denoising)})},
			{"cae", "CAE", "1.14%", 1, of(chain{config: plain, encoder: sigmoids(ae.Contractive)})},
			{"caeh", "CAE+H", "1.04%", 1, of(chain{config: plain, encoder: sigmoids(ae.HigherOrder)})},
			{"paper", "The paper's MTC: CAE+H and tangent propagation", "0.81%", 1, of(chain{propagated, sigmoids(ae.HigherOrder), true})},
			{"no-tangents", "Our default without tangents", "", 1, of(chain{config: adversarial})},
			{"default", "Our default", "", 3, of(chain{config: usual})},
			{"default-f32", "Our default, in float32", "", 1, of(chain{})},
		},
	}
}

const (
	mnistBefore = ``
	mnistAfter  = ``
	fewBefore   = ``
)

func fewLabels() table {
	c := chain{
		config: mtc.Config{Epochs: 30, Precision: ae.BFloat16},
		encoder: stack("dae-relu-600-300", ae.Config{
			Kind: ae.Denoising, Hidden: []int{600, 300}, Activation: ae.ReLU, Stacking: ae.Joint, NoiseLevel: 0.5, Batch: 256, Epochs: 10,
		}),
	}
	with := func(labels int, published string) row {
		return row{fmt.Sprint(labels), fmt.Sprintf("%d labels", labels), published, 3, on(mnist, func(ctx context.Context, r *run, d split) (outcome, error) {
			d.all.labels = keepLabels(d.all.labels, labels/10, r.seed)
			return c.measure(ctx, r, d)
		})}
	}
	return table{
		name: "few-labels", title: "MNIST with few labels", before: fewBefore,
		columns: []column{testError, errorCount},
		rows:    []row{with(100, "12.03%"), with(600, "5.13%"), with(1000, "3.64%"), with(3000, "2.57%")},
	}
}

// keepLabels returns the labels with all but a random few of each class taken away.
func keepLabels(labels []int, perClass int, seed uint64) []int {
	kept, counts := slices.Repeat([]int{mtc.Unlabeled}, len(labels)), map[int]int{}
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(labels)) {
		if counts[labels[i]]++; counts[labels[i]] <= perClass {
			kept[i] = labels[i]
		}
	}
	return kept
}
