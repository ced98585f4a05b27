package energy_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/pangolin-ml/pangolin/energy"
	"github.com/pangolin-ml/pangolin/mat"
)

// An energy learned from points on a line is flat along it, and steep across it.
func Example() {
	x := mat.New(64, 2)
	for i := range x.Rows {
		copy(x.Row(i), []float32{0.6 * float32(i), 0.8 * float32(i)})
	}
	model, err := energy.Fit(context.Background(), x, energy.Config{Hidden: []int{8}, Rate: 0.05, Epochs: 60})
	if err != nil {
		log.Fatal(err)
	}
	directions, flatness := mat.New(2, 2), make([]float32, 2)
	if err := model.Tangents(directions, flatness, []float32{18, 24}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("dimension %d, tangent %.1f\n", model.Dim(), directions.Row(0))
	fmt.Println("flatness", math.Round(float64(flatness[0])), math.Round(float64(flatness[1])))
	// Output:
	// dimension 1, tangent [0.6 0.8]
	// flatness 1 0
}
