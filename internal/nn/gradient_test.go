package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

type objectiveFunc func(r Rows)

func (f objectiveFunc) Run(r Rows) { f(r) }

var activations = []asm.Activation{asm.Linear, asm.Sigmoid, asm.Tanh, asm.ReLU, asm.Softplus}

// checkGradient compares the graph's loss with rowLoss, and one step of plain
// descent with rowLoss's finite differences. The batch leaves the buffers' last row out.
func checkGradient(t *testing.T, g *Graph, layers Network, o objectiveFunc, rowLoss func(ref reference, row int) float64) {
	t.Helper()
	rows, ref := g.Capacity()-1, referenceOf(layers)
	loss := func() (mean float64) {
		for i := range rows {
			mean += rowLoss(ref, i) / float64(rows)
		}
		return mean
	}
	// Uneven shares show up any piece that strays from its own rows.
	got := g.Evaluate(objectiveFunc(func(r Rows) { o(Rows{1, r.Hi}); o(Rows{0, 1}) }), rows)
	if want := loss(); !(math.Abs(got-want) <= 2e-5*(1+math.Abs(want))) {
		t.Fatalf("loss %v, want %v", got, want)
	}
	g.Update(Optimiser{Rate: 1})
	moved := referenceOf(layers)
	var descents, slopes []float64
	compare := func(before, after []float64) {
		for i := 0; i < len(before); i += 1 + len(before)/8 {
			const step = 1e-6
			v := before[i]
			before[i] = v + step
			above := loss()
			before[i] = v - step
			descents, slopes = append(descents, v-after[i]), append(slopes, (above-loss())/(2*step))
			before[i] = v
		}
	}
	for w, values := range ref.weights {
		for i := 0; i < len(values); i += 1 + len(values)/8 {
			compare(values[i], moved.weights[w][i])
		}
	}
	for b, values := range ref.biases {
		compare(values, moved.biases[b])
	}
	size := max(slices.Max(slopes), -slices.Min(slopes))
	for i := range slopes {
		if !(math.Abs(descents[i]-slopes[i]) <= 1e-4*size+1e-6) {
			t.Fatalf("gradient %v, but the finite difference is %v", descents[i], slopes[i])
		}
	}
}

func TestReconstructionGradients(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, widths := range [][]int{{5, 3}, {4, 7, 2}, {3, 5, 4, 6}, {blockRows + 9, 2}, {2, 70}} {
		for _, a := range activations {
			for form := range 4 {
				tied, crossEntropy := form&1 == 1, form&2 == 2
				t.Run(fmt.Sprint(widths, a, tied, crossEntropy), func(t *testing.T) {
					encoder := randomNetwork(rng, a, widths...)
					decoder := mirror(rng, encoder, a, tied)
					if crossEntropy {
						decoder = decoder.Logits()
					}
					g, x, both := NewGraph(4, 1, 0), randomMatrix(rng, 4, widths[0]), slices.Concat(encoder, decoder)
					code := g.Trace(encoder, x)
					output := g.Chain(decoder, code.Output(), code)
					checkGradient(t, g, both, func(r Rows) {
						code.Forward(r)
						output.Forward(r)
						if crossEntropy {
							g.CrossEntropy(r, output, x)
						} else {
							g.SquaredError(r, output, x)
						}
						output.Backward(r)
						code.Backward(r)
					}, func(ref reference, row int) (loss float64) {
						target := denseOf(x)[row]
						y, _ := ref.apply(both, target)
						for j, v := range y {
							if crossEntropy {
								loss += math.Log1p(math.Exp(v)) - target[j]*v
							} else {
								loss += (v - target[j]) * (v - target[j])
							}
						}
						return loss
					})
				})
			}
		}
	}
}

// A penaltyCase states a penalty as a function of the squared norms of one matrix.
type penaltyCase struct {
	name   string
	build  func(g *Graph, t *Trace, probes int) Penalty
	matrix func(j, nearby dense) dense
	value  func(norms []float64) float64
}

func mean(norms []float64) (m float64) {
	for _, n := range norms {
		m += n / float64(len(norms))
	}
	return m
}

