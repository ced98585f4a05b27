package energy

// Langevin sampling proposes, for a step h and standard normal ε,
//
//	y = x − h∇E(x) + √(2h)·ε
//
// and Metropolis's rule accepts y with probability min(1, eᵗ), where
//
//	t = E(x) − E(y) + ½‖ε‖² − ‖x − y + h∇E(y)‖²/4h
//
// So a walk keeps to exp(−E) for any h, and no step is long enough to throw it off.
// For the first half of its moves each walk tunes its own h, and then holds it.

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// A SampleConfig holds the settings of sampling. Zero fields are automatic.
type SampleConfig struct {
	// Moves is the number of moves to each sample: 200 by default.
	Moves int
	// KeepNoise leaves the samples as exp(−E) gives them. An energy trained by denoising
	// describes the data blurred by Sigma, so its samples are otherwise denoised.
	KeepNoise bool
	Seed      uint64
}

const (
	defaultMoves = 200
	// A walk spreads fastest when it accepts about this share of its moves.
	bestAcceptance = 0.574
	// tuningRate is the change in log h for each unit by which a move's probability misses that.
	tuningRate = 0.3
)

// Sample fills dst with new rows. If starts has no rows, each comes from a walk of its
// own, which begins at the mean of a cluster of training rows. Otherwise each row of
// starts begins one long walk, and the walks take turns to give the rows of dst.
// A walk that leaves the region of the training rows goes back to where it first was in it.
// The result does not depend on the number of workers.
func (m *Model) Sample(ctx context.Context, dst, starts mat.Matrix, c SampleConfig) error {
	if err := cmp.Or(check.Shape("the destination", dst, dst.Rows, m.Width()), check.Count("Moves", c.Moves)); err != nil {
		return err
	}
	c.Moves = cmp.Or(c.Moves, defaultMoves)
	walks := dst.Rows
	if starts.Rows != 0 {
		if err := check.Shape("the starts", starts, starts.Rows, m.Width()); err != nil {
			return err
		}
		// A walk cannot begin where the energy overflows.
		if err := m.EnergyBatch(ctx, make([]float64, starts.Rows), starts); err != nil {
			return err
		}
		walks = min(walks, starts.Rows)
	}
	fence := m.newFence()
	return par.Each(ctx, m.config.Workers, ints.CeilDiv(walks, partRows), func(task, _ int) error {
		first := task * partRows
		w := m.newWalker(fence, min(partRows, walks-first), rand.New(rand.NewPCG(c.Seed, uint64(task))))
		if starts.Rows > 0 {
			w.start(starts.Slice(first, first+len(w.now)))
		} else {
			w.start(w.pickLandmarks())
		}
		for row, tuned := first, c.Moves/2; row < dst.Rows; row, tuned = row+walks, 0 {
			for move := range c.Moves {
				if err := ctx.Err(); err != nil {
					return err
				}
				w.move(move < tuned)
			}
			if err := w.report(dst.Slice(row, min(row+len(w.now), dst.Rows)), row, c.KeepNoise); err != nil {
				return err
			}
		}
		return nil
	})
}

// A walker advances several walks together, in the network's units.
type walker struct {
	model *Model
	fence *fence
	rng   *rand.Rand
	// Each walk is now in one state, and keeps the first that it had inside the fence.
	now, home        []state
	steps            []float64 // each walk's h
	proposal         *nn.Potential
	proposedGradient mat.Matrix
	noise, back      mat.Matrix
	keys             []uint32
}

// A state is a position u with the gradient and energy there, and a ball of the fence that holds it.
type state struct {
	u, gradient []float32
	energy      float64
	ball        int
}

func (s *state) set(to state) {
	*s = state{append(s.u[:0], to.u...), append(s.gradient[:0], to.gradient...), to.energy, to.ball}
}

