package tangentdist

import (
	"math/rand/v2"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// across is a misleading source: its one tangent is the direction that tells the classes apart.
type across struct{}

func (across) Tangents(dst mat.Matrix, values, _ []float32) error {
	dst.Zero()
	dst.Set(0, 0, 1)
	values[0] = 1
	return nil
}

func TestMisleadingTangentsGetAHigherPenalty(t *testing.T) {
	rng, x, labels := rand.New(rand.NewPCG(1, 2)), mat.New(300, 6), make([]int, 300)
	for i := range x.Data {
		x.Data[i] = float32(rng.NormFloat64())
	}
	for i := range labels {
		labels[i] = i % 2
		x.Row(i)[0] += 3 * float32(labels[i])
	}
	for asked, raised := range map[float64]bool{0: true, learnedPenalty: false} {
		m, err := Fit(t.Context(), x, labels, Config{Source: across{}, Dim: 1, Penalty: asked})
		if err != nil {
			t.Fatal(err)
		}
		if got := m.Config().Penalty; (got > learnedPenalty) != raised {
			t.Errorf("a Penalty of %v becomes %v", asked, got)
		}
	}
}

func TestSmallImagesAreBlurredLess(t *testing.T) {
	for side, want := range map[int]float64{8: 0.375, 16: 0.75, 28: 0.75} {
		image, err := NewImage(ImageConfig{Height: side, Width: side})
		if err != nil || image.Config().Blur != want {
			t.Errorf("side %d: %+v, %v; want a Blur of %v", side, image.Config(), err, want)
		}
	}
}
