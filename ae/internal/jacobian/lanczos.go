package jacobian

// Band Golub–Kahan–Lanczos (Golub, Luk and Overton 1981) with thick restarts
// (Baglama and Reichel 2005). The rows of U and of V are orthonormal, and B = UJVᵀ.
// The first m rows of V have been multiplied by J, and the rest are the front:
//
//	J·V[:m]ᵀ = Uᵀ·B[:, :m]        Jᵀ·Uᵀ = Vᵀ·Bᵀ
//
// So a singular triplet (p, σ, q) of B[:, :m] gives one of J, (pU, σ, qV), whose
// residual is ‖p·B[:, m:]‖. J is never squared, which keeps small values accurate.
//
// A narrow front needs the fewest products, but sees no more copies of a repeated
// value than it is wide. If it finds that many, the row starts again with a front of k.

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	// block is the number of a row's vectors in each product, and the width of a narrow front.
	block = 4
	// A triplet has converged once its residual is under tolerance·σ + noise·σ₁.
	tolerance, noise = 1e-4, 2e-6
	// Values within repeatWindow allowances of one another may be copies.
	repeatWindow = 10
	// A test costs about as much as a step, so after one that fails the next waits
	// for stepsPerDigit steps for each digit that the residuals lack, up to mostDigits.
	stepsPerDigit, mostDigits = 1.5, 4
	mostRestarts              = 500
)

// firstTest is about the least m at which k triplets converge.
func firstTest(k int) int { return 3*k + 12 }

// basisLimit is the size of U at which the search for k triplets restarts.
func basisLimit(k int) int { return 4*k + 48 }

// basisRows is the most rows that V can have.
func basisRows(k int) int { return basisLimit(k) + max(k, block) }

// A lanczos is the iteration for one row.
type lanczos struct {
	u, v, b  mat.Matrix
	m, front int
	nextTest int // the m at which to look for convergence
	restarts int
}

func newLanczos(k, inputs, outputs int) lanczos {
	return lanczos{u: mat.New(basisLimit(k), outputs), v: mat.New(basisRows(k), inputs), b: mat.New(basisLimit(k), basisRows(k))}
}

// A ritz holds the singular triplets of B[:, :m], and the memory that all rows share.
type ritz struct {
	mat.Factoriser
	k                       int
	p, q, residuals, turned mat.Matrix
	values, weights         []float32
}

func (r *ritz) reserve(width int) {
	limit := basisLimit(r.k)
	r.ReserveSVD(basisRows(r.k), width)
	r.p, r.q, r.residuals, r.turned = mat.New(limit, limit), mat.New(limit, limit), mat.New(limit, max(r.k, block)), mat.New(limit, width)
	r.values, r.weights = make([]float32, limit), make([]float32, limit)
}

func (l *lanczos) start(r *ritz, front int) {
	l.m, l.front, l.restarts, l.nextTest = 0, front, 0, firstTest(r.k)
	l.b.Zero()
	l.v.Slice(0, front).Zero()
	r.Complete(l.v.Slice(0, front), 0)
}

// toPush and toPull view the vectors that are next to be multiplied by J and by Jᵀ.
func (l *lanczos) toPush() mat.Matrix { return l.v.Slice(l.m, l.m+block) }
func (l *lanczos) toPull() mat.Matrix { return l.u.Slice(l.m, l.m+block) }

// pushed extends U by the products Jv. Taking out their known parts first leaves
// so little to orthogonalise that one pass over the basis is enough.
func (l *lanczos) pushed(r *ritz, jv mat.Matrix) {
	m, u := l.m, l.toPull()
	mat.Copy(u, jv)
	for j := range block {
		first := m
		for i := m - 1; i >= 0; i-- {
			if r.weights[i] = l.b.At(i, m+j); r.weights[i] != 0 {
				first = i
			}
		}
		asm.SubtractRows(u.Row(j), l.u.Slice(first, m).Block(), r.weights[first:m])
	}
	r.Complete(l.u.Slice(0, m+block), m)
	for i := range block {
		asm.AddRowDots(l.b.Row(m + i)[m:m+block], jv.Block(), asm.Repeat(u.Row(i), block))
	}
}

