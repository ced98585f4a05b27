package npy_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/mat"
)

func Example() {
	var file bytes.Buffer
	if err := npy.Write(&file, mat.Of(2, 3, []float32{1, 2, 3, 4, 5, 6})); err != nil {
		log.Fatal(err)
	}
	r, err := npy.NewReader(&file)
	if err != nil {
		log.Fatal(err)
	}
	row := make([]float64, 3)
	_, err = r.ReadFloat64s(row)
	fmt.Println(r.Shape(), row, err)
	// Output: [2 3] [1 2 3] <nil>
}
