package ae

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// Sampling walks along the tangents (Rifai et al. 2012):
//
//	x ← g(f(x) + σ·JJᵀε),  ε ~ N(0, I) in the space of codes.
//
// Jᵀε is a random direction along the manifold, J carries it to the code, and
// the decoder returns the result to the manifold. A stack is one deep f and g.
// Each move's σ gives σJᵀε a set mean length, whatever the scale of the code.
//
// Every reconstruction pulls towards the densest places, so a long walk ends
// among them. Walks are therefore short, and start from landmarks.

// A SampleConfig holds the settings of sampling. Zero fields are automatic.
type SampleConfig struct {
	// Moves is the number of moves to each sample: 4 by default.
	Moves int
	// Step is the mean length of a move, in radii of a cluster of training rows. The
	// default, 1/√Moves, spreads the walks from a cluster as widely as its rows.
	Step float64
	Seed uint64
}

// walksPerTask walks advance together, which makes each move a few matrix products.
const walksPerTask = 96

// Sample fills dst with new rows. If starts has no rows, each comes from a short
// walk of its own, which begins at the mean of a cluster of training rows.
// Otherwise each row of starts begins one long walk, and the walks take turns to
// give the rows of dst. The result does not depend on the number of workers.
func (m *Model) Sample(ctx context.Context, dst, starts mat.Matrix, c SampleConfig) error {
	if m.config.Kind == Imported {
		return errNoLandmarks()
	}
	if err := check.Shape("the destination", dst, dst.Rows, m.Width()); err != nil {
		return err
	}
	if err := cmp.Or(check.Amount("Step", c.Step), check.Count("Moves", c.Moves)); err != nil {
		return err
	}
	c.Moves = cmp.Or(c.Moves, 4)
	c.Step = cmp.Or(c.Step, 1/math.Sqrt(float64(c.Moves)))
	walks := dst.Rows
	if starts.Rows != 0 {
		if err := check.Shape("the starts", starts, starts.Rows, m.Width()); err != nil {
			return err
		}
		if err := check.Finite(starts); err != nil {
			return err
		}
		walks = min(walks, starts.Rows)
	}
	tasks := ints.CeilDiv(walks, walksPerTask)
	walkers := make([]*walker, min(tasks, par.Workers(m.config.Workers)))
	return par.Each(ctx, len(walkers), tasks, func(task, worker int) error {
		first, w := task*walksPerTask, walkers[worker]
		if count := min(walksPerTask, walks-first); w == nil || w.x.Rows != count {
			w = m.newWalker(count, c)
		}
		walkers[worker], w.rng = w, rand.New(rand.NewPCG(c.Seed, uint64(task)))
		if starts.Rows > 0 {
			w.startAt(starts.Slice(first, first+w.x.Rows))
		} else {
			w.startAtLandmarks()
		}
		for row := first; row < dst.Rows; row += walks {
			if err := w.next(ctx, dst.Slice(row, min(row+w.x.Rows, dst.Rows))); err != nil {
				return err
			}
		}
		return nil
	})
}

// A walker advances several walks, whose positions are the rows of x.
type walker struct {
	model         *Model
	config        SampleConfig
	rng           *rand.Rand
	x, noise      mat.Matrix
	trace         *nn.Trace
	pull, push    *nn.Sweep
	keys          []uint32
	radii, sigmas []float32
	buffers       nn.Buffers
}

func (m *Model) newWalker(walks int, c SampleConfig) *walker {
	w := &walker{
		model: m, config: c, x: mat.New(walks, m.Width()), noise: mat.New(walks, m.CodeWidth()),
		keys: make([]uint32, walks), radii: make([]float32, walks), sigmas: make([]float32, walks),
	}
	w.trace = nn.NewTrace(m.encoder(), w.x)
	w.pull = w.trace.Sweep(nn.Pull, w.noise)
	w.push = w.trace.Sweep(nn.Push, w.pull.Output())
	return w
}

func (w *walker) startAt(rows mat.Matrix) {
	mat.Copy(w.x, rows)
	radius := w.model.landmarks.TypicalRadius()
	for i := range w.radii {
		w.radii[i] = radius
	}
}

func (w *walker) startAtLandmarks() {
	l := &w.model.landmarks
	for i := range w.x.Rows {
		picked := l.Pick(w.rng)
		copy(w.x.Row(i), l.Means.Row(picked))
		w.radii[i] = l.Radii[picked]
	}
}

// next moves on, and sets dst to the first walks' positions. It reconstructs
// them, which clears the marks of the last move.
func (w *walker) next(ctx context.Context, dst mat.Matrix) error {
	for range w.config.Moves {
		if err := ctx.Err(); err != nil {
			return err
		}
		w.move()
	}
	nn.Network(w.model.net).Apply(dst, w.x.Slice(0, dst.Rows), &w.buffers)
	if _, _, found := check.NonFinite(dst); found {
		return fmt.Errorf("%w: a walk overflows with a Step of %g", ErrValue, w.config.Step)
	}
	return nil
}

func (w *walker) move() {
	for i := range w.keys {
		w.keys[i] = w.rng.Uint32()
	}
	w.noise.Zero()
	asm.AddGaussian(w.noise.Block(), w.noise.Block(), w.keys, 1)

	all := nn.Rows{Hi: w.x.Rows}
	w.trace.Forward(all)
	w.pull.Run(all)
	direction := w.pull.Output().Block()
	clear(w.sigmas)
	asm.AddRowDots(w.sigmas, direction, direction)
	for i, square := range w.sigmas {
		if square > 0 {
			// Moves of just one length would reach only a few points of a curve.
			length := w.config.Step * float64(w.radii[i]) * (0.5 + w.rng.Float64())
			w.sigmas[i] = float32(length / math.Sqrt(float64(square)))
		}
	}
	asm.ScaleRows(direction, direction, w.sigmas)
	w.push.Run(all)
	code := w.trace.Output()
	asm.Combine(code.Block(), 1, code.Block(), 1, w.push.Output().Block())
	w.model.decoder().Apply(w.x, code, &w.buffers)
}
