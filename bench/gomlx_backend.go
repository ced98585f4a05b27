//go:build gomlx

package main

import (
	"math"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/simplego"
	g "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

func init() { goMLX = simpleGo{} }

// simpleGo uses GoMLX's calls that panic, since a line's crash is reported like any other failure.
type simpleGo struct{}

// enterBackends makes a peer of each of the back end's ways to multiply.
func enterBackends(enter func(backends.Backend) (call func(), check float64)) (peers []goPeer) {
	for _, way := range []struct{ name, config string }{{"default", ""}, {"packgemm", "packgemm"}} {
		backend, err := simplego.New(way.config)
		if err != nil {
			panic(err)
		}
		call, check := enter(backend)
		peers = append(peers, goPeer{goLibrary("GoMLX", "github.com/gomlx/gomlx"), way.name, func() error { call(); return nil }, check})
	}
	return peers
}

func tensorOf(m mat.Matrix) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(m.Data, m.Rows, m.Cols)
}

func tensorsOf(x mat.Matrix, batch int) (batches []*tensors.Tensor) {
	next := cycle(x, batch)
	for range x.Rows / batch {
		batches = append(batches, tensorOf(next()))
	}
	return batches
}

func tensorChecksum(t *tensors.Tensor) float64 {
	return checksum(mat.RowVector(tensors.MustCopyFlatData[float32](t)))
}

// parametersOf returns the inputs×units weights, which is the order that GoMLX multiplies fastest, and the two biases.
func parametersOf(model *ae.Model) (w, b, c *tensors.Tensor) {
	encoder, decoder := model.Layers()
	filters := model.Filters()
	weights := mat.New(filters.Cols, filters.Rows)
	mat.Transpose(weights, filters)
	return tensorOf(weights), tensorOf(mat.RowVector(encoder[0].Bias)), tensorOf(mat.RowVector(decoder[0].Bias))
}

func encodeNode(x, w, b *g.Node) *g.Node { return g.Sigmoid(g.Add(g.MatMul(x, w), b)) }

func (simpleGo) product(a, b mat.Matrix) []goPeer {
	return enterBackends(func(backend backends.Backend) (func(), float64) {
		multiply, left, right := g.MustNewExec(backend, g.MatMul), tensorOf(a), tensorOf(b)
		return func() { multiply.MustExec1(left, right).MustFinalizeAll() }, tensorChecksum(multiply.MustExec1(left, right))
	})
}

func (simpleGo) encoding(model *ae.Model, x mat.Matrix, batch int) []goPeer {
	return enterBackends(func(backend backends.Backend) (func(), float64) {
		encode, batches := g.MustNewExec(backend, encodeNode), tensorsOf(x, batch)
		w, b, _ := parametersOf(model)
		return func() {
			for _, rows := range batches {
				encode.MustExec1(rows, w, b).MustFinalizeAll()
			}
		}, tensorChecksum(encode.MustExec1(batches[len(batches)-1], w, b))
	})
}

// contractiveLoss takes the same shortcut to ‖J‖² as peers/train.py.
func contractiveLoss(x, w, b, c *g.Node, contraction float64) *g.Node {
	h := encodeNode(x, w, b)
	logits := g.Add(g.Einsum("ru,iu->ri", h, w), c)
	entropy := g.ReduceAllSum(g.Sub(g.Softplus(logits), g.Mul(logits, x)))
	norms := g.ReduceAllSum(g.Mul(g.ReduceSum(g.Square(g.Mul(h, g.OneMinus(h))), 0), g.ReduceSum(g.Square(w), 0)))
	return g.DivScalar(g.Add(entropy, g.MulScalar(norms, contraction)), float64(x.Shape().Dim(0)))
}

// training builds a whole step of Adam as one graph, whose state is the parameters, their means and their squares.
func (simpleGo) training(model *ae.Model, x mat.Matrix) []goPeer {
	const squareDecay = 0.999
	config := model.Config()
	loss := func(x, w, b, c *g.Node) *g.Node { return contractiveLoss(x, w, b, c, config.Contraction) }
	adam := func(inputs []*g.Node) []*g.Node {
		rate, state, next := inputs[1], inputs[2:], make([]*g.Node, 9)
		for i, gradient := range g.Gradient(loss(inputs[0], state[0], state[1], state[2]), state[:3]...) {
			mean := g.Add(g.MulScalar(state[3+i], config.Momentum), g.MulScalar(gradient, 1-config.Momentum))
			square := g.Add(g.MulScalar(state[6+i], squareDecay), g.MulScalar(g.Square(gradient), 1-squareDecay))
			next[i], next[3+i], next[6+i] = g.Sub(state[i], g.Div(g.Mul(mean, rate), g.AddScalar(g.Sqrt(square), 1e-8))), mean, square
		}
		return next
	}
	return enterBackends(func(backend backends.Backend) (func(), float64) {
		w, b, c := parametersOf(model)
		check := tensors.ToScalar[float32](g.MustNewExec(backend, loss).MustExec1(tensorOf(x), w, b, c))
		state := []*tensors.Tensor{w, b, c}
		for i := range 6 {
			state = append(state, tensors.FromShape(state[i].Shape()))
		}
		step, batches, steps := g.MustNewExec(backend, adam), tensorsOf(x, config.Batch), 0
		return func() {
			steps++
			rate := config.Rate * math.Sqrt(1-math.Pow(squareDecay, float64(steps))) / (1 - math.Pow(config.Momentum, float64(steps)))
			inputs := []any{batches[steps%len(batches)], float32(rate)}
			for _, t := range state {
				donated, err := g.DonateTensorBuffer(t, backend, 0)
				if err != nil {
					panic(err)
				}
				inputs = append(inputs, donated)
			}
			state = step.MustExec(inputs...)
		}, float64(check)
	})
}
