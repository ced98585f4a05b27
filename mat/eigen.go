package mat

// Reflections H = I − vvᵀ bring A to a tridiagonal T, and the implicit QL
// iteration's rotations G bring T to Λ (Bowdler, Martin, Reinsch and Wilkinson
// 1968). The eigenvectors are the columns of H₁H₂…G₁G₂…. Both kinds of factor are
// recorded and applied from the right end, to the wanted columns of I alone, so
// k vectors cost O(n²k), and stay orthogonal however close their values lie.

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
)

// Eigen returns the k greatest eigenvalues of the symmetric matrix a, in falling
// order, and their orthonormal eigenvectors as rows, with the signs of Orient. Each
// pair is exact for a matrix within a few rounding errors of a, relative to its norm.
func Eigen(a Matrix, k int) (values []float32, vectors Matrix, err error) {
	checkCount(k, a)
	values, vectors = make([]float32, k), New(k, a.Cols)
	if err := new(Factoriser).Eigen(values, vectors, a); err != nil {
		return nil, Matrix{}, err
	}
	return values, vectors, nil
}

// Eigen computes len(values) eigenvalues, as the function Eigen does, and as
// many of the leading eigenvectors as vectors has rows.
func (f *Factoriser) Eigen(values []float32, vectors, a Matrix) error {
	checkShape("a", a, a.Rows, a.Rows)
	checkCount(max(len(values), vectors.Rows), a)
	if err := f.eigen.decompose(a); err != nil {
		return err
	}
	for i := range values {
		if err := narrow(&values[i], f.eigen.value(i)); err != nil {
			return err
		}
	}
	if vectors.Rows > 0 {
		checkShape("vectors", vectors, vectors.Rows, a.Cols)
		f.eigenvectors(vectors)
		Orient(vectors)
	}
	return nil
}

type eigenSolver struct {
	a             Matrix    // padded to whole vectors; row i ends as reflection i
	unit          float64   // what a was divided by
	w             []float32 // A·v, then the other side of the update
	diagonal, off []float64 // off[i] joins i and i+1
	order         []int     // of the diagonal, greatest first
	sweeps        []sweep
	cos, sin      []float32 // of all sweeps, end to end

	vectors Matrix   // the destination, during eigenvectors
	strips  []Matrix // one for each worker
}

// A sweep is a chain of rotations through rows lo to hi.
type sweep struct{ lo, hi int }

// An eigenvalue takes fewer than two sweeps on average. Room for usualSweeps is
// reserved, and mostSweeps is LAPACK's limit.
const usualSweeps, mostSweeps = 4, 30

func (e *eigenSolver) reserve(n int) {
	e.a.Resize(n, asm.Padded(n))
	grow(&e.w, asm.Padded(n))
	grow(&e.diagonal, n)
	grow(&e.off, n)
	grow(&e.order, n)
	e.sweeps = grow(&e.sweeps, usualSweeps*n)[:0]
	e.cos, e.sin = grow(&e.cos, usualSweeps*n*n/2)[:0], grow(&e.sin, usualSweeps*n*n/2)[:0]
}

func (e *eigenSolver) decompose(a Matrix) error {
	e.reserve(a.Rows)
	clear(e.a.Data)
	Copy(e.a.columns(0, a.Cols), a)
	if e.unit = balance(RowVector(e.a.Data)); math.IsNaN(e.unit) {
		return ErrNotFinite
	}
	e.tridiagonalise()
	if err := e.diagonalise(); err != nil {
		return err
	}
	// The iteration leaves the values nearly sorted.
	for i, value := range e.diagonal {
		j := i
		for ; j > 0 && e.diagonal[e.order[j-1]] < value; j-- {
			e.order[j] = e.order[j-1]
		}
		e.order[j] = i
	}
	return nil
}

// value returns the eigenvalue of the given rank, from 0.
func (e *eigenSolver) value(rank int) float64 { return e.diagonal[e.order[rank]] * e.unit }

func (e *eigenSolver) tridiagonalise() {
	n := e.a.Rows
	for i := range n {
		v, w := e.a.Row(i), e.w
		e.diagonal[i], e.off[i] = float64(v[i]), 0
		if i == n-1 {
			break
		}
		// Zeros in v and w let each step start on a whole vector.
		lo, head := (i+1)&^(asm.Lanes()-1), float64(v[i+1])
		clear(v[lo : i+2])
		tail := float64(dot(v[lo:], v[lo:]))
		if tail < leastSafeSquare*0x1p-60 {
			e.off[i] = head
			clear(v[lo:])
			continue
		}
		length := math.Copysign(math.Sqrt(head*head+tail), head)
		e.off[i] = -length
		toRootTwo := 1 / math.Sqrt(length*(length+head))
		scale(v[lo:], float32(toRootTwo))
		v[i+1] = float32((head + length) * toRootTwo)

		// HAH = A − vwᵀ − wvᵀ, with w = Av − ½(vᵀAv)v.
		rest := e.a.View(i+1, lo, n-i-1, len(v)-lo).Block()
		clear(w[lo:])
		asm.AddRowDots(w[i+1:n], rest, asm.Repeat(v[lo:], rest.Rows))
		asm.Combine(asm.Row(w[lo:]), 1, asm.Row(w[lo:]), -dot(v[lo:], w[lo:])/2, asm.Row(v[lo:]))
		asm.SubtractOuters(rest, v[i+1:n], w[lo:], w[i+1:n], v[lo:])
	}
}

