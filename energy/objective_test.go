package energy

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/mat"
)

// eachObjective gives complete settings for every combination of terms, on rows of three columns.
func eachObjective(t *testing.T, do func(t *testing.T, c Config, net nn.Network)) {
	for _, method := range []Method{Denoising, ScoreMatching} {
		for _, hidden := range [][]int{{4}, {4, 3}} {
			for _, bias := range [][2]float64{{Off, Off}, {0.7, Off}, {Off, 3}, {0.7, 3}} {
				t.Run(fmt.Sprint(method, hidden, bias), func(t *testing.T) {
					c := Config{Method: method, Hidden: hidden, Sigma: 0.8, Dim: 2, Rank: bias[0], Projection: bias[1], Workers: 1}
					net := newNetwork(&c, 3, seeded())
					for i, l := range net {
						// Larger weights make every term count, and plain gains make a step of descent the gradient.
						net[i].Weights, net[i].Bias = nn.NewWeights(mat.PackT(affine(l.Matrix(), 2, 0))), affine(mat.RowVector(l.Bias), 0.3, 0).Data
					}
					do(t, c, net)
				})
			}
		}
	}
}

// rowLoss restates one row's loss, with the noise that the objective last drew.
func rowLoss(c Config, o *objective, ref reference, row int) float64 {
	const step = 1e-3
	u, square := widen(o.potential.Input().Row(row)), func(v float64) float64 { return v * v }
	field := func(u []float64) []float64 { return gradientOf(ref.potential, u, step) }
	timesA := func(v []float64) []float64 {
		h := float64(o.probes[0].step)
		return combine(1/h, field(combine(1, u, h, v)), -1/h, field(u))
	}
	var probes [][]float64
	for _, p := range o.probes {
		probes = append(probes, widen(p.vectors.Row(row)))
	}
	probedTrace := func(n int) float64 { return dot(probes[n], timesA(probes[n])) }

	loss := square(distance(field(u), widen(o.u.Row(row))) / c.Sigma)
	if c.Method == ScoreMatching && len(c.Hidden) == 1 {
		loss += 2 * (trace(hessianOf(ref.potential, u, step)) - float64(len(u)))
	} else if c.Method == ScoreMatching {
		loss += 2 * (probedTrace(0) - float64(len(u)))
	}
	if c.Rank > 0 {
		loss += c.Rank * (probedTrace(0) - float64(c.Dim)) * (probedTrace(1) - float64(c.Dim))
	}
	if c.Projection > 0 {
		a := timesA(probes[0])
		loss += c.Projection * square(distance(timesA(a), a))
	}
	return loss
}

// unevenly runs an objective in two unequal shares, which shows up any term that strays from its own rows.
type unevenly struct{ *objective }

func (o unevenly) Run(r nn.Rows) {
	o.objective.Run(nn.Rows{Lo: 1, Hi: r.Hi})
	o.objective.Run(nn.Rows{Lo: 0, Hi: 1})
}

func TestTrainingGradientsMatchFiniteDifferences(t *testing.T) {
	eachObjective(t, func(t *testing.T, c Config, net nn.Network) {
		if testing.Short() && (c.Rank == Off || c.Projection == Off) {
			t.Skip("the case with every term stands for the rest")
		}
		const rows = 2
		c.Batch = rows + 1
		o, ref := newObjective(&c, net, 1, 5), referenceOf(net)
		mat.Copy(o.u, gaussian(seeded(), c.Batch, 3))
		o.graph.Evaluate(o, c.Batch) // leaves values that the next pass must clear
		o.graph.Draw++
		got := o.graph.Evaluate(unevenly{o}, rows)
		loss := func() float64 { return (rowLoss(c, o, ref, 0) + rowLoss(c, o, ref, 1)) / rows }
		wantNear(t, "the loss", got, loss(), 5e-4*(1+math.Abs(got)))

		o.graph.Update(nn.Optimiser{Rate: 1})
		var descents, slopes []float64
		moved := referenceOf(net).parameters()
		for i, p := range ref.parameters() {
			before := *p
			slopes = append(slopes, gradientOf(func(v []float64) float64 { *p = v[0]; return loss() }, []float64{before}, 1e-3)...)
			*p, descents = before, append(descents, before-*moved[i])
		}
		size := max(slices.Max(slopes), -slices.Min(slopes))
		for i := range slopes {
			wantNear(t, fmt.Sprint("gradient ", i), descents[i], slopes[i], 1e-3*size)
		}
	})
}

// The probes' estimates must average to the formulas, as the explicit Hessian gives them.
func TestProbedTermsAreUnbiased(t *testing.T) {
	skipIfShort(t)
	eachObjective(t, func(t *testing.T, c Config, net nn.Network) {
		if c.Method != ScoreMatching {
			return
		}
		c.Batch = 20000
		o, ref, u := newObjective(&c, net, 1, 5), referenceOf(net), []float64{0.25, -0.5, 0.125}
		mat.Copy(o.u, matrixOf(c.Batch, 3, func(_, j int) float64 { return u[j] }))
		got := o.graph.Evaluate(o, c.Batch)

		energy := func(u []float64) float64 { return (dot(u, u)/2 - ref.potential(u)) / (c.Sigma * c.Sigma) }
		gradient, a := gradientOf(energy, u, 1e-3), hessianOf(ref.potential, u, 1e-3)
		want := c.Sigma * c.Sigma * (dot(gradient, gradient) - 2*trace(hessianOf(energy, u, 1e-3)))
		want += max(0, c.Rank) * math.Pow(trace(a)-float64(c.Dim), 2)
		for _, column := range a {
			want += max(0, c.Projection) * math.Pow(distance(times(a, column), column), 2)
		}
		_, variance := moments(mat.Of(c.Batch, 1, o.graph.Losses), nil)
		wantNear(t, "the mean loss", got, want, 4*math.Sqrt(max(0, variance[0])/float64(c.Batch))+1e-3*math.Abs(want))
	})
}
