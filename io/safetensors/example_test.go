package safetensors_test

import (
	"fmt"
	"log"

	"github.com/pangolin-ml/pangolin/io/safetensors"
)

func Example() {
	saved := safetensors.File{Tensors: map[string]safetensors.Tensor{"weight": safetensors.FromFloat32s([]float32{1, 2}, 1, 2)}}
	data, err := saved.Encode()
	if err != nil {
		log.Fatal(err)
	}
	loaded, err := safetensors.Decode(data)
	if err != nil {
		log.Fatal(err)
	}
	weight := loaded.Tensors["weight"]
	fmt.Println(weight.DType, weight.Shape, weight.Float32s())
	// Output: F32 [1 2] [1 2]
}
