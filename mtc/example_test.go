package mtc_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/mtc"
)

// Two rings, of whose rows only one in ten has a label.
func Example() {
	x, labels := mat.New(200, 2), make([]int, 200)
	for i := range x.Rows {
		ring := i % 2
		sin, cos := math.Sincos(float64(i))
		x.Set(i, 0, float32(cos)*float32(1+ring))
		x.Set(i, 1, float32(sin)*float32(1+ring))
		if labels[i] = ring; i >= 20 {
			labels[i] = mtc.Unlabeled
		}
	}
	model, err := mtc.Fit(context.Background(), x, labels, mtc.Config{Hidden: []int{32}, Pretraining: 5, Epochs: 60, Rate: 0.03})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range [][]float32{{0, -1}, {0, -2}} {
		class, err := model.Classify(nil, row)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row, "is on ring", class)
	}
	// Output:
	// [0 -1] is on ring 0
	// [0 -2] is on ring 1
}