var penaltyCases = []penaltyCase{
	{"contraction", (*Graph).Contraction, func(j, _ dense) dense { return j }, mean},
	{"smoothness", func(g *Graph, t *Trace, probes int) Penalty { return g.Smoothness(t, 0.5, probes) }, dense.minus, mean},
	{"isometry", (*Graph).Isometry, func(j, _ dense) dense { return j.times(j.t()).times(j).minus(j) }, mean},
	{"rank", func(g *Graph, t *Trace, probes int) Penalty { return g.Rank(t, 2, probes) }, func(j, _ dense) dense { return j },
		func(norms []float64) float64 { return (norms[0] - 2) * (norms[len(norms)-1] - 2) }},
}

// rowValue computes a built penalty from explicit Jacobians, with the noise that it last drew.
func (c penaltyCase) rowValue(p Penalty, ref reference, t *Trace, row int, exact bool) float64 {
	_, j := ref.apply(t.net, denseOf(t.input)[row])
	var nearby dense
	var method any = p
	switch p := p.(type) {
	case *contraction:
		method = p.norm.method
	case *rank:
		method = p.norm.method
	case *smoothness:
		method = p.difference.norm.method
		_, nearby = ref.apply(t.net, denseOf(p.nearby.input)[row])
	}
	var used probes
	switch method := method.(type) {
	case *probedNorm:
		used = method.probes
	case *isometry:
		used = method.probes
	}
	m := c.matrix(j, nearby)
	if exact || used.noise == nil {
		return c.value([]float64{m.squaredNorm()})
	}
	if used.direction == Pull {
		m = m.t()
	}
	var norms []float64
	for _, probe := range denseOf(Rows{row, row + 1}.times(used.perRow).Of(used.vectors)) {
		norms = append(norms, m.times(dense{probe}.t()).squaredNorm())
	}
	return c.value(norms)
}

func TestPenaltiesMatchExplicitJacobians(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	// The last entry is all of them at once.
	for chosen := range len(penaltyCases) + 1 {
		cases := penaltyCases
		if chosen < len(cases) {
			cases = cases[chosen : chosen+1]
		}
		for _, widths := range [][]int{{4, 3}, {3, 5}, {4, 5, 2}, {3, 4, 5, 4}} {
			for _, a := range activations {
				for _, probes := range []int{Exact, 1, 2} {
					if testing.Short() && a != asm.Tanh {
						continue
					}
					t.Run(fmt.Sprint(cases[0].name, len(cases), widths, a, probes), func(t *testing.T) {
						net, g := randomNetwork(rng, a, widths...), NewGraph(4, 1, 5)
						trace := g.Trace(net, randomMatrix(rng, 4, widths[0]))
						var penalties []Penalty
						for _, c := range cases {
							penalties = append(penalties, c.build(g, trace, probes))
						}
						checkGradient(t, g, net, func(r Rows) {
							trace.Forward(r)
							for _, p := range penalties {
								p.Add(r, 0.7)
							}
							trace.Backward(r)
						}, func(ref reference, row int) (loss float64) {
							for i, c := range cases {
								loss += 0.7 * c.rowValue(penalties[i], ref, trace, row, probes == Exact)
							}
							return loss
						})
					})
				}
			}
		}
	}
}

func TestOrientationMatchesExplicitJacobians(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for _, widths := range [][]int{{4, 3}, {3, 5}, {4, 5, 2}, {3, 4, 5, 4}} {
		for _, probes := range []int{Exact, 1, 2} {
			for _, tied := range []bool{false, true} {
				encoder := randomNetwork(rng, asm.Tanh, widths...)
				decoder, g := mirror(rng, encoder, asm.Sigmoid, tied), NewGraph(4, 1, 5)
				trace := g.Trace(encoder, randomMatrix(rng, 4, widths[0]))
				p := g.Orientation(trace, decoder, probes).(*orientation)
				checkGradient(t, g, slices.Concat(encoder, decoder), func(r Rows) {
					trace.Forward(r)
					p.Add(r, 1)
					trace.Backward(r)
				}, func(ref reference, row int) float64 {
					code, j := ref.apply(encoder, denseOf(trace.input)[row])
					_, d := ref.apply(decoder, code)
					if probes == Exact {
						return d.minus(j.t()).squaredNorm()
					}
					used := denseOf(Rows{row, row + 1}.times(probes).Of(p.vectors))
					if p.direction == Pull {
						d, j = d.t(), j.t()
					}
					return d.minus(j.t()).times(used.t()).squaredNorm() / float64(probes)
				})
			}
		}
	}
}

