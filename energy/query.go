package energy

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// Energy returns E(x), which is −log p(x) plus a constant that is unknown and differs
// from model to model. Lower is more likely.
func (m *Model) Energy(x []float32) (float64, error) {
	if err := check.Width("the input", len(x), m.Width()); err != nil {
		return 0, err
	}
	var energy [1]float64
	err := m.energies(energy[:], mat.RowVector(x), 0)
	return energy[0], err
}

// Gradient sets dst to ∇E(x), which is minus the score.
func (m *Model) Gradient(dst, x []float32) error {
	return m.mapRow(m.gradients(), dst, x)
}

// Denoise sets dst to x − ∇E(x)/C. After denoising score matching that is the
// expected clean row, given x and noise of deviation Sigma. Noisier rows gain from a second call.
func (m *Model) Denoise(dst, x []float32) error {
	return m.mapRow(m.denoised(), dst, x)
}

// EnergyBatch is Energy for each row of x.
func (m *Model) EnergyBatch(ctx context.Context, dst []float64, x mat.Matrix) error {
	if err := cmp.Or(check.Shape("the input", x, x.Rows, m.Width()), check.Room(len(dst), x.Rows)); err != nil {
		return err
	}
	return m.eachPart(ctx, x.Rows, func(lo, hi int) error { return m.energies(dst[lo:hi], x.Slice(lo, hi), lo) })
}

// GradientBatch is Gradient for each row of x.
func (m *Model) GradientBatch(ctx context.Context, dst, x mat.Matrix) error {
	return m.mapBatch(ctx, m.gradients(), dst, x)
}

// DenoiseBatch is Denoise for each row of x.
func (m *Model) DenoiseBatch(ctx context.Context, dst, x mat.Matrix) error {
	return m.mapBatch(ctx, m.denoised(), dst, x)
}

// An evaluator is the memory for up to partRows rows.
type evaluator struct{ *nn.Potential }

const (
	// partRows rows share each reading of the weights.
	partRows = 48
	// costPerWorker is the number of multiply-adds that repay waking a thread.
	costPerWorker = 1 << 22
)

// load returns an evaluator whose input is x in the network's units. The caller puts it back.
func (m *Model) load(x mat.Matrix) *evaluator {
	e := m.evaluators.Get()
	if e.Potential == nil {
		e.Potential = nn.NewPotential(m.net, mat.New(partRows, x.Cols))
	}
	m.enter(nn.Rows{Hi: x.Rows}.Of(e.Input()), x)
	return e
}

func (m *Model) energies(dst []float64, x mat.Matrix, firstRow int) error {
	if err := check.FiniteFrom(x, firstRow); err != nil {
		return err
	}
	e := m.load(x)
	defer m.evaluators.Put(e)
	e.ForwardValues(nn.Rows{Hi: x.Rows})
	for i := range dst {
		if dst[i] = m.energyOf(e.Potential, i); !(math.Abs(dst[i]) <= math.MaxFloat64) {
			return overflow(firstRow + i)
		}
	}
	return nil
}

// energyOf returns E at one row of a potential, after its forward pass.
func (m *Model) energyOf(p *nn.Potential, row int) float64 {
	u := p.Input().Row(row)
	return m.height() * (asm.SquaredDistance(u, 1, u, 0, nil)/2 - float64(p.Values().At(row, 0)))
}

// A mapping says how to combine u and r = ∇φ, and whether the result is a point to bring back to the data's units.
type mapping struct {
	ofU, ofR float64
	point    bool
}

func (m *Model) gradients() mapping {
	factor := m.spread * m.bowl()
	return mapping{factor, -factor, false}
}

func (m *Model) denoised() mapping {
	share := m.bowl() / m.curvature
	return mapping{1 - share, share, true}
}

func (m *Model) mapRow(how mapping, dst, x []float32) error {
	if err := cmp.Or(check.Width("the input", len(x), m.Width()), check.Width("the destination", len(dst), m.Width())); err != nil {
		return err
	}
	return m.mapPart(how, mat.RowVector(dst), mat.RowVector(x), 0)
}

func (m *Model) mapBatch(ctx context.Context, how mapping, dst, x mat.Matrix) error {
	if err := cmp.Or(check.Shape("the input", x, x.Rows, m.Width()), check.Shape("the destination", dst, x.Rows, m.Width())); err != nil {
		return err
	}
	return m.eachPart(ctx, x.Rows, func(lo, hi int) error { return m.mapPart(how, dst.Slice(lo, hi), x.Slice(lo, hi), lo) })
}

func (m *Model) mapPart(how mapping, dst, x mat.Matrix, firstRow int) error {
	if err := check.FiniteFrom(x, firstRow); err != nil {
		return err
	}
	e, rows := m.load(x), nn.Rows{Hi: x.Rows}
	e.Forward(rows)
	asm.Combine(dst.Block(), float32(how.ofU), rows.Block(e.Input()), float32(how.ofR), rows.Block(e.Field()))
	m.evaluators.Put(e)
	if how.point {
		m.leave(dst, dst)
	}
	if row, _, found := check.NonFinite(dst); found {
		return overflow(firstRow + row)
	}
	return nil
}

// eachPart shares some rows among the model's threads, at most partRows at a time.
func (m *Model) eachPart(ctx context.Context, rows int, do func(lo, hi int) error) error {
	workers := int(min(int64(par.Workers(m.config.Workers)), 1+int64(rows)*int64(m.net.Cost())/costPerWorker))
	return par.Each(ctx, workers, ints.CeilDiv(rows, partRows), func(part, _ int) error {
		return do(part*partRows, min(rows, (part+1)*partRows))
	})
}

func overflow(row int) error {
	return fmt.Errorf("%w: the result for row %d overflows float32", ErrValue, row)
}
