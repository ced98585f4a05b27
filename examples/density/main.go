// Density fits three estimators to a few points on a noisy spiral, and scores each
// on fresh points. Gaussians that lie along the curve waste less mass beside it.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

func spiral(n int, seed uint64) *dataset.Data {
	rng := rand.New(rand.NewPCG(seed, 0))
	data := &dataset.Data{X: mat.New(n, 2)}
	for i := range n {
		t := 3 + 12*rng.Float64()
		data.X.Set(i, 0, float32(0.04*t*math.Sin(t)+0.01*rng.NormFloat64()))
		data.X.Set(i, 1, float32(0.04*t*math.Cos(t)+0.01*rng.NormFloat64()))
	}
	return data
}

// score returns the mean log-density of fresh points. Every setting is chosen from the training points.
func score(ctx context.Context, estimator parzen.Estimator) (float64, error) {
	method := pangolin.Density{Config: parzen.Config{Estimator: estimator}}
	model, err := pangolin.Train(ctx, spiral(150, 1), pangolin.Config{Method: method})
	if err != nil {
		return 0, err
	}
	var e pangolin.Evaluation
	if err := model.Evaluate(ctx, &e, spiral(2000, 2)); err != nil {
		return 0, err
	}
	return e.MeanLogDensity, nil
}

func main() {
	for _, estimator := range []parzen.Estimator{parzen.Parzen, parzen.Manifold, parzen.NonLocal} {
		mean, err := score(context.Background(), estimator)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%-8v mean log-density %.2f\n", estimator, mean)
	}
}