func (m *Model) newWalker(f *fence, walks int, rng *rand.Rand) *walker {
	buffer := func() mat.Matrix { return mat.New(walks, m.Width()) }
	// The best step for a Gaussian shrinks as the cube root of the width.
	step := 1 / (m.curvature * m.spread * m.spread * math.Cbrt(float64(m.Width())))
	return &walker{
		model: m, fence: f, rng: rng, now: make([]state, walks), home: slices.Repeat([]state{{ball: outside}}, walks), steps: slices.Repeat([]float64{step}, walks),
		proposal: nn.NewPotential(m.net, buffer()), proposedGradient: buffer(), noise: buffer(), back: mat.New(1, m.Width()), keys: make([]uint32, walks),
	}
}

func (w *walker) pickLandmarks() mat.Matrix {
	landmarks, x := &w.model.landmarks, mat.New(len(w.now), w.model.Width())
	for i := range x.Rows {
		copy(x.Row(i), landmarks.Means.Row(landmarks.Pick(w.rng)))
	}
	return x
}

func (w *walker) start(x mat.Matrix) {
	w.model.enter(w.proposal.Input(), x)
	w.evaluate()
	for i := range w.now {
		w.accept(i, w.model.energyOf(w.proposal, i))
	}
}

// evaluate runs the network on the proposals.
func (w *walker) evaluate() {
	w.proposal.Forward(nn.Rows{Hi: len(w.now)})
	height := float32(w.model.height())
	asm.Combine(w.proposedGradient.Block(), height, w.proposal.Input().Block(), -height, w.proposal.Field().Block())
}

// accept moves walk i to its proposal, or back home if that takes it out of the fence.
func (w *walker) accept(i int, energy float64) {
	now, home := &w.now[i], &w.home[i]
	u := w.proposal.Input().Row(i)
	now.set(state{u, w.proposedGradient.Row(i), energy, w.fence.find(u, now.ball)})
	switch {
	case home.ball == outside:
		home.set(*now)
	case now.ball == outside:
		now.set(*home)
	}
}

func (w *walker) move(tune bool) {
	for i := range w.keys {
		w.keys[i] = w.rng.Uint32()
	}
	w.noise.Zero()
	asm.AddGaussian(w.noise.Block(), w.noise.Block(), w.keys, 1)
	for i, h := range w.steps {
		y := asm.Row(w.proposal.Input().Row(i))
		asm.Combine(y, 1, asm.Row(w.now[i].u), float32(-h), asm.Row(w.now[i].gradient))
		asm.Combine(y, 1, y, float32(math.Sqrt(2*h)), asm.Row(w.noise.Row(i)))
	}
	w.evaluate()
	for i, h := range w.steps {
		energy, noise := w.model.energyOf(w.proposal, i), w.noise.Row(i)
		asm.Combine(w.back.Block(), 1, asm.Row(w.proposal.Input().Row(i)), float32(-h), asm.Row(w.proposedGradient.Row(i)))
		t := w.now[i].energy - energy + asm.SquaredDistance(noise, 1, noise, 0, nil)/2 - asm.SquaredDistance(w.now[i].u, 1, w.back.Data, 1, nil)/(4*h)
		probability := 0.0
		if math.Abs(t) <= math.MaxFloat64 {
			probability = math.Exp(min(t, 0))
		}
		if w.rng.Float64() < probability {
			w.accept(i, energy)
		}
		if tune {
			w.steps[i] *= math.Exp(tuningRate * (probability - bestAcceptance))
		}
	}
}

// report sets dst to the first walks' positions.
func (w *walker) report(dst mat.Matrix, firstRow int, keepNoise bool) error {
	m := w.model
	for i := range dst.Rows {
		m.leave(dst.Slice(i, i+1), mat.RowVector(w.now[i].u))
	}
	if row, _, found := check.NonFinite(dst); found {
		return overflow(firstRow + row)
	}
	if keepNoise || m.config.Method == ScoreMatching {
		return nil
	}
	return m.mapPart(m.denoised(), dst, dst, firstRow)
}