func (e *eigenSolver) diagonalise() error {
	d, off := e.diagonal, e.off
	var norm float64
	for i := range d {
		norm = max(norm, math.Abs(d[i]), math.Abs(off[i]))
	}
	negligible := norm * 0x1p-26
	for lo := 0; lo < len(d); {
		hi := lo
		for math.Abs(off[hi]) > negligible {
			hi++
		}
		switch {
		case hi == lo:
			lo++
		case len(e.sweeps) == mostSweeps*len(d):
			return ErrNoConvergence
		default:
			e.sweeps = append(e.sweeps, sweep{lo, hi})
			start := len(e.cos)
			e.cos, e.sin = slices.Grow(e.cos, hi-lo)[:start+hi-lo], slices.Grow(e.sin, hi-lo)[:start+hi-lo]
			chase(d[lo:hi+1], off[lo:hi+1], e.cos[start:], e.sin[start:])
		}
	}
	return nil
}

// chase takes one QL step with Wilkinson's shift on an unreduced tridiagonal matrix.
func chase(d, off []float64, cos, sin []float32) {
	last := len(d) - 1
	g := (d[1] - d[0]) / (2 * off[0])
	g = d[last] - d[0] + off[0]/(g+math.Copysign(math.Sqrt(g*g+1), g))
	s, c, p := 1.0, 1.0, 0.0
	for i := last - 1; i >= 0; i-- {
		f, b := s*off[i], c*off[i]
		square := f*f + g*g
		r := math.Sqrt(square)
		if square > 0x1p-1000 {
			inverse := r * (1 / square) // the division overlaps the root
			s, c = f*inverse, g*inverse
		} else {
			s, c = 0, 1
		}
		off[i+1], cos[i], sin[i] = r, float32(c), float32(s)
		g = d[i+1] - p
		r = (d[i]-g)*s + c*(2*b)
		p = s * r
		d[i+1] = g + p
		g = c*r - b
	}
	d[0] -= p
	off[0], off[last] = g, 0
}

// eigenvectors fills dst with the leading eigenvectors of the matrix last decomposed.
func (f *Factoriser) eigenvectors(dst Matrix) {
	e, tasks, workers := &f.eigen, ints.CeilDiv(dst.Rows, asm.PanelWidth()), 1
	if float64(dst.Rows)*float64(dst.Cols)*float64(dst.Cols) > workPerThread {
		workers = min(tasks, par.Workers(f.Workers))
	}
	e.reserveStrips(workers, dst.Cols)
	e.vectors = dst
	f.team.Run(workers, tasks, e)
	f.team.Release()
	e.vectors = Matrix{}
}

func (e *eigenSolver) reserveStrips(workers, n int) {
	for len(e.strips) < workers {
		e.strips = append(e.strips, Matrix{})
	}
	for i := range workers {
		e.strips[i].Resize(n+1, asm.PanelWidth())
	}
}

// Do computes one strip of eigenvectors, as columns, which stays in cache throughout.
func (e *eigenSolver) Do(task, worker int) {
	n, first := e.a.Rows, task*asm.PanelWidth()
	count := min(asm.PanelWidth(), e.vectors.Rows-first)
	y := &e.strips[worker]
	y.Resize(n+1, asm.Padded(count))
	clear(y.Data)
	for j, i := range e.order[first : first+count] {
		y.Set(i, j, 1)
	}
	// A sweep changes nothing while its rows are still zero.
	reached := 0
	for _, i := range e.order[first : first+count] {
		reached = max(reached, i)
	}
	end := len(e.cos)
	for i := len(e.sweeps) - 1; i >= 0; i-- {
		s := e.sweeps[i]
		start := end - (s.hi - s.lo)
		if s.lo <= reached {
			asm.Rotate(y.Slice(s.lo, s.hi+1).Block(), e.cos[start:end], e.sin[start:end])
			reached = max(reached, s.hi)
		}
		end = start
	}
	overlap := y.Row(n)
	for i := n - 3; i >= 0; i-- {
		v, rest := e.a.Row(i)[i+1:n], y.Slice(i+1, n).Block()
		asm.Product(asm.Row(overlap), asm.Row(zeros[:y.Cols]), asm.Row(v), rest)
		asm.SubtractOuter(rest, v, overlap)
	}
	Transpose(e.vectors.Slice(first, first+count), y.View(0, 0, n, count))
}
