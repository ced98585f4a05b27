package knn

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

const (
	// Widths of the narrow sieve are multiples of widthStep, up to widest.
	widthStep, widest = 16, 256
	// The narrow sieve and its basis may bring an index to this multiple of its rows' memory.
	memoryAllowance = 1.345
	// Besides its codes, a sieve keeps sieveBytes for a row, and an id and a scale take rowBytes.
	sieveBytes, rowBytes = 12, 16
)

// widthAllowed returns the widest narrow sieve that fits in memory, which may be 0.
func widthAllowed(rows, cols int) int {
	spare := (memoryAllowance-1.25)*4*float64(cols) - 2*sieveBytes - rowBytes
	width := spare / (1 + 4*float64(cols)/float64(rows))
	return max(0, min(int(width), widest)) / widthStep * widthStep
}

// chooseBasis returns the principal directions of the sample z that make the
// fastest narrow sieve for n rows, or none if the wide sieve alone is about as fast.
func chooseBasis(ctx context.Context, z mat.Matrix, n, workers int) (mat.Matrix, error) {
	limit := min(widthAllowed(n, z.Cols), z.Rows/4/widthStep*widthStep)
	if _, _, overflowed := check.NonFinite(z); limit == 0 || overflowed {
		return mat.Matrix{}, nil
	}
	// Directions always look better on the rows that they were fitted to, so the trial has others.
	fitted, held := everyOther(z, 0), everyOther(z, 1)
	f := mat.Factoriser{Multiplier: mat.Multiplier{Workers: workers}}
	basis, err := principalDirections(ctx, &f, fitted, limit)
	if err != nil {
		return mat.Matrix{}, err
	}
	y := mat.New(held.Rows, limit)
	f.MulNT(y, held, basis)

	// A search measures more rows than pass its final limit, since the limit starts high.
	const worthwhile, overshoot = 0.8, 2
	best, least := 0, worthwhile*(float64(n)*siftCost(z.Cols, typicalGroup)+typicalK*measureCost(z.Cols))
	for i, passed := range countPassed(held, y, n) {
		width := (i + 1) * widthStep
		cost := projectCost(z.Cols, width) + float64(n)*siftCost(width, typicalGroup) + overshoot*passed*tightenCost(z.Cols) + typicalK*measureCost(z.Cols)
		if cost < least {
			best, least = width, cost
		}
	}
	return basis.Slice(0, best), ctx.Err()
}

func everyOther(z mat.Matrix, first int) mat.Matrix {
	return mat.Matrix{Rows: z.Rows / 2, Cols: z.Cols, Stride: 2 * z.Stride, Data: z.Data[first*z.Stride:]}
}

// principalDirections returns count orthonormal rows, close to the leading right
// singular vectors of z, by subspace iteration from z's own rows.
func principalDirections(ctx context.Context, f *mat.Factoriser, z mat.Matrix, count int) (mat.Matrix, error) {
	const rounds = 2
	basis, y := pick.Rows(z, pick.Spread(z.Rows, count)), mat.New(z.Rows, count)
	for range rounds {
		if err := ctx.Err(); err != nil {
			return mat.Matrix{}, err
		}
		f.MulNT(y, z, basis)
		f.MulTN(basis, y, z)
		f.Complete(basis, 0)
	}
	f.MulNT(y, z, basis)
	gram, turn, ordered := mat.New(count, count), mat.New(count, count), mat.New(count, z.Cols)
	f.MulTN(gram, y, y)
	if f.Eigen(make([]float32, count), turn, gram) != nil {
		return basis, nil // as sound, if slower
	}
	f.Mul(ordered, turn, basis)
	return ordered, nil
}

// countPassed estimates, for each width, how many of n rows a typical query
// must measure. It has a sample z, and its projection y.
func countPassed(z, y mat.Matrix, n int) []float64 {
	const trials = 24
	passed, squares := make([]float64, y.Cols/widthStep), make([]float64, z.Rows)
	rank := min(ints.CeilDiv(typicalK*z.Rows, n), z.Rows-1)
	for _, q := range pick.Spread(z.Rows, trials) {
		for i := range squares {
			squares[i] = asm.SquaredDistance(z.Row(i), 1, z.Row(q), 1, nil)
		}
		limit := slices.Sorted(slices.Values(squares))[rank]
		for i := range squares {
			sum := 0.0
			for w := 0; w < len(passed) && i != q; w++ {
				lo, hi := w*widthStep, (w+1)*widthStep
				if sum += asm.SquaredDistance(y.Row(i)[lo:hi], 1, y.Row(q)[lo:hi], 1, nil); sum > limit*(1+math.Sqrt(roundoff)) {
					break
				}
				passed[w] += typicalK / float64(rank*trials)
			}
		}
	}
	return passed
}
