package nn

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// SquaredError adds ‖output − target‖² to the rows' losses. It sets the output's
// gradient, so it comes before anything that adds to that.
func (g *Graph) SquaredError(r Rows, t *Trace, target mat.Matrix) {
	asm.SquaredError(g.Losses[r.Lo:r.Hi], r.Block(t.OutputGradient()), r.Block(t.Output()), r.Block(target))
}

// TemperedLoss is the last Evaluate's mean, but counts a row's loss by its logarithm from far above what any fit gives
// a usual row of cols columns, each with a loss of about unit. Otherwise one held-out outlier would decide when training stops.
func (g *Graph) TemperedLoss(cols int, unit float64) (mean float64) {
	knee := unit * float64(4*cols+16)
	for _, rowLoss := range g.Losses[:g.rows.rows] {
		loss := float64(rowLoss)
		if loss > knee {
			loss = knee * (1 + math.Log(loss/knee))
		}
		mean += loss / float64(g.rows.rows)
	}
	return mean
}

// CrossEntropy is SquaredError for Bernoulli targets in [0, 1], and a trace of [Network.Logits].
func (g *Graph) CrossEntropy(r Rows, t *Trace, target mat.Matrix) {
	asm.CrossEntropy(g.Losses[r.Lo:r.Hi], r.Block(t.OutputGradient()), r.Block(t.Output()), r.Block(target))
}
