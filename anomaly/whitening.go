package anomaly

// The values of a window mostly repeat each other. Plain distance is then ruled by the
// few ways in which the series swings, and a fault in one value is lost among them. So
// windows are compared as y = L⁻¹z, where LLᵀ is their covariance plus a ridge, and
// whatever the other values predict counts for little.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	// mostWhitened bounds a window's values, since the cost grows with their square.
	mostWhitened = 512
	// ridge is the share of the mean variance that keeps noise from being blown up.
	ridge = 0.05
)

// A whitening holds two square matrices, row after row.
type whitening struct {
	size      int
	factor    []float64 // L
	precision []float64 // P = (LLᵀ)⁻¹
}

// fitWhitening returns that of some scaled windows, or nil if they are all alike.
func fitWhitening(ctx context.Context, rows mat.Matrix, workers int) (*whitening, error) {
	picks, size := pick.Spread(rows.Rows, 4096), rows.Cols
	n := float64(len(picks))
	columns, variance := make([][]float64, size), 0.0
	for j := range columns {
		c, sum := make([]float64, len(picks)), 0.0
		for k, i := range picks {
			c[k] = float64(rows.At(i, j))
			sum += c[k]
		}
		for k := range c {
			c[k] -= sum / n
		}
		columns[j], variance = c, variance+dot(c, c)/n/float64(size)
	}
	if variance == 0 {
		return nil, nil
	}
	l := make([]float64, size*size)
	err := eachRow(ctx, workers, size, func(i int) {
		for j := range i + 1 {
			l[i*size+j] = dot(columns[i], columns[j]) / n
		}
		// Few windows understate the small variances, and would make new ones look strange.
		l[i*size+i] += float64(variance * (ridge + float64(size)/n))
	})
	if err != nil {
		return nil, err
	}
	for i := range size {
		li := l[i*size:][:i+1]
		for j := range i {
			li[j] = (li[j] - dot(li[:j], l[j*size:])) / l[j*size+j]
		}
		li[i] = math.Sqrt(li[i] - dot(li[:i], li))
	}
	return newWhitening(l, size), nil
}

func newWhitening(factor []float64, size int) *whitening {
	w := &whitening{size, factor, make([]float64, size*size)}
	inverse := make([]float64, size*size) // row j is column j of L⁻¹
	for j := range size {
		column := inverse[j*size:][:size]
		column[j] = 1
		for i := j; i < size; i++ {
			column[i] = (column[i] - dot(column[j:i], factor[i*size+j:])) / factor[i*size+i]
		}
		for i := range j + 1 {
			p := dot(column[j:], inverse[i*size+j:])
			w.precision[i*size+j], w.precision[j*size+i] = p, p
		}
	}
	return w
}

// isSound reports whether a whitening from a file can be used.
func (w *whitening) isSound() bool {
	for i := range w.size {
		if !(w.factor[i*w.size+i] > 0 && w.precision[i*w.size+i] > 0) {
			return false
		}
	}
	isHuge := func(v float64) bool { return !(math.Abs(v) < 1e100) }
	return !slices.ContainsFunc(w.factor, isHuge) && !slices.ContainsFunc(w.precision, isHuge)
}

// apply sets y = L⁻¹z. They may be the same, and buffer is for its own use.
func (w *whitening) apply(y, z []float32, buffer *[]float64) {
	*buffer = scratch.Resize(*buffer, w.size)
	exact := *buffer
	for i, v := range z {
		exact[i] = (float64(v) - dot(exact[:i], w.factor[i*w.size:])) / w.factor[i*w.size+i]
		y[i] = float32(min(max(exact[i], -farthest), farthest))
	}
}

// whitenRows applies d's whitening to each row.
func (d *Detector) whitenRows(ctx context.Context, y, z mat.Matrix) error {
	return eachRow(ctx, d.config.Workers, z.Rows, func(i int) {
		w := d.workspaces.Get()
		defer d.workspaces.Put(w)
		d.whitening.apply(y.Row(i), z.Row(i), &w.exact)
	})
}

// blameWhitened fills dst from the patch that gave a window its score. With r the gap
// between them in scaled units, moving the window back along a direction a by aᵀPr/aᵀPa
// removes (aᵀPr)²/aᵀPa of rᵀPr. Each column is tried for a spike in any one row, and
// for an offset in all.
func (d *Detector) blameWhitened(dst []Blame, q *inquiry, p *patch, x window) {
	w, width := d.whitening, d.Width()
	q.gaps, q.pulls = scratch.Resize(q.gaps, w.size), scratch.Resize(q.pulls, w.size)
	centre := q.pulls // until the gaps are known
	clear(centre)
	for i, row := range p.rows {
		for cell, y := range row {
			centre[cell] += p.weights[i] * float64(y)
		}
	}
	for cell, z := range x.z {
		q.gaps[cell] = float64(z) - dot(centre[:cell+1], w.factor[cell*w.size:])
	}
	for cell := range q.pulls {
		q.pulls[cell] = dot(q.gaps, w.precision[cell*w.size:])
	}
	whole := dot(q.gaps, q.pulls)

	q.suspects = scratch.Resize(q.suspects, width)
	for j := range q.suspects {
		worst, move, removed := 0, 0.0, math.Inf(-1)
		try := func(cell int, pull, stiffness float64) {
			if pull*pull/stiffness > removed {
				worst, move, removed = cell, pull/stiffness, pull*pull/stiffness
			}
		}
		var pull, stiffness float64
		for cell := w.size - width + j; cell >= 0; cell -= width {
			try(cell, q.pulls[cell], w.precision[cell*w.size+cell])
			pull += q.pulls[cell]
			for other := j; other < w.size; other += width {
				stiffness += w.precision[cell*w.size+other]
			}
		}
		try(w.size-width+j, pull, stiffness)
		q.suspects[j].Blame = d.newBlame(x, worst, float64(x.z[worst])-move, removed/cmp.Or(whole, 1))
	}
	d.fillBlames(dst, q.suspects)
}
