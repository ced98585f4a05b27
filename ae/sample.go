package ae

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// Sampling walks along the tangents (Rifai et al. 2012):
//
//	x ← g(f(x) + σ·JJᵀε),  ε ~ N(0, I) in the space of codes.
//
// JJᵀ keeps the part of the noise that a move along the manifold could cause,
// and the decoder returns the result to the manifold. A stack is one deep f and g.

// A SampleConfig holds the settings of sampling. Zero fields are automatic.
type SampleConfig struct {
	// Step is the length of a move in the code, as a share of a typical code's distance from their mean.
	Step float64
	// BurnIn is the number of moves before a walk's first sample, and Thin the number to each next one.
	BurnIn, Thin int
	Seed         uint64
}

// codeStatistics describe each unit of the training rows' codes. They let a saved model start walks without data.
type codeStatistics struct{ mean, deviation []float32 }

func measureCodes(net network, x mat.Matrix) codeStatistics {
	codes := apply(net.encoder(), x)
	s := codeStatistics{make([]float32, codes.Cols), make([]float32, codes.Cols)}
	for j := range codes.Cols {
		var mean, variance float64
		for i := range codes.Rows {
			mean += float64(codes.At(i, j)) / float64(codes.Rows)
		}
		for i := range codes.Rows {
			d := float64(codes.At(i, j)) - mean
			variance += d * d / float64(codes.Rows)
		}
		s.mean[j], s.deviation[j] = float32(mean), float32(math.Sqrt(variance))
	}
	return s
}

const (
	// walksPerTask walks advance together, which makes each move a few matrix products.
	walksPerTask = 48
	// Without starts, a walk gives up to samplesPerWalk rows, if that leaves leastWalks.
	samplesPerWalk, leastWalks = 10, 192
)

// Sample fills dst with new rows. Each row of starts begins one walk, and the
// walks take turns to give the rows of dst. If starts has no rows, walks begin at
// random codes. The result does not depend on the number of workers.
func (m *Model) Sample(ctx context.Context, dst, starts mat.Matrix, c SampleConfig) error {
	if err := check.Shape("the destination", dst, dst.Rows, m.InputWidth()); err != nil {
		return err
	}
	if !(c.Step >= 0 && c.Step < math.MaxFloat32) || c.BurnIn < 0 || c.Thin < 0 {
		return configError("Step, BurnIn and Thin must be finite and not negative")
	}
	c.Step, c.BurnIn, c.Thin = cmp.Or(c.Step, 0.5), cmp.Or(c.BurnIn, 50), cmp.Or(c.Thin, 10)
	walks := max(leastWalks, dst.Rows/samplesPerWalk)
	if starts.Rows != 0 {
		if err := check.Shape("the starts", starts, starts.Rows, m.InputWidth()); err != nil {
			return err
		}
		if err := check.Finite(starts); err != nil {
			return err
		}
		walks = starts.Rows
	}
	walks = min(walks, dst.Rows)
	return par.Each(ctx, m.config.Workers, (walks+walksPerTask-1)/walksPerTask, func(task, _ int) error {
		first := task * walksPerTask
		w := m.newWalker(min(walksPerTask, walks-first), c.Step, rand.New(rand.NewPCG(c.Seed, uint64(task))))
		if starts.Rows > 0 {
			mat.Copy(w.x, starts.Slice(first, first+w.x.Rows))
		} else {
			w.startAtRandom()
		}
		for row, moves := first, c.BurnIn; row < dst.Rows; row, moves = row+walks, c.Thin {
			for range moves {
				if err := ctx.Err(); err != nil {
					return err
				}
				w.move()
			}
			if _, _, found := check.NonFinite(w.x); found {
				return configError("the walk overflows with a Step of %g", c.Step)
			}
			n := min(w.x.Rows, dst.Rows-row)
			mat.Copy(dst.Slice(row, row+n), w.x.Slice(0, n))
		}
		return nil
	})
}

// A walker advances several walks, whose positions are the rows of x.
type walker struct {
	model      *Model
	rng        *rand.Rand
	length     float64 // of a move
	x, noise   mat.Matrix
	trace      *nn.Trace
	pull, push *nn.Sweep
	keys       []uint32
	scales     []float32
	buffers    nn.Buffers
}

func (m *Model) newWalker(walks int, step float64, rng *rand.Rand) *walker {
	w := &walker{
		model: m, rng: rng, x: mat.New(walks, m.InputWidth()), noise: mat.New(walks, m.CodeWidth()),
		keys: make([]uint32, walks), scales: make([]float32, walks),
	}
	for _, d := range m.codes.deviation {
		w.length = math.Hypot(w.length, step*float64(d))
	}
	w.trace = nn.NewTrace(m.net.encoder(), w.x)
	w.pull = w.trace.Sweep(nn.Pull, w.noise)
	w.push = w.trace.Sweep(nn.Push, w.pull.Output())
	return w
}

func (w *walker) drawNoise() {
	for i := range w.keys {
		w.keys[i] = w.rng.Uint32()
	}
	w.noise.Zero()
	asm.AddGaussian(w.noise.Block(), w.noise.Block(), w.keys, 1)
}

func (w *walker) startAtRandom() {
	w.drawNoise()
	asm.ScaleShift(w.noise.Block(), w.noise.Block(), w.model.codes.deviation, w.model.codes.mean)
	w.model.net.decoder().Apply(w.x, w.noise, &w.buffers)
}

func (w *walker) move() {
	all := nn.Rows{Hi: w.x.Rows}
	w.drawNoise()
	w.trace.Forward(all)
	w.pull.Run(all)
	w.push.Run(all)
	code, direction := w.trace.Output(), w.push.Output().Block()
	clear(w.scales)
	asm.AddRowDots(w.scales, direction, direction)
	for i, square := range w.scales {
		if square > 0 {
			w.scales[i] = float32(w.length / math.Sqrt(float64(square)))
		}
	}
	asm.ScaleRows(direction, direction, w.scales)
	asm.Combine(code.Block(), 1, code.Block(), 1, direction)
	w.model.net.decoder().Apply(w.x, code, &w.buffers)
}
