package mat_test

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/mat"
)

func ExampleMultiplier() {
	x := mat.Of(2, 3, []float32{1, 2, 3, 4, 5, 6})
	gram := mat.New(2, 2)
	var m mat.Multiplier // keep it, and later products allocate nothing
	m.MulNT(gram, x, x)
	fmt.Println(gram.Row(0), gram.Row(1))
	// Output: [14 32] [32 77]
}
