package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// SquaredError adds ‖output − target‖² to the rows' losses. It sets the output's
// gradient, so it comes before anything that adds to that.
func (g *Graph) SquaredError(r Rows, t *Trace, target mat.Matrix) {
	asm.SquaredError(g.Losses[r.Lo:r.Hi], r.Block(t.OutputGradient()), r.Block(t.Output()), r.Block(target))
}

// CrossEntropy is SquaredError for Bernoulli targets in [0, 1], and a trace of [Network.Logits].
func (g *Graph) CrossEntropy(r Rows, t *Trace, target mat.Matrix) {
	asm.CrossEntropy(g.Losses[r.Lo:r.Hi], r.Block(t.OutputGradient()), r.Block(t.Output()), r.Block(target))
}