// pulled extends V by the products Jᵀu.
func (l *lanczos) pulled(r *ritz, jtu mat.Matrix) {
	m, n := l.m, l.m+l.front
	mat.Copy(l.v.Slice(n, n+block), jtu)
	for i := range block {
		asm.SubtractRows(l.v.Row(n+i), l.toPush().Block(), l.b.Row(m + i)[m:m+block])
	}
	r.Complete(l.v.Slice(0, n+block), n)
	for i := range block {
		asm.AddRowDots(l.b.Row(m + i)[m+block:n+block], l.v.Slice(m+block, n+block).Block(), asm.Repeat(jtu.Row(i), l.front))
	}
	l.m += block
}

// finish stores the leading triplets and returns true if they have converged.
// Otherwise it leaves the iteration ready for another step.
func (l *lanczos) finish(r *ritz, vectors mat.Matrix, values []float32) (bool, error) {
	full := l.m+block > l.u.Rows
	if l.m < l.nextTest && !full {
		return false, nil
	}
	kept := r.k
	if full {
		kept += (l.m - r.k) / 3
	}
	if err := r.extract(l, kept); err != nil {
		return false, err
	}
	excess := r.excess()
	switch {
	case excess <= 1 && l.front < r.k && r.mayHideCopies(l.front):
		l.start(r, r.k)
		return false, nil
	case excess <= 1:
		copy(values, r.values[:r.k])
		r.Mul(vectors, r.q.Slice(0, r.k), l.v.Slice(0, l.m))
		mat.Orient(vectors)
		return true, nil
	case full && l.restarts == mostRestarts:
		return false, mat.ErrNoConvergence
	case full:
		l.restart(r)
	}
	l.nextTest = l.m + l.front*int(math.Ceil(stepsPerDigit*min(math.Log10(excess), mostDigits)))
	return false, nil
}

// extract finds the first count triplets and their residuals.
func (r *ritz) extract(l *lanczos, count int) error {
	r.p.Resize(count, l.m)
	r.q.Resize(count, l.m)
	r.residuals.Resize(count, l.front)
	if err := r.SVD(r.p, r.values[:count], r.q, l.b.View(0, 0, l.m, l.m)); err != nil {
		return err
	}
	r.Mul(r.residuals, r.p, l.b.View(0, l.m, l.m, l.front))
	return nil
}

// allowance is the residual that triplet i may have.
func (r *ritz) allowance(i int) float64 {
	return tolerance*float64(r.values[i]) + noise*float64(r.values[0]) + leastResidual
}

// leastResidual ends the search among subnormal numbers, which have too few digits to converge.
const leastResidual = 0x1p-140

// excess is the greatest ratio of a wanted triplet's residual to its allowance.
func (r *ritz) excess() (worst float64) {
	for i := range r.k {
		var square float64
		for _, v := range r.residuals.Row(i) {
			square += float64(v) * float64(v)
		}
		worst = max(worst, math.Sqrt(square)/r.allowance(i))
	}
	return worst
}

// mayHideCopies reports whether a value fills the front with its copies, and
// one more copy would displace a smaller value.
func (r *ritz) mayHideCopies(front int) bool {
	for i := range r.k - front {
		if float64(r.values[i]-r.values[i+front-1]) <= repeatWindow*r.allowance(i) && float64(r.values[i]-r.values[r.k-1]) > r.allowance(i) {
			return true
		}
	}
	return false
}

// restart shrinks the bases to the triplets last extracted, and the front.
func (l *lanczos) restart(r *ritz) {
	kept := r.p.Rows
	r.turn(l.u, r.p)
	r.turn(l.v, r.q)
	for i := range l.front {
		copy(l.v.Row(kept+i), l.v.Row(l.m+i))
	}
	l.b.Zero()
	for i, value := range r.values[:kept] {
		l.b.Set(i, i, value)
		copy(l.b.Row(i)[kept:], r.residuals.Row(i))
	}
	l.m = kept
	l.restarts++
}

// turn replaces the leading rows of a basis by the given combinations of its rows.
func (r *ritz) turn(basis, by mat.Matrix) {
	r.turned.Resize(by.Rows, basis.Cols)
	r.Mul(r.turned, by, basis.Slice(0, by.Cols))
	r.Orthonormalise(r.turned, 0) // or rounding would build up over many restarts
	mat.Copy(basis.Slice(0, by.Rows), r.turned)
}
