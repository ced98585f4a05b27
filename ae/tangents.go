package ae

// The tangents at x are the leading right singular vectors of the encoder's
// Jacobian J: the directions in which the code changes most (Rifai, Dauphin,
// Vincent, Bengio and Muller 2011, The Manifold Tangent Classifier).

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/ae/internal/jacobian"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// A workspace is one goroutine's memory for finding tangents.
type workspace struct {
	solver *jacobian.Solver
	job    jacobian.Job
}

func (m *Model) borrowSolver(k, rows int) *workspace {
	s := m.solvers.Get()
	if !s.solver.Suits(k, rows) {
		s.solver = jacobian.New(m.encoder(), k, rows)
	}
	return s
}

// Tangents sets the K rows of dst to the leading tangents at x, and values to their
// K singular values, in falling order. K can be anything up to the input's width.
//
// The rows are orthonormal, and the largest entry of each is positive. Past J's
// rank the values are 0, but for rounding, and the rows are directions that the
// encoder ignores. Each triplet's residual ‖Jᵀu − σv‖ is at most about
// 10⁻⁴σ + 10⁻⁵σ₁. After the first call with a given K, it allocates nothing.
func (m *Model) Tangents(dst mat.Matrix, values, x []float32) error {
	if err := m.checkTangents(dst, mat.RowVector(values), mat.RowVector(x)); err != nil || len(values) == 0 {
		return err
	}
	s := m.borrowSolver(len(values), 1)
	s.job = jacobian.Job{Vectors: dst, Values: mat.RowVector(values), X: mat.RowVector(x)}
	err := s.solver.Run(context.Background(), &s.job)
	s.job = jacobian.Job{}
	m.solvers.Put(s)
	return err
}

// TangentsBatch is Tangents for each of the n rows of x. Values is n×K, and dst has
// n·K rows, with each point's together. Its own memory does not grow with n.
func (m *Model) TangentsBatch(ctx context.Context, dst, values, x mat.Matrix) error {
	if err := m.checkTangents(dst, values, x); err != nil || values.Cols == 0 {
		return err
	}
	job := &jacobian.Job{Vectors: dst, Values: values, X: x}
	workers := min(par.Workers(m.config.Workers), x.Rows)
	return par.Each(ctx, workers, workers, func(_, _ int) error {
		s := m.borrowSolver(values.Cols, ints.CeilDiv(x.Rows, workers))
		defer m.solvers.Put(s)
		return s.solver.Run(ctx, job)
	})
}

// TangentsAbove is Tangents, but keeps only those whose singular values exceed the
// threshold, and returns their number. The other rows and values become 0.
// For a manifold auto-encoder, whose values lie near 1 or 0, a threshold of 0.5 suits.
func (m *Model) TangentsAbove(dst mat.Matrix, values, x []float32, threshold float32) (int, error) {
	if err := check.Amount("the threshold", float64(threshold)); err != nil {
		return 0, err
	}
	if err := m.Tangents(dst, values, x); err != nil {
		return 0, err
	}
	return keepAbove(dst, values, threshold), nil
}

// TangentsAboveBatch is TangentsAbove for each row of x, laid out as by TangentsBatch.
// A row's count is that of its values that are not 0.
func (m *Model) TangentsAboveBatch(ctx context.Context, dst, values, x mat.Matrix, threshold float32) error {
	if err := check.Amount("the threshold", float64(threshold)); err != nil {
		return err
	}
	if err := m.TangentsBatch(ctx, dst, values, x); err != nil || values.Cols == 0 {
		return err
	}
	for i := range x.Rows {
		keepAbove(dst.Slice(i*values.Cols, (i+1)*values.Cols), values.Row(i), threshold)
	}
	return nil
}

// JacobianNorms sets dst[i] to ‖J‖² at row i of x: the sum of all the squared singular
// values. It is exact. One layer costs no more than encoding, and a deeper encoder
// as much as encoding a row for each unit of the code or the input, whichever are fewer.
func (m *Model) JacobianNorms(ctx context.Context, dst []float32, x mat.Matrix) error {
	if err := cmp.Or(check.Shape("the input", x, x.Rows, m.Width()), check.Shape("the destination", mat.Of(len(dst), 1, dst), x.Rows, 1)); err != nil {
		return err
	}
	if err := check.Finite(x); err != nil {
		return err
	}
	if err := jacobian.SquaredNorms(ctx, m.encoder(), dst, x, m.config.Workers); err != nil {
		return err
	}
	if _, row, found := check.NonFinite(mat.RowVector(dst)); found {
		return jacobian.Overflow(row)
	}
	return nil
}

func (m *Model) checkTangents(dst, values, x mat.Matrix) error {
	width, k := m.Width(), values.Cols
	if k > width {
		return fmt.Errorf("%w: rows of %d columns cannot have %d tangents", ErrShape, width, k)
	}
	if err := cmp.Or(
		check.Shape("the input", x, x.Rows, width),
		check.Shape("the values", values, x.Rows, k),
		check.Shape("the destination", dst, x.Rows*k, width),
	); err != nil {
		return err
	}
	return check.Finite(x)
}

func keepAbove(vectors mat.Matrix, values []float32, threshold float32) (count int) {
	for count < len(values) && values[count] > threshold {
		count++
	}
	clear(values[count:])
	vectors.Slice(count, vectors.Rows).Zero()
	return count
}
