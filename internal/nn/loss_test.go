package nn

import (
	"math"
	"testing"
)

func TestTemperedLossKeepsUsualRowsAndTamesAnOutlier(t *testing.T) {
	g := NewGraph(3, 1, 0)
	g.Evaluate(objectiveFunc(func(Rows) { copy(g.Losses, []float32{6, 48 * math.E * math.E, 1000}) }), 2)
	if got, want := g.TemperedLoss(2, 2), (6+3*48)/2.0; math.Abs(got-want) > 1e-4 {
		t.Errorf("got %v, want %v", got, want)
	}
}
