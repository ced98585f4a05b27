package nn

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// Buffers holds the values between layers. The zero value is ready, and grows as needed.
type Buffers struct {
	between [2]mat.Matrix
	threads int // that share each layer's units, if more than 1
	team    par.Team
	job     layerJob
}

// Apply sets dst to the network's output for the rows x.
func (n Network) Apply(dst, x mat.Matrix, b *Buffers) {
	for i := range n {
		h := dst
		if i < len(n)-1 {
			b.between[i%2].Resize(x.Rows, n[i].Units())
			h = b.between[i%2]
		}
		if b.threads > 1 {
			b.share(&n[i], h, x)
		} else {
			n[i].Apply(h, x)
		}
		x = h
	}
	b.team.Release()
}

func (b *Buffers) share(l *Layer, h, x mat.Matrix) {
	panels := 1 // so that a thread that wakes late still finds work
	if w := l.forward(); w.WorthSkipping(x) {
		panels = ints.CeilDiv(w.Panels(), b.threads) // since each task lists x's zeros
	}
	b.job = layerJob{l, h, x, panels * asm.PanelWidth()}
	b.team.Run(b.threads, ints.CeilDiv(h.Cols, b.job.units), &b.job)
	b.job = layerJob{}
}

// A layerJob sets h from x. Each task takes some whole panels of units.
type layerJob struct {
	layer *Layer
	h, x  mat.Matrix
	units int
}

func (j *layerJob) Do(task, _ int) {
	first := task * j.units
	units, l := min(j.units, j.h.Cols-first), j.layer
	l.forward().Columns(first, units).Affine(j.h.View(0, first, j.h.Rows, units), j.x, l.Bias[first:], l.Activation)
}
