package asm_test

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/asm"
)

// Repeat lets one row stand for many, so this takes a mean from each row in place.
func ExampleCombine() {
	x := asm.Block{Rows: 2, Cols: 2, Stride: 2, Data: []float32{1, 10, 3, 30}}
	asm.Combine(x, 1, x, -1, asm.Repeat([]float32{2, 20}, x.Rows))
	fmt.Println(x.Data)
	// Output: [-1 -10 1 10]
}
