package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// descend takes some steps on a tied auto-encoder with a probed penalty, and returns its weights before and after.
func descend(p Precision, workers int, zeroShare float64) (before, after []float32, encoder Network) {
	rng := rand.New(rand.NewPCG(3, 4))
	encoder = randomNetwork(rng, asm.Tanh, blockRows+9, blockRows+71, 33, 5)
	decoder, g := mirror(rng, encoder, asm.Tanh, true), NewGraph(32, workers, 0)
	g.Precision = p
	x := randomMatrix(rng, g.Capacity(), encoder.Inputs())
	for i := range x.Data {
		if rng.Float64() < zeroShare {
			x.Data[i] = 0
		}
	}
	code := g.Trace(encoder, x)
	output, penalty := g.Chain(decoder, code.Output(), code), g.Contraction(code, 1)
	weights := func() (all []float32) {
		for i := range encoder {
			all = append(all, encoder[i].Matrix().Data...)
		}
		return all
	}
	before = weights()
	for _, rows := range []int{32, 31, 1, 25} {
		g.Evaluate(objectiveFunc(func(r Rows) {
			code.Forward(r)
			output.Forward(r)
			g.SquaredError(r, output, x)
			output.Backward(r)
			penalty.Add(r, 1)
			code.Backward(r)
		}), rows)
		g.Update(Optimiser{Rate: 1e-4})
	}
	g.Release()
	return before, weights(), encoder
}

func TestBFloat16FollowsFloat32(t *testing.T) {
	if !asm.HasBF16() {
		t.Skip("this tier has no bfloat16 products")
	}
	for _, zeroShare := range []float64{0, 0.9} {
		start, want, _ := descend(Float32, 1, zeroShare)
		_, got, net := descend(BFloat16, 1, zeroShare)
		var gap, moved float64
		for i := range want {
			gap, moved = gap+math.Pow(float64(got[i]-want[i]), 2), moved+math.Pow(float64(want[i]-start[i]), 2)
		}
		if share := math.Sqrt(gap / moved); !(share > 0 && share < 0.03) {
			t.Errorf("the steps differ from float32's by a share of %v", share)
		}
		if _, threaded, _ := descend(BFloat16, 3, zeroShare); !slices.Equal(threaded, got) {
			t.Error("three workers give other bits than one")
		}
		for i, l := range net[:2] {
			for transposed, current := range map[bool]mat.Packed{false: l.Weights.packed, true: l.Weights.packed.T()} {
				if !slices.Equal(l.Weights.rounded(transposed).Unpack().Data, pairRows(current).Unpack().Data) {
					t.Errorf("layer %d's rounded copy is stale (transposed: %v)", i, transposed)
				}
			}
		}
	}
}
