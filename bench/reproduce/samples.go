package main

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/plot"
)

var (
	logDensity     = column{"Log-density", "%.1f"}
	windowWidth    = column{"σ", "%.2f"}
	rarestClass    = column{"Rarest class", "%.1f%%"}
	commonestClass = column{"Commonest class", "%.1f%%"}
)

func samples() table {
	one := encoder{"contractive-1000", ae.Config{Kind: ae.Contractive, Hidden: []int{1000}, Epochs: 20}}
	two := encoder{"contractive-1000-1000", ae.Config{Kind: ae.Contractive, Hidden: []int{1000, 1000}, Epochs: 20}}
	walk := func(name, label, published string, s sampling) row {
		return row{name, label, published, 3, on(mnist, s.measure)}
	}
	return table{
		name: "samples", title: "Samples of MNIST",
		before: `[Samples](manifolds.md#sampling) from contractive layers of 1,000, trained for 20 passes each on 50,000 rows. As in
Bengio et al. (2013), the score is the mean log-density of the test set under a Parzen window on 10,000 samples,
with σ chosen on 2,000 validation rows. A sample's class is that of the nearest training row. The seeds vary the
walks, through one model of each depth.`,
		after: `The published figures are for long walks. The score rewards blur and a fair share of each class, so the default's
lead comes from where its walks start as well as from the walks.`,
		columns: []column{logDensity, windowWidth, rarestClass, commonestClass},
		rows: []row{
			walk("one-long", "One layer, 100 long walks from training rows", "67.7", sampling{encoder: one, walks: 100}),
			walk("one-default", "One layer, defaults", "", sampling{encoder: one}),
			walk("two-long", "Two layers, 100 long walks from training rows", "121.2", sampling{encoder: two, walks: 100}),
			walk("two-default", "Two layers, defaults", "", sampling{encoder: two, picture: "samples-mnist.png"}),
			walk("two-still", "Two layers, the default walks with no noise", "", sampling{encoder: two, step: 1e-9}),
		},
	}
}

// A sampling is a way to draw samples.
type sampling struct {
	encoder encoder
	walks   int // from training rows; if 0, each sample has its own from a landmark
	step    float64
	picture string // if set, where to draw the first seed's samples
}

func (s sampling) measure(ctx context.Context, r *run, d split) (outcome, error) {
	model, err := s.encoder.fit(ctx, r, d.train.x)
	if err != nil {
		return outcome{}, err
	}
	x, starts := mat.New(10_000, d.train.x.Cols), mat.Matrix{}
	if s.walks > 0 {
		starts = d.train.x.Slice(0, s.walks)
	}
	if err := model.Sample(ctx, x, starts, ae.SampleConfig{Step: s.step, Seed: r.seed}); err != nil {
		return outcome{}, err
	}
	if s.picture != "" && r.seed == 0 {
		figure, err := plot.Samples(x.Slice(0, 120), mat.Matrix{}, d.test.features())
		if err == nil {
			err = savePicture(s.picture, inColumns(figure, 20))
		}
		if err != nil {
			return outcome{}, err
		}
	}
	shares, err := classShares(ctx, d.train, x)
	if err != nil {
		return outcome{}, err
	}
	sigma, score := parzenScore(x, d.valid.x.Slice(0, 2000), d.test.x)
	return outcome{figures: figures{logDensity: score, windowWidth: sigma, rarestClass: slices.Min(shares), commonestClass: slices.Max(shares)}}, nil
}

// classShares returns the percentage of x that lies nearest to a row of each digit.
func classShares(ctx context.Context, train images, x mat.Matrix) ([]float64, error) {
	index, err := knn.Fit(ctx, train.x, knn.Config{Borrow: true})
	if err != nil {
		return nil, err
	}
	lists, err := index.SearchBatch(ctx, nil, x, 1)
	if err != nil {
		return nil, err
	}
	shares := make([]float64, 10)
	for _, list := range lists {
		shares[train.labels[list[0].ID]] += 100 / float64(x.Rows)
	}
	return shares, nil
}

// parzenScore chooses the window's σ on valid, and returns it with the mean log-density of test.
func parzenScore(centres, valid, test mat.Matrix) (sigma, score float64) {
	sigmas := []float64{0.14, 0.15, 0.16, 0.17, 0.18, 0.19, 0.2, 0.22, 0.24, 0.27, 0.3}
	scores := meanLogDensities(centres, valid, sigmas)
	sigma = sigmas[slices.Index(scores, slices.Max(scores))]
	return sigma, meanLogDensities(centres, test, []float64{sigma})[0]
}

func meanLogDensities(centres, x mat.Matrix, sigmas []float64) []float64 {
	var multiplier mat.Multiplier
	means, dots := make([]float64, len(sigmas)), mat.New(x.Rows, centres.Rows)
	multiplier.MulNT(dots, x, centres)
	norms, centreNorms, squares := squaredNorms(x), squaredNorms(centres), make([]float64, centres.Rows)
	for i := range x.Rows {
		for j, dot := range dots.Row(i) {
			squares[j] = norms[i] + centreNorms[j] - 2*float64(dot)
		}
		least := slices.Min(squares)
		for s, sigma := range sigmas {
			sum, width := 0.0, 2*sigma*sigma
			for _, square := range squares {
				if exponent := (least - square) / width; exponent > -50 { // the rest fall below float64's last digit
					sum += math.Exp(exponent)
				}
			}
			means[s] += (math.Log(sum/float64(centres.Rows)) - least/width - float64(x.Cols)/2*math.Log(math.Pi*width)) / float64(x.Rows)
		}
	}
	return means
}

func squaredNorms(x mat.Matrix) []float64 {
	norms := make([]float64, x.Rows)
	for i := range norms {
		for _, v := range x.Row(i) {
			norms[i] += float64(v) * float64(v)
		}
	}
	return norms
}
