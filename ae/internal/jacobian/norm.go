package jacobian

import (
	"context"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// SquaredNorms sets dst[i] to ‖J‖² at row i of x: to Σⱼ s′ⱼ²‖Wⱼ‖² for one layer, and
// otherwise to the sum of ‖Je‖² or ‖Jᵀe‖² over a basis of J's narrower side.
func SquaredNorms(ctx context.Context, net nn.Network, dst []float32, x mat.Matrix, workers int) error {
	clear(dst)
	if len(net) == 1 {
		return layerNorms(ctx, &net[0], dst, x, workers)
	}
	direction, side := narrowerSide(net)
	type buffers struct {
		x, basis mat.Matrix
		squares  []float32
		trace    *nn.Trace
		sweep    *nn.Sweep
	}
	all, one := make([]buffers, min(x.Rows, par.Workers(workers))), nn.Rows{Hi: 1}
	return par.Each(ctx, workers, x.Rows, func(row, worker int) error {
		b := &all[worker]
		if b.trace == nil {
			b.x, b.basis = mat.New(1, x.Cols), mat.New(min(side, sharedVectors), side)
			b.squares, b.trace = make([]float32, b.basis.Rows), nn.NewTrace(net, b.x)
			b.sweep = b.trace.Sweep(direction, b.basis)
		}
		copy(b.x.Data, x.Row(row))
		b.trace.Forward(one)
		clear(b.squares)
		out := b.sweep.Output().Block()
		for lo := 0; lo < side && ctx.Err() == nil; lo += b.basis.Rows {
			b.basis.Zero()
			for i := range min(b.basis.Rows, side-lo) {
				b.basis.Set(i, lo+i, 1)
			}
			b.sweep.Run(one)
			asm.AddRowDots(b.squares, out, out)
		}
		for _, square := range b.squares {
			dst[row] += square
		}
		return ctx.Err()
	})
}

func layerNorms(ctx context.Context, l *nn.Layer, dst []float32, x mat.Matrix, workers int) error {
	w, unitNorms := l.Matrix().Block(), make([]float32, l.Units())
	asm.AddRowDots(unitNorms, w, w)
	tasks, slopes := (x.Rows+sharedVectors-1)/sharedVectors, make([]mat.Matrix, min(x.Rows, par.Workers(workers)))
	return par.Each(ctx, workers, tasks, func(task, worker int) error {
		lo, hi := par.Split(x.Rows, tasks, task)
		s := &slopes[worker]
		s.Resize(hi-lo, l.Units())
		l.Apply(*s, x.Slice(lo, hi))
		l.Activation.Slope(s.Block(), s.Block())
		asm.AddJacobianNorms(dst[lo:hi], s.Block(), unitNorms)
		return nil
	})
}

// narrowerSide returns the sweep that forms J or Jᵀ from the fewest vectors, and their number.
func narrowerSide(net nn.Network) (nn.Direction, int) {
	if net.Inputs() < net.Outputs() {
		return nn.Push, net.Inputs()
	}
	return nn.Pull, net.Outputs()
}
