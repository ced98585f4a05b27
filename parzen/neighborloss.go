// The non-local loss of one row. With z the neighbours' offsets less μ, M = νI + FFᵀ and
// a = M⁻¹Fz, Woodbury's identity gives r = (νI + FᵀF)⁻¹z = (z − Fᵀa)/ν, and
//
//	2L = (D − d) log ν + log det M + mean z·r
//	∂L/∂μ = −mean r        ∂L/∂F = M⁻¹F − mean a·rᵀ
//	2 ∂L/∂ν = (D − d)/ν + tr M⁻¹ − mean ‖r‖²
//
// As in the paper, the mean for μ is over the nearest few neighbours alone. Each gradient
// is a mix of the rows of F and the z, so all of them are one small product.

package parzen

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// unpack views a network's output as μ and F, and returns eˢ.
func unpack(output []float32, cols int) (shift []float32, f mat.Matrix, noise float64) {
	last := len(output) - 1
	return output[:cols], mat.Of(last/cols-1, cols, output[cols:last]), math.Exp(float64(output[last]))
}

// A neighborLoss is one goroutine's working memory.
type neighborLoss struct {
	dim        int
	stack      mat.Matrix // the rows of F, and then the z
	vectors    [][]float32
	dots       mat.Matrix // of each of those with each row of F
	factor     mat.Matrix // M's
	solved     mat.Matrix // the rows of M⁻¹, and then the a
	squares    []float32  // of the z
	mix        mat.Matrix
	factoriser mat.Factoriser
}

// prepare returns the room for k neighbours' offsets from the row.
func (l *neighborLoss) prepare(dim, k, cols int) mat.Matrix {
	l.dim, l.factoriser.Workers = dim, 1
	l.stack.Resize(dim+k, cols)
	l.dots.Resize(dim+k, dim)
	l.solved.Resize(dim+k, dim)
	l.factor.Resize(dim, dim)
	l.mix.Resize(1+dim, dim+k)
	l.vectors, l.squares = scratch.Resize(l.vectors, dim+k), scratch.Resize(l.squares, k)
	for i := range l.vectors {
		l.vectors[i] = l.stack.Row(i)
	}
	return l.stack.Slice(dim, dim+k)
}

// run returns L, without its constant, and sets its gradient with respect to the output.
func (l *neighborLoss) run(gradient, output []float32, unit, floor float64, nearest int) float64 {
	d, cols := l.dim, l.stack.Cols
	shift, f, noise := unpack(output, cols)
	z, nu := l.stack.Slice(d, l.stack.Rows).Block(), floor+noise
	mat.Copy(l.stack.Slice(0, d), f)
	asm.Combine(z, float32(1/unit), z, -1, asm.Repeat(shift, z.Rows))
	asm.Dots(l.dots.Block(), l.vectors, l.vectors[:d])
	clear(l.squares)
	asm.AddRowDots(l.squares, z, z)
	if !l.solve(nu) {
		return math.NaN()
	}

	loss, slope := float64(cols-d)*math.Log(nu), float64(cols-d)/nu
	for i := range d {
		loss += 2 * math.Log(float64(l.factor.At(i, i)))
		slope += float64(l.solved.At(i, i))
	}
	k := float64(z.Rows)
	for j, squared := range l.squares {
		form, along, p := float64(squared), 0.0, l.dots.Row(d+j)
		for i, a := range l.solved.Row(d + j) {
			form, along = form-float64(a)*float64(p[i]), along+square(float64(a))
		}
		loss += form / nu / k
		slope -= max(0, form-nu*along) / (nu * nu) / k
	}
	l.setMix(nu, nearest)
	last := len(gradient) - 1
	l.factoriser.Mul(mat.Of(1+d, cols, gradient[:last]), l.mix, l.stack)
	gradient[last] = float32(noise * slope / 2)
	return loss / 2
}

// solve factors M and fills solved. It reports whether M was finite.
func (l *neighborLoss) solve(nu float64) bool {
	const rounding = 1 + 0x1p-19 // keeps M positive when F's rows are dependent and ν is tiny
	d := l.dim
	copy(l.factor.Data, l.dots.Data)
	copy(l.solved.Data, l.dots.Data)
	clear(l.solved.Data[:d*d])
	for i := range d {
		l.factor.Set(i, i, l.factor.At(i, i)*rounding+float32(nu))
		l.solved.Set(i, i, 1)
	}
	if l.factoriser.Cholesky(l.factor, l.factor) != nil {
		return false
	}
	l.factoriser.SolveCholesky(l.solved, l.factor)
	return true
}

// setMix writes the gradients for μ and F in terms of the stack's rows.
func (l *neighborLoss) setMix(nu float64, nearest int) {
	d, k := l.dim, len(l.squares)
	clear(l.mix.Row(0))
	for i := range d {
		copy(l.mix.Row(1+i), l.solved.Row(i))
	}
	for j := range k {
		a := l.solved.Row(d + j)
		// subtract takes share·ν·r from one of the gradients.
		subtract := func(row []float32, share float32) {
			for i, v := range a {
				row[i] += share * v
			}
			row[d+j] = -share
		}
		if j < nearest {
			subtract(l.mix.Row(0), float32(1/(nu*float64(nearest))))
		}
		for i, v := range a {
			subtract(l.mix.Row(1+i), v*float32(1/(nu*float64(k))))
		}
	}
}
