package nn

import (
	"cmp"
	"slices"

	"github.com/pangolin-ml/pangolin/mat"
)

// A weightState is a graph's record of one weight matrix: the terms of its
// gradient, and the optimiser's running means in the weights' own layout.
type weightState struct {
	*Weights
	products     []product
	decays       []decay
	mean, square mat.Packed
	bandNorms    mat.Matrix // each band's share of the units' norms
}

// A product is the term xᵀy, over the rows that belong to the batch.
type product struct {
	x, y   mat.Matrix
	perRow int
	blocks []leftBlock
}

// A decay is the term Wⱼ·Σᵢ weights[i]·values[i,j]² for each unit j, or Wⱼ·Σᵢ values[i,j] if it has no weights.
type decay struct {
	values  mat.Matrix
	weights []float32
}

// A biasState is the same for a bias, whose gradient is the column sums of its terms.
type biasState struct {
	bias                         []float32
	gain                         float32
	terms                        []mat.Matrix
	gradient, mean, square, none []float32
}

func (g *Graph) stateOf(w *Weights) *weightState {
	i := slices.IndexFunc(g.weights, func(s *weightState) bool { return s.Weights == w })
	if i < 0 {
		rows, cols := w.packed.Dims()
		i = len(g.weights)
		w.forgetCopies()
		g.weights = append(g.weights, &weightState{Weights: w, mean: mat.NewPacked(rows, cols), square: mat.NewPacked(rows, cols)})
		g.update.addTasks(g.weights[i])
	}
	return g.weights[i]
}

// addProduct adds inᵀout to the gradient of l's weights, as l sees them.
func (g *Graph) addProduct(l *Layer, in, out mat.Matrix) {
	if l.Tied {
		in, out = out, in
	}
	s, perRow := g.stateOf(l.Weights), in.Rows/g.Capacity()
	p := product{x: in, y: out, perRow: perRow, blocks: newLeftBlocks(in, g.Precision.rounds(l.Weights))}
	g.blocks += len(p.blocks)
	s.products, g.left = append(s.products, p), slices.Grow(g.left, g.blocks)
	g.cost += perRow * in.Cols * out.Cols
}

func (g *Graph) addDecay(w *Weights, d decay) {
	s := g.stateOf(w)
	s.decays = append(s.decays, d)
}

func (g *Graph) addBiasTerm(l *Layer, term mat.Matrix) {
	i := slices.IndexFunc(g.biases, func(s *biasState) bool { return &s.bias[0] == &l.Bias[0] })
	if i < 0 {
		m := mat.New(4, l.Units())
		i = len(g.biases)
		g.biases = append(g.biases, &biasState{
			bias: l.Bias, gain: cmp.Or(l.BiasGain, 1), gradient: m.Row(0), mean: m.Row(1), square: m.Row(2), none: m.Row(3),
		})
	}
	g.biases[i].terms = append(g.biases[i].terms, term)
}
