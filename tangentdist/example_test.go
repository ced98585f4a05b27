package tangentdist_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// One image of each class is enough to recognise a stroke that has moved.
func Example() {
	const side = 12
	stroke := func(first, step int) []float32 {
		pixels := make([]float32, side*side)
		for i := range 8 {
			pixels[first+i*step] = 1
		}
		return pixels
	}
	upright, lying, moved := stroke(2*side+5, side), stroke(5*side+2, 1), stroke(2*side+6, side)

	image, err := tangentdist.NewImage(tangentdist.ImageConfig{Height: side, Width: side})
	if err != nil {
		log.Fatal(err)
	}
	rows := mat.Of(2, side*side, append(upright, lying...))
	model, err := tangentdist.Fit(context.Background(), rows, []int{0, 1}, tangentdist.Config{Source: image})
	if err != nil {
		log.Fatal(err)
	}
	// It shares a pixel with the lying stroke, and none with the upright one.
	class, err := model.Classify(nil, moved)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("class", class)
	// Output: class 0
}

// Without a source, each row's tangents come from its neighbours.
func ExampleModel_Search() {
	rows := mat.Of(6, 2, []float32{
		0, 0, 1, 0, 2, 0, // along the x axis
		6, 3, 6, 4, 6, 5, // along x = 6
	})
	model, err := tangentdist.Fit(context.Background(), rows, nil, tangentdist.Config{Dim: 1, Sides: tangentdist.Rows, Penalty: 0.1})
	if err != nil {
		log.Fatal(err)
	}
	nearest, err := model.Search(nil, []float32{8, 0}, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("row", nearest[0].ID)
	// Output: row 2
}

func ExampleDistance() {
	x, y, tangent := []float32{0, 0}, []float32{5, 2}, mat.RowVector([]float32{1, 0})
	for _, penalty := range []float64{0, 1} {
		distance, err := tangentdist.Distance(x, y, tangent, mat.Matrix{}, penalty)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.3f\n", distance)
	}
	// Output:
	// 2.000
	// 4.062
}

// A model's file holds the encoder that its tangents come from.
func ExampleLoadWith() {
	ctx, rows := context.Background(), mat.Of(4, 2, []float32{0, 0, 1, 1, 2, 2, 3, 3})
	encoder, err := ae.Fit(ctx, rows, ae.Config{Kind: ae.Contractive, Epochs: 10})
	if err != nil {
		log.Fatal(err)
	}
	model, err := tangentdist.Fit(ctx, rows, nil, tangentdist.Config{Source: encoder, Dim: 1})
	if err != nil {
		log.Fatal(err)
	}
	file, err := model.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	loaded, err := tangentdist.LoadWith(file, ae.Load)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d rows, %T\n", loaded.Len(), loaded.Config().Source)
	// Output: 4 rows, *ae.Model
}
