// Tangents trains a manifold auto-encoder on a noisy ring, and writes a picture
// of the tangents that it finds to standard output, as SVG.
package main

import (
	"context"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/plot"
)

// ring returns noisy points on an ellipse that is 3 units by 1.
func ring(n int) *dataset.Data {
	rng := rand.New(rand.NewPCG(1, 2))
	data := &dataset.Data{X: mat.New(n, 2), Columns: []string{"x", "y"}}
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
		radius := 1 + 0.02*rng.NormFloat64()
		copy(data.X.Row(i), []float32{float32(3 * radius * cos), float32(radius * sin)})
	}
	return data
}

// findTangents returns each row's tangents, as many as the data has dimensions.
func findTangents(ctx context.Context, data *dataset.Data) (mat.Matrix, error) {
	method := pangolin.AutoEncoder{Kind: ae.Manifold, Epochs: 40} // Dim is left to be estimated
	model, err := pangolin.Train(ctx, data, pangolin.Config{Method: method})
	if err != nil {
		return mat.Matrix{}, err
	}
	n, k := data.X.Rows, model.Dim()
	tangents, values := mat.New(n*k, model.Width()), mat.New(n, k)
	return tangents, model.TangentsBatch(ctx, tangents, values, data)
}

func main() {
	data := ring(1000)
	tangents, err := findTangents(context.Background(), data)
	if err != nil {
		log.Fatal(err)
	}
	figure, err := plot.Tangents(data.X, tangents, plot.Features{Names: data.Columns})
	if err != nil {
		log.Fatal(err)
	}
	if err := plot.WriteSVG(os.Stdout, figure); err != nil {
		log.Fatal(err)
	}
}
