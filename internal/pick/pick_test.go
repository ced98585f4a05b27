package pick

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestDistinctNumbersEqualRowsAlike(t *testing.T) {
	values := []float32{0, float32(math.Copysign(0, -1)), 1, -1, math.SmallestNonzeroFloat32}
	rng, x := rand.New(rand.NewPCG(1, 1)), mat.New(200, 3)
	for i := range x.Data {
		x.Data[i] = values[rng.IntN(len(values))]
	}
	var wantNumbers, wantFirsts []int
	for row := range x.Rows {
		number := slices.IndexFunc(wantFirsts, func(first int) bool { return slices.Equal(x.Row(first), x.Row(row)) })
		if number < 0 {
			number, wantFirsts = len(wantFirsts), append(wantFirsts, row)
		}
		wantNumbers = append(wantNumbers, number)
	}
	if numbers, firsts := Distinct(x); !slices.Equal(numbers, wantNumbers) || !slices.Equal(firsts, wantFirsts) {
		t.Errorf("got %v and %v, want %v and %v", numbers, firsts, wantNumbers, wantFirsts)
	}
}
