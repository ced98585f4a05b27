package parzen

import (
	"context"
	"errors"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A component is one Gaussian of a mixture in training. Its term at x is
//
//	log weight − ½ logDet − ‖x − mean‖²/2·noise + Σ gains[j]·(basis[j]·x − offsets[j])²
//
// A full covariance RᵀR has the triangular basis R⁻ᵀ and no noise, which spares each pass an eigenproblem.
type component struct {
	weight         float64
	mean           []float32
	basis          mat.Matrix
	offsets, gains []float32
	noise, logDet  float64
	variances      []float64  // along the basis, if it is orthonormal
	factor         mat.Matrix // R, if the covariance is full
}

// setTerms sets dst to the terms at a panel's columns, but for a constant. Along is scratch.
func (c *component) setTerms(dst []float32, along *mat.Matrix, panel mat.Matrix, ones []float32) {
	clear(dst)
	if c.noise > 0 {
		asm.AddSquaredGaps(dst, panel.Block(), c.mean, ones)
	}
	peak, scale := float32(math.Log(max(c.weight, square(leastWeight)))-c.logDet/2), float32(-0.5/max(c.noise, leastVariance))
	for j, squared := range dst {
		dst[j] = peak + scale*squared
	}
	panel.Cols = panel.Stride
	for lo, band := 0, 4*asm.TileRows(); lo < c.basis.Rows; lo += band {
		hi, depth := min(lo+band, c.basis.Rows), panel.Rows
		if c.noise == 0 {
			depth = hi
		}
		along.Resize(hi-lo, len(dst))
		atlas.MultiplyPadded(*along, c.basis.View(lo, 0, hi-lo, depth), panel.Slice(0, depth))
		asm.AddSquaredGaps(dst, along.Block(), c.offsets[lo:hi], c.gains[lo:hi])
	}
}

// A mixer is one goroutine's working memory.
type mixer struct {
	terms, along     mat.Matrix
	z, part, scatter mat.Matrix
	roots            []float32 // of the weighted shares of z's rows
	shift, values    []float32
	factoriser       mat.Factoriser
}

const (
	// A row whose share is under leastShare is left out of a component's moments.
	leastShare = 1e-7
	// scatterRows are gathered for one product.
	scatterRows = 256
	// A covariance summed in float32 may be wrong by roundingShare of its variances.
	roundingShare = 1e-6
)

// maximise fits component i to its shares of the rows.
func (w *mixer) maximise(ctx context.Context, m *mixing, i int) error {
	c, shares, cols := &m.components[i], m.shares.Row(i), m.rows.Cols
	c.weight = 0
	for row, share := range shares {
		if share >= leastShare {
			c.weight += float64(share) * m.weights[row]
		}
	}
	if c.weight == 0 {
		return nil
	}
	// The moments are about the old mean. Z's rows are padded, and out of step with the cache's sets.
	w.z.Resize(scatterRows, asm.Padded(cols)+16)
	w.scatter.Resize(cols, cols)
	w.scatter.Zero()
	w.shift, w.roots = scratch.Resize(w.shift, cols), w.roots[:0]
	clear(w.shift)
	for row, share := range shares {
		if share >= leastShare {
			copy(w.z.Row(len(w.roots)), m.rows.Row(row))
			w.roots = append(w.roots, float32(math.Sqrt(float64(share)*m.weights[row]/c.weight)))
		}
		if len(w.roots) == scatterRows || row == len(shares)-1 {
			if err := ctx.Err(); err != nil {
				return err
			}
			w.addMoments(c.mean)
		}
	}
	asm.Combine(asm.Row(c.mean), 1, asm.Row(c.mean), -1, asm.Row(w.shift))
	asm.SubtractOuter(w.scatter.Block(), w.shift, w.shift)

	var err error
	if m.dim == Full {
		err = w.factorise(c, m.ridge)
	} else {
		err = w.truncate(c, m.dim, m.ridge)
	}
	c.offsets = scratch.Resize(c.offsets, c.basis.Rows)
	clear(c.offsets)
	asm.AddRowDots(c.offsets, c.basis.Block(), asm.Repeat(c.mean, c.basis.Rows))
	return err
}

// addMoments adds the gathered rows to the scatter's upper triangle, and takes them from the shift.
func (w *mixer) addMoments(mean []float32) {
	rows, cols := len(w.roots), len(mean)
	if rows == 0 {
		return
	}
	z := w.z.View(0, 0, rows, cols).Block()
	asm.Combine(z, 1, z, -1, asm.Repeat(mean, rows))
	asm.ScaleRows(z, z, w.roots)
	asm.SubtractRows(w.shift, z, w.roots)
	for first := 0; first < cols; first += asm.PanelWidth() {
		width := min(asm.PanelWidth(), cols-first)
		w.part.Resize(first+width, width)
		part, total := w.part.Block(), w.scatter.View(0, first, first+width, width).Block()
		asm.ProductT(part, asm.Repeat(zeros[:width], part.Rows), w.z.View(0, 0, rows, part.Rows).Block(), w.z.View(0, first, rows, asm.Padded(width)).Block())
		asm.Combine(total, 1, total, 1, part)
	}
	w.roots = w.roots[:0]
}

// factorise gives c the scatter as its covariance. Where rounding has left that short of
// positive, it raises the variances by the least share that cures it.
func (w *mixer) factorise(c *component, ridge float64) error {
	cols := len(c.mean)
	c.factor.Resize(cols, cols)
	for share := roundingShare; ; share *= 10 {
		mat.Copy(c.factor, w.scatter)
		for j, shift := range w.shift {
			variance := max(0, float64(w.scatter.At(j, j)))
			c.factor.Set(j, j, float32(variance+share*(variance+square(float64(shift)))+ridge))
		}
		if err := w.factoriser.Cholesky(c.factor, c.factor); err == nil {
			break
		} else if share > 1 || !errors.Is(err, mat.ErrNotPositive) {
			return err
		}
	}
	inverse := w.scatter
	inverse.Zero()
	c.noise, c.logDet, c.gains = 0, 0, scratch.Resize(c.gains, cols)
	for j := range cols {
		inverse.Set(j, j, 1)
		c.logDet, c.gains[j] = c.logDet+2*math.Log(float64(c.factor.At(j, j))), -0.5
	}
	w.factoriser.SolveUpperT(inverse, c.factor)
	c.basis.Resize(cols, cols)
	mat.Transpose(c.basis, inverse)
	return nil
}

// truncate gives c the scatter's leading directions, and the mean variance across them as its noise.
func (w *mixer) truncate(c *component, dim int, ridge float64) error {
	cols, rest := len(c.mean), 0.0
	for j := range cols {
		rest += float64(w.scatter.At(j, j))
		for i := range j {
			w.scatter.Set(j, i, w.scatter.At(i, j))
		}
	}
	w.values, c.variances, c.gains = scratch.Resize(w.values, dim), scratch.Resize(c.variances, dim), scratch.Resize(c.gains, dim)
	c.basis.Resize(dim, cols)
	if err := w.factoriser.Eigen(w.values, c.basis, w.scatter); err != nil {
		return err
	}
	for _, value := range w.values {
		rest -= float64(value)
	}
	c.noise = max(rest/float64(cols-dim), roundingShare*float64(w.values[0]), 0) + ridge
	c.logDet = float64(cols-dim) * math.Log(c.noise)
	for j, value := range w.values {
		c.variances[j] = max(float64(value)+ridge, c.noise)
		c.logDet, c.gains[j] = c.logDet+math.Log(c.variances[j]), float32((1/c.noise-1/c.variances[j])/2)
	}
	return nil
}

// diagonalise turns a full covariance into directions, of which the last one's variance is the noise.
// The factor's singular values keep twice the digits that the covariance's eigenvalues would.
func (c *component) diagonalise(f *mat.Factoriser) error {
	values := make([]float32, len(c.mean))
	err := f.SVD(mat.Matrix{}, values, c.basis, c.factor)
	for _, value := range values {
		c.noise = square(float64(value))
		c.variances = append(c.variances, c.noise)
	}
	return err
}
