package atlas

import (
	"math"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func TestMeasureKeepsItsDigits(t *testing.T) {
	directions := mat.Of(3, 3, []float32{0.6, 0.8, 0, 0, 0, 0, -0.8, 0.6, 0})
	var g Gauge
	for _, unit := range []float64{1, 0x1p-100, 0x1p100} {
		for _, c := range []struct {
			height  float64
			weights []float32
			want    float64
		}{
			{2, []float32{0, 0, 0}, 29},
			{2, []float32{0.5, 1, 1}, 16.5},
			{2, []float32{-1, 1, 1}, 54},
			{0x1p-10, []float32{1, 1, 1}, 0x1p-20},
			{0x1p-10, []float32{1 - 0x1p-20, 1, 1}, 26 * 0x1p-20},
		} {
			centre := []float32{float32(1000 * unit), 0, 0}
			x := []float32{float32(1003 * unit), float32(4 * unit), float32(c.height * unit)}
			if got := g.Measure(Chart{centre, directions, c.weights}, x) / unit / unit; !(math.Abs(got/c.want-1) < 1e-5) {
				t.Errorf("unit %g, weights %v: got %g, want %g", unit, c.weights, got, c.want)
			}
		}
	}
}
