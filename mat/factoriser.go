package mat

import (
	"errors"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/scratch"
)

var (
	// ErrNotFinite reports an infinity or a NaN, in an operand or among the values of its factors.
	ErrNotFinite = errors.New("matrix is not finite in float32")
	// ErrNotPositive reports a matrix that has no Cholesky factor.
	ErrNotPositive = errors.New("matrix is not positive definite")
	// ErrNoConvergence reports an iteration that did not settle.
	ErrNoConvergence = errors.New("iteration did not converge")
)

// A Factoriser computes factorisations, and the products of its Multiplier. It
// keeps its buffers, so that it allocates only while they grow, and it serves
// one goroutine at a time. The zero value is ready.
//
// Vectors are rows, in operands and results alike. Results have the same bits
// for any number of workers.
type Factoriser struct {
	Multiplier

	dots, vector    []float32
	overlap, update Matrix
	eigen           eigenSolver
	svd             svdBuffers
}

// blockRows is the number of rows that a blocked method treats one by one, between products.
const blockRows = 32

// grow gives *s the length n, and leaves its values unspecified.
func grow[T any](s *[]T, n int) []T {
	*s = scratch.Resize(*s, n)
	return *s
}

// rowDots returns the dot product of each row of a with x, in f's own memory.
func (f *Factoriser) rowDots(a Matrix, x []float32) []float32 {
	dots := grow(&f.dots, a.Rows)
	clear(dots)
	asm.AddRowDots(dots, a.Block(), asm.Repeat(x, a.Rows))
	return dots
}

// subtractProduct subtracts a·b from dst.
func (f *Factoriser) subtractProduct(dst Matrix, a, b factor) {
	f.update.Resize(dst.Rows, dst.Cols)
	f.run(f.update, a, b)
	asm.Combine(dst.Block(), 1, dst.Block(), -1, f.update.Block())
}

func dot(x, y []float32) float32 {
	var sum [1]float32
	asm.AddRowDots(sum[:], asm.Row(x), asm.Row(y))
	return sum[0]
}

func scale(x []float32, by float32) {
	factor := [1]float32{by}
	asm.ScaleRows(asm.Row(x), asm.Row(x), factor[:])
}

// Squared lengths between these bounds leave room for the squares of rounding errors.
const leastSafeSquare, mostSafeSquare = 0x1p-40, 0x1p40

// balance divides a by a power of two, if it must, so that sums of its squares
// neither overflow nor vanish. It returns the divisor, which is NaN unless a is finite.
func balance(a Matrix) (unit float64) {
	var sum float32
	for i := 0; i < a.Rows && sum <= mostSafeSquare; i++ {
		sum += dot(a.Row(i), a.Row(i))
	}
	if sum >= leastSafeSquare && sum <= mostSafeSquare {
		return 1
	}
	var largest uint32 // magnitudes sort as their bits do, with NaN on top
	for i := range a.Rows {
		for _, v := range a.Row(i) {
			largest = max(largest, math.Float32bits(v)&math.MaxInt32)
		}
	}
	top := float64(math.Float32frombits(largest))
	if !(top <= math.MaxFloat32) {
		return math.NaN()
	}
	_, exponent := math.Frexp(top)
	if exponent != 0 {
		// The whole factor may lie outside float32.
		half, rest := float32(math.Ldexp(1, -exponent/2)), float32(math.Ldexp(1, exponent/2-exponent))
		for i := range a.Rows {
			scale(a.Row(i), half)
			scale(a.Row(i), rest)
		}
	}
	return math.Ldexp(1, exponent)
}

// narrow stores v in *dst, or reports that it does not fit.
func narrow(dst *float32, v float64) error {
	if !(math.Abs(v) <= math.MaxFloat32) {
		return ErrNotFinite
	}
	*dst = float32(v)
	return nil
}

// Orient negates each row of a whose first entry of the largest magnitude is
// negative. That settles the sign that a singular vector or eigenvector lacks.
func Orient(a Matrix) {
	for i := range a.Rows {
		if row := a.Row(i); leansNegative(row) {
			scale(row, -1)
		}
	}
}

func leansNegative(x []float32) bool {
	var largest, signed uint32
	for _, v := range x {
		if bits := math.Float32bits(v); bits&math.MaxInt32 > largest {
			largest, signed = bits&math.MaxInt32, bits
		}
	}
	return signed != largest
}

func checkShape(name string, m Matrix, rows, cols int) {
	if m.Rows != rows || m.Cols != cols {
		panic(fmt.Sprintf("mat: %s is %d×%d, and must be %d×%d", name, m.Rows, m.Cols, rows, cols))
	}
}

func checkCount(k int, a Matrix) {
	if k < 0 || k > min(a.Rows, a.Cols) {
		panic(fmt.Sprintf("mat: a %d×%d matrix does not have %d orthonormal factors", a.Rows, a.Cols, k))
	}
}
