package ae_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// line returns n points (t, −t), with t between −3 and 3.
func line(rng *rand.Rand, n int) mat.Matrix {
	x := mat.New(n, 2)
	for i := range n {
		t := 6*rng.Float32() - 3
		copy(x.Row(i), []float32{t, -t})
	}
	return x
}

// A denoising auto-encoder moves a row to the surface that its data lay on.
func ExampleFit() {
	x := line(rand.New(rand.NewPCG(1, 2)), 200)
	model, err := ae.Fit(context.Background(), x, ae.Config{Kind: ae.Denoising, Epochs: 30})
	if err != nil {
		log.Fatal(err)
	}
	row := []float32{2.4, -1.6}
	if err := model.Reconstruct(row, row); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", row)
	// Output: [2 -2]
}

func ExampleTrainer() {
	rng := rand.New(rand.NewPCG(1, 2))
	trainer, err := ae.NewTrainer(line(rng, 50), ae.Config{Hidden: []int{1}, Activation: ae.Linear})
	if err != nil {
		log.Fatal(err)
	}
	for range 500 {
		if _, err := trainer.Step(line(rng, 16)); err != nil {
			log.Fatal(err)
		}
	}
	model, err := trainer.Snapshot()
	if err != nil {
		log.Fatal(err)
	}
	// A row that does not come back is unlike those of the stream.
	back := make([]float32, 2)
	for _, row := range [][]float32{{-2, 2}, {2, 2}} {
		if err := model.Reconstruct(back, row); err != nil {
			log.Fatal(err)
		}
		fmt.Println(row, "is strange:", math.Hypot(float64(back[0]-row[0]), float64(back[1]-row[1])) > 1)
	}
	// Output:
	// [-2 2] is strange: false
	// [2 2] is strange: true
}

func ExampleLoad() {
	x := line(rand.New(rand.NewPCG(1, 2)), 50)
	model, err := ae.Fit(context.Background(), x, ae.Config{Kind: ae.Contractive, Hidden: []int{8, 4}, Epochs: 2})
	if err != nil {
		log.Fatal(err)
	}
	file, err := model.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	loaded, err := ae.Load(file) // as well from os.ReadFile or go:embed
	if err != nil {
		log.Fatal(err)
	}
	c := loaded.Config()
	fmt.Println(c.Kind, c.Hidden, c.Weights, c.Stacking)
	// Output: cae [8 4] tied greedy
}
