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
	mnistBefore = `[Classifiers](classifier.md) that make no use of the pixels' layout, trained on all 60,000 rows. The default's settings
were chosen by training on the first 50,000 and counting errors on the last 10,000. The paper's β of 3 was chosen on
those too, with a smaller stack. The MTC of Rifai et al. (2011) has two layers of 2,000 units.
Our stacks have two sigmoid layers of 1,000, trained for 10 passes each, and the plain network has ReLU layers.`
	mnistAfter = `Seeds of one method differ by up to 14 errors, so smaller gaps between rows show little.

- **A contractive stack** saves about 20 errors over the plain network. A denoising one saves none that we can measure,
  and CAE+H none over the CAE.
- **The paper's tangent propagation** saves 16 errors. It does not reach the paper's figure at this width.
- **The adversarial step**, with longer training, buys the most.
- **The tangent step** saves about 13 more. That is within one seed's noise, but it saved about 9 on the validation rows too.
  The row without it keeps the default's adversarial step.
- **bf16** is compared with float32 again [below](#classifiers-of-usps-and-pen-digits), on five seeds.

The ladder network (Rasmus et al. 2015) reaches 0.57%.`
	fewBefore = `Each seed keeps the labels of a random few rows of each class, and uses the rest of the 60,000 without theirs. No other
label steers a run. To save time the network is half the default's width, with 30 passes and no weight decay, and all runs
share one encoder, so the spread is mostly that of the labels. The recipe itself was developed with the labels of the last
10,000 training rows as a measure. The published figures are the MTC's, of Rifai et al. (2011). The ladder network
reaches 1.06% with 100 labels and 0.84% with 1,000.`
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
