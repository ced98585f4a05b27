package pangolin_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// Two thermometers agree, in different units. The model learns the line that
// their readings lie on, and moves a pair that disagrees onto it.
func Example() {
	data := &dataset.Data{X: mat.New(101, 2), Columns: []string{"celsius", "fahrenheit"}}
	for i := range data.X.Rows {
		copy(data.X.Row(i), []float32{float32(i), 32 + 1.8*float32(i)})
	}
	method := pangolin.AutoEncoder{Hidden: []int{1}, Activation: ae.Linear, Weights: ae.Tied}
	model, err := pangolin.Train(context.Background(), data, pangolin.Config{Method: method})
	if err != nil {
		log.Fatal(err)
	}

	reading, denoised := []float32{10, 86}, make([]float32, 2)
	if err := model.Reconstruct(denoised, reading); err != nil {
		log.Fatal(err)
	}
	tangent, value := mat.New(1, 2), make([]float32, 1)
	if err := model.Tangents(tangent, value, reading); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f °C, %.0f °F, with a slope of %.1f\n", denoised[0], denoised[1], tangent.At(0, 1)/tangent.At(0, 0))
	// Output: 20 °C, 68 °F, with a slope of 1.8
}

func ExampleModel_ReadOptions() {
	model, err := pangolin.LoadFile("model.safetensors")
	if err != nil {
		log.Fatal(err)
	}
	data, err := dataset.Open("today.csv", model.ReadOptions(dataset.Options{}))
	if err != nil {
		log.Fatal(err)
	}
	codes := mat.New(data.X.Rows, model.CodeWidth())
	if err := model.EncodeBatch(context.Background(), codes, data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(codes.Row(0))
}
