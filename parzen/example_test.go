package parzen_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/parzen"
)

func ExampleFit() {
	line := mat.Of(5, 2, []float32{0, 0, 1, 1, 2, 2, 3, 3, 4, 4})
	model, err := parzen.Fit(context.Background(), line, parzen.Config{Estimator: parzen.Manifold, K: 2, Dim: 1, Sigma: 0.1})
	if err != nil {
		log.Fatal(err)
	}
	on, _ := model.LogDensity([]float32{2.5, 2.5})
	off, _ := model.LogDensity([]float32{2.5, 1.5})
	fmt.Printf("%.1f on the line, %.1f beside it\n", on, off)
	// Output: -0.5 on the line, -25.5 beside it
}
