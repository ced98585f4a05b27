package ae_test

import (
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// descend trains a reference on whole batches, as the documentation states the optimisers and schedules.
func descend(r *reference, x mat.Matrix, c ae.Config) {
	parameters, momentum := r.parameters(), max(c.Momentum, 0)
	means, squares := make([]float64, len(parameters)), make([]float64, len(parameters))
	for step := range c.Epochs {
		n, done := float64(step+1), float64(step)/float64(c.Epochs)
		rate := c.Rate * min(1, n/warmUpSteps) * map[ae.Schedule]float64{
			ae.Constant: 1, ae.CoolDown: min(1, (1-done)/0.3), ae.Cosine: (1 + math.Cos(math.Pi*done)) / 2,
		}[c.Schedule]
		for i, g := range r.gradient(x) {
			if c.Optimizer == ae.SGD {
				means[i] = momentum*means[i] + g
				*parameters[i] -= rate * means[i]
				continue
			}
			means[i], squares[i] = momentum*means[i]+(1-momentum)*g, 0.999*squares[i]+0.001*g*g
			*parameters[i] -= rate * means[i] / (1 - math.Pow(momentum, n)) / (math.Sqrt(squares[i]/(1-math.Pow(0.999, n))) + 1e-8)
		}
	}
}

func TestFitFollowsItsOptimizerAndSchedule(t *testing.T) {
	x := table(5, 3)
	for name, c := range map[string]ae.Config{
		"adam, cool-down":    {Momentum: 0.9},
		"adam, cosine":       {Momentum: 0.5, Schedule: ae.Cosine, WeightDecay: 0.2},
		"momentum, constant": {Optimizer: ae.SGD, Momentum: 0.8, Schedule: ae.Constant},
		"sgd, cool-down":     {Optimizer: ae.SGD, Momentum: ae.Off},
	} {
		// A trainer with the same seed shows the initial weights.
		c.Hidden, c.Rate, c.Batch, c.Epochs = []int{2}, 0.02, x.Rows, 30
		endless := c
		endless.Schedule, endless.Epochs = ae.Constant, 0
		want := referenceOf(t, snapshot(t, newTrainer(t, x, endless)))
		start := want.values()
		descend(want, x, c)
		got := referenceOf(t, fit(t, x, c))
		if share := math.Sqrt(squaredDistance(got.values(), want.values()) / squaredDistance(start, want.values())); !(share < 1e-3) {
			t.Errorf("%s: the weights are off by %.2g of their journey", name, share)
		}
	}
}

// A watchedSource remembers the rows that it last handed out.
type watchedSource struct {
	x    mat.Matrix
	last []int
}

func (s *watchedSource) Dims() (rows, cols int) { return s.x.Rows, s.x.Cols }

func (s *watchedSource) Gather(dst mat.Matrix, rows []int) {
	s.last = slices.Clone(rows)
	for i, row := range rows {
		copy(dst.Row(i), s.x.Row(row))
	}
}

// watchFit returns a model, how often it learnt from each row, and its reports of progress.
func watchFit(t *testing.T, x mat.Matrix, c ae.Config) (m *ae.Model, visits []int, reports []ae.Progress) {
	src, visits := &watchedSource{x: x}, make([]int, x.Rows)
	c.Progress = func(p ae.Progress) {
		reports = append(reports, p)
		for _, row := range src.last {
			visits[row]++
		}
	}
	m, err := ae.FitSource(t.Context(), src, c)
	must(t, err)
	return m, visits, reports
}

func TestEpochsPassOverEveryRowExactly(t *testing.T) {
	const rows, epochs, stepsPerEpoch = 133, 3, 5
	m, visits, reports := watchFit(t, table(rows, 4), ae.Config{Batch: 32, Epochs: epochs})
	if slices.Min(visits) != epochs || slices.Max(visits) != epochs || len(m.History()) != epochs || len(reports) != epochs*stepsPerEpoch {
		t.Fatalf("%d to %d visits a row, %d epochs, %d reports", slices.Min(visits), slices.Max(visits), len(m.History()), len(reports))
	}
	for i, epoch := range m.History() {
		p := reports[(i+1)*stepsPerEpoch-1]
		if i == 0 && !math.IsNaN(p.HeldOut) || i > 0 && p.HeldOut != m.History()[i-1].HeldOut {
			t.Errorf("epoch %d reports a held-out loss of %v", i+1, p.HeldOut)
		}
		p.HeldOut = 0
		want := ae.Progress{Stage: 1, Stages: 1, Epoch: i + 1, Epochs: epochs, Rows: int64(i+1) * rows, TotalRows: epochs * rows, Loss: epoch.Loss}
		if p != want {
			t.Errorf("the report is %+v, want %+v", p, want)
		}
	}
}

// On noise, a bottleneck can only learn its own rows by heart, so the held-out loss soon rises.
func TestEarlyStoppingKeepsTheBestOnHeldOutRows(t *testing.T) {
	skipIfShort(t)
	x := table(120, 20)
	m, visits, reports := watchFit(t, x, ae.Config{Hidden: []int{64, 3}})
	var heldOut []float32
	for row, n := range visits {
		if n == 0 {
			heldOut = append(heldOut, x.Row(row)...)
		}
	}
	if len(heldOut) != len(x.Data)/10 {
		t.Fatalf("%d of %d rows were held out, want a tenth", len(heldOut)/x.Cols, x.Rows)
	}
	history, first, last := m.History(), reports[0], reports[len(reports)-1]
	if len(history) > first.Epochs/10 || last.Epoch != last.Epochs || last.Rows != last.TotalRows {
		t.Errorf("stopped after %d of at most %d epochs, reporting %+v", len(history), first.Epochs, last)
	}
	least := math.Inf(1)
	for _, epoch := range history {
		least = min(least, epoch.HeldOut)
	}
	if final := history[len(history)-1].HeldOut; final < 1.05*least {
		t.Fatalf("the test needs a model that overfits, but the loss rose only from %v to %v", least, final)
	}
	wantNear(t, "the model's held-out loss", referenceOf(t, m).loss(mat.Of(x.Rows/10, x.Cols, heldOut)), least, 0.02)
}
