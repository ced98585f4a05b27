package nn

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// Workers share the units of a small batch and the rows of a larger one.
func TestBatchHasTheBitsOfRowHoweverItIsShared(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var net Network
	for _, shape := range [][2]int{{601, 523}, {523, 7}} {
		bias := make([]float32, shape[1])
		for j := range bias {
			bias[j] = rng.Float32()
		}
		net = append(net, Layer{Weights: RandomWeights(rng, shape[0], shape[1], 0.1), Bias: bias, Activation: asm.Tanh})
	}
	r := NewRunner(net)
	dst, few := mat.New(3, net.Outputs()), mat.New(3, net.Inputs())
	if n := testing.AllocsPerRun(3, func() { _ = r.Batch(t.Context(), 2, net, dst, few) }); n != 0 {
		t.Errorf("a small batch allocates %v times", n)
	}
	for _, zeros := range []float32{0, 0.8} {
		x, want := mat.New(2*fewRows+1, net.Inputs()), mat.New(2*fewRows+1, net.Outputs())
		for i := range x.Data {
			x.Data[i] = max(0, rng.Float32()-zeros)
		}
		for i := range x.Rows {
			if err := r.Row(net, want.Row(i), x.Row(i)); err != nil {
				t.Fatal(err)
			}
		}
		for _, rows := range []int{0, fewRows, x.Rows} {
			got, visited := mat.New(rows, want.Cols), mat.New(rows, want.Cols)
			batchErr := r.Batch(t.Context(), 2, net, got, x.Slice(0, rows))
			visitErr := r.Visit(t.Context(), 3, net, x.Slice(0, rows), func(lo int, outputs mat.Matrix) {
				mat.Copy(visited.Slice(lo, lo+outputs.Rows), outputs)
			})
			if batchErr != nil || visitErr != nil || !slices.Equal(got.Data, want.Data[:len(got.Data)]) || !slices.Equal(visited.Data, got.Data) {
				t.Errorf("%d rows with %v zeros differ from single ones; errors %v and %v", rows, zeros, batchErr, visitErr)
			}
		}
	}
}