func TestProbesAreUnbiased(t *testing.T) {
	const draws = 4000
	rng := rand.New(rand.NewPCG(5, 6))
	for _, c := range penaltyCases {
		for _, widths := range [][]int{{6, 5}, {6, 7, 4}, {6, 5, 7, 4}} {
			net, g := randomNetwork(rng, asm.Tanh, widths...), NewGraph(1, 1, 7)
			trace, ref := g.Trace(net, randomMatrix(rng, 1, 6)), referenceOf(net)
			p := c.build(g, trace, 1)
			var sum, squares, size float64
			for g.Draw = range draws {
				got := g.Evaluate(objectiveFunc(func(r Rows) { trace.Forward(r); p.Add(r, 1) }), 1)
				e := got - c.rowValue(p, ref, trace, 0, true)
				sum, squares, size = sum+e, squares+e*e, size+math.Abs(got)
			}
			if math.Abs(sum) > 4*math.Sqrt(squares)+1e-4*size {
				t.Errorf("%s %v: mean error %v, with a standard error of %v", c.name, widths, sum/draws, math.Sqrt(squares)/draws)
			}
		}
	}
}

func TestContractionOfOneUnit(t *testing.T) {
	for a, want := range map[asm.Activation]float64{asm.Sigmoid: 1.5625, asm.Tanh: 25} {
		g := NewGraph(1, 1, 0)
		unit := Layer{Weights: NewWeights(mat.Pack(mat.Of(2, 1, []float32{3, 4}))), Bias: []float32{0}, Activation: a}
		trace := g.Trace(Network{unit}, g.Matrix(2))
		p := g.Contraction(trace, 1)
		if got := g.Evaluate(objectiveFunc(func(r Rows) { trace.Forward(r); p.Add(r, 1) }), 1); got != want {
			t.Errorf("activation %d: %v, want %v", a, got, want)
		}
	}
}

// TestOptimisersFollowTheirPapers minimises ‖J‖² = ‖W‖² of a linear layer, whose gradient is 2W.
func TestOptimisersFollowTheirPapers(t *testing.T) {
	for _, adam := range []bool{false, true} {
		net, g := randomNetwork(rand.New(rand.NewPCG(7, 8)), asm.Linear, 2*blockRows+5, 67), NewGraph(3, 1, 0)
		trace := g.Trace(net, g.Matrix(net.Inputs()))
		p, w := g.Contraction(trace, 1), denseOf(net[0].Weights.matrix(true).Unpack())
		m, v := w.minus(w), w.minus(w)
		for step := 1.0; step <= 5; step++ {
			loss := g.Evaluate(objectiveFunc(func(r Rows) { trace.Forward(r); p.Add(r, 1); trace.Backward(r) }), 3)
			if want := w.squaredNorm(); math.Abs(loss/want-1) > 1e-5 {
				t.Fatalf("adam %v, step %v: loss %v, want %v", adam, step, loss, want)
			}
			g.Update(Optimiser{Adam: adam, Rate: 0.001, Momentum: 0.8, WeightDecay: 0.5})
			w = fill(len(w), len(w[0]), func(i, j int) float64 {
				gradient := 2.5 * w[i][j]
				if !adam {
					m[i][j] = 0.8*m[i][j] + gradient
					return w[i][j] - 0.001*m[i][j]
				}
				m[i][j], v[i][j] = 0.8*m[i][j]+0.2*gradient, 0.999*v[i][j]+0.001*gradient*gradient
				return w[i][j] - 0.001*m[i][j]/(1-math.Pow(0.8, step))/(math.Sqrt(v[i][j]/(1-math.Pow(0.999, step)))+1e-8)
			})
		}
		for name, got := range map[string]mat.Matrix{"weights": net[0].Matrix(), "transpose": net[0].Weights.matrix(true).Unpack()} {
			if e := denseOf(got).minus(w).squaredNorm(); e > 1e-10 {
				t.Errorf("adam %v: the %s are off by %v", adam, name, math.Sqrt(e))
			}
		}
	}
}
