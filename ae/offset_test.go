package ae_test

import (
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

func TestAnOffsetChangesNothingLearned(t *testing.T) {
	circle := func(offset float64) mat.Matrix {
		return matrixOf(400, 6, func(i, j int) float64 { return offset + math.Sin(float64(i+j)) })
	}
	near, far := circle(0), circle(293)
	for _, c := range []ae.Config{
		{Kind: ae.Plain}, {Kind: ae.Denoising}, {Kind: ae.Contractive}, {Kind: ae.Manifold, Dim: 1, Hidden: []int{16, 4}},
		{Kind: ae.Denoising, Hidden: []int{16, 8}, Stacking: ae.GreedyThenJoint},
	} {
		c.Epochs = 10
		want, got := reconstructionError(t, fit(t, near, c), near, near), reconstructionError(t, fit(t, far, c), far, far)
		if got > 1.5*want+1e-3 {
			t.Errorf("%v %v: the error is %.3g at 293 and %.3g at 0", c.Kind, c.Hidden, got, want)
		}
	}
	trainer := newTrainer(t, far, ae.Config{})
	loss := takeSteps(t, trainer, far, 20)
	if got := reconstructionError(t, snapshot(t, trainer), far, far); got > loss {
		t.Errorf("a snapshot's error is %.3g, and the mean loss on the way to it %.3g", got, loss)
	}
}

func TestVeryWideRowsGetANarrowerLayer(t *testing.T) {
	skipIfShort(t)
	const cols = 40000
	if units := fit(t, table(4, cols), ae.Config{Kind: ae.Denoising, Epochs: 1}).CodeWidth(); units*cols > 1<<24 {
		t.Errorf("%d units for %d columns", units, cols)
	}
}
