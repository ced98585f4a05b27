// Classify tells three figures apart after seeing three of each. Tangent distance
// knows that a shape which has moved or grown is the same shape, and Euclidean
// distance does not.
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
)

const side = 20

// Each figure gives the distance from a point to its outline.
var figures = []struct {
	name     string
	distance func(x, y float64) float64
}{
	{"ring", func(x, y float64) float64 { return math.Hypot(x, y) - 1 }},
	{"square", func(x, y float64) float64 { return max(math.Abs(x), math.Abs(y)) - 0.9 }},
	{"diamond", func(x, y float64) float64 { return (math.Abs(x)+math.Abs(y))/math.Sqrt2 - 0.9 }},
}

// draw returns n images of each figure, at random places and sizes.
func draw(n int, seed uint64) *dataset.Data {
	rng := rand.New(rand.NewPCG(seed, 0))
	data := &dataset.Data{X: mat.New(n*len(figures), side*side), Shape: dataset.Shape{Height: side, Width: side}}
	for i := range data.X.Rows {
		figure := figures[i%len(figures)]
		left, top, size := 8.5+2*rng.Float64(), 8.5+2*rng.Float64(), 5+rng.Float64()
		for p := range side * side {
			d := size * figure.distance((float64(p%side)-left)/size, (float64(p/side)-top)/size)
			data.X.Set(i, p, float32(math.Exp(-d*d/2)))
		}
		data.Labels = append(data.Labels, figure.name)
	}
	return data
}

// errorRate trains on a few images and tests on many.
func errorRate(ctx context.Context, tangents pangolin.TangentSource) (float64, error) {
	model, err := pangolin.Train(ctx, draw(3, 1), pangolin.Config{Method: pangolin.KNN{K: 1, Tangents: tangents}})
	if err != nil {
		return 0, err
	}
	var e pangolin.Evaluation
	if err := model.Evaluate(ctx, &e, draw(50, 2)); err != nil {
		return 0, err
	}
	return e.ErrorRate, nil
}

func main() {
	for _, distance := range []struct {
		name     string
		tangents pangolin.TangentSource
	}{{"Euclidean", nil}, {"tangent", pangolin.ImageTangents{}}} {
		rate, err := errorRate(context.Background(), distance.tangents)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s distance: %.1f%% wrong\n", distance.name, 100*rate)
	}
}
