package pangolin_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/anomaly"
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

func ExampleKNN() {
	const table = "grams,cm,fruit\n150,7,apple\n170,8,apple\n120,19,banana\n130,21,banana\n"
	data, err := dataset.Read(strings.NewReader(table), dataset.Options{Label: "fruit"})
	if err != nil {
		log.Fatal(err)
	}
	model, err := pangolin.Train(context.Background(), data, pangolin.Config{Method: pangolin.KNN{}})
	if err != nil {
		log.Fatal(err)
	}

	x := []float32{140, 20}
	label, err := model.Classify(nil, x)
	if err != nil {
		log.Fatal(err)
	}
	nearest, err := model.Neighbors(nil, x, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(label, "like row", nearest[0].ID)
	// Output: banana like row 3
}

func ExampleDetector() {
	const table = "volts,amps,watts\n10,1,10\n11,1.1,12.1\n12,1.2,14.4\n13,1.3,16.9\n14,1.4,19.6\n15,1.5,22.5\n"
	data, err := dataset.Read(strings.NewReader(table), dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	model, err := pangolin.Train(context.Background(), data, pangolin.Config{Method: pangolin.Detector{}})
	if err != nil {
		log.Fatal(err)
	}

	result := anomaly.Result{Blamed: make([]anomaly.Blame, 1)}
	if err := model.Score(&result, []float32{12, 1.9, 14.4}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v: %s should be %.1f\n", result.Anomaly, result.Blamed[0].Name, result.Blamed[0].Expected)
	// Output: true: amps should be 1.2
}
