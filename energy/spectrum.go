package energy

// The Hessian is H = (I − A)/σ², with A = ∇²φ. The network sees a row only through its
// first layer, so A is zero outside the span of that layer's weights. The spectrum is
// therefore taken whole, in a basis of that span: it is exact however the eigenvalues
// crowd together, and on wide rows it costs no more than on rows as wide as the layer.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/nn"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// Spectrum sets values to the K least eigenvalues of the Hessian at x, in rising order.
// K can be anything up to the input's width, or 4,096. Unless dst has no rows, its K
// rows receive the eigenvectors, which are orthonormal and have their largest entries
// positive. After the first call with a given K, it allocates nothing.
func (m *Model) Spectrum(dst mat.Matrix, values, x []float32) error {
	return m.solveRow(eigenvalues, dst, values, x)
}

// SpectrumBatch is Spectrum for each of the n rows of x. Values is n×K, and dst has no
// rows or n·K, with each point's together. Its own memory does not grow with n.
func (m *Model) SpectrumBatch(ctx context.Context, dst, values, x mat.Matrix) error {
	return m.solveBatch(ctx, eigenvalues, dst, values, x)
}

// Tangents is Spectrum, but gives for each eigenvalue λ its direction's flatness:
// 1 − λ/C, or 0 if that is negative. It is near 1 along the manifold and near 0
// across it. That makes the model a source of tangents for package tangentdist.
func (m *Model) Tangents(dst mat.Matrix, values, x []float32) error {
	return m.solveRow(flatness, dst, values, x)
}

// TangentsBatch is Tangents for each row of x, laid out as by SpectrumBatch.
func (m *Model) TangentsBatch(ctx context.Context, dst, values, x mat.Matrix) error {
	return m.solveBatch(ctx, flatness, dst, values, x)
}

// A reading is the form in which an eigenvalue is reported.
type reading bool

const eigenvalues, flatness reading = false, true

// read turns an eigenvalue a of A into a reading.
func (m *Model) read(r reading, a float32) float64 {
	value := m.bowl() * (1 - float64(a))
	if r == flatness {
		return max(0, 1-value/m.curvature)
	}
	return value
}

func (m *Model) solveRow(r reading, dst mat.Matrix, values, x []float32) error {
	if err := m.checkSpectrum(dst, mat.RowVector(values), mat.RowVector(x)); err != nil || len(values) == 0 {
		return err
	}
	return m.solve(r, dst, values, x, 0)
}

func (m *Model) solveBatch(ctx context.Context, r reading, dst, values, x mat.Matrix) error {
	if err := m.checkSpectrum(dst, values, x); err != nil || values.Cols == 0 {
		return err
	}
	return par.Each(ctx, m.config.Workers, x.Rows, func(row, _ int) error {
		var vectors mat.Matrix
		if dst.Rows > 0 {
			vectors = atlas.Part(dst, values.Cols, row)
		}
		return m.solve(r, vectors, values.Row(row), x.Row(row), row)
	})
}

func (m *Model) checkSpectrum(dst, values, x mat.Matrix) error {
	width, k := m.Width(), values.Cols
	if k > min(width, maxUnits) {
		return fmt.Errorf("%w: rows of %d columns give at most %d directions, not %d", ErrShape, width, min(width, maxUnits), k)
	}
	err := cmp.Or(check.Shape("the input", x, x.Rows, width), check.Shape("the values", values, x.Rows, k))
	if err == nil && dst.Rows != 0 {
		err = check.Shape("the destination", dst, x.Rows*k, width)
	}
	if err != nil {
		return err
	}
	return check.Finite(x)
}

func (m *Model) solve(r reading, dst mat.Matrix, values, x []float32, row int) error {
	s := m.solvers.Get()
	defer m.solvers.Put(s)
	s.form(m, len(values), x)
	if err := s.leading(dst, values); err != nil {
		return solverError(row, err)
	}
	for i, a := range values {
		values[i] = float32(m.read(r, a))
	}
	if _, _, found := check.NonFinite(mat.RowVector(values)); found {
		return overflow(row)
	}
	return nil
}

func solverError(row int, err error) error {
	if errors.Is(err, mat.ErrNotFinite) {
		return overflow(row)
	}
	return fmt.Errorf("the spectrum of row %d: %w", row, err)
}

// A solver holds A at one row, in an orthonormal basis.
type solver struct {
	mat.Factoriser
	basis, a, vectors mat.Matrix
	hessian           *nn.Hessian
}

// form sets s.a to A at x, in a basis that holds its k leading eigenvectors. Any of those may
// have the eigenvalue 0, so the basis takes in k directions that the network does not see.
func (s *solver) form(m *Model, k int, x []float32) {
	if side := min(len(x), m.net[0].Units()+k); s.basis.Rows != side {
		s.Workers, s.basis, s.a = 1, mat.New(side, len(x)), mat.New(side, side)
		if side < len(x) {
			mat.Copy(s.basis.Slice(0, side-k), m.net[0].Matrix())
			s.Complete(s.basis, 0)
		} else {
			for i := range side {
				s.basis.Set(i, i, 1)
			}
		}
		s.hessian = nn.NewHessian(m.net, s.basis)
	}
	m.enter(mat.RowVector(s.hessian.Input()), mat.RowVector(x))
	s.hessian.Form(s.a)
}

// leading finds A's greatest eigenvalues, and their vectors if dst has rows.
func (s *solver) leading(dst mat.Matrix, values []float32) error {
	s.vectors.Resize(dst.Rows, s.a.Rows)
	if err := s.Eigen(values, s.vectors, s.a); err != nil || dst.Rows == 0 {
		return err
	}
	s.Mul(dst, s.vectors, s.basis)
	mat.Orient(dst)
	return nil
}

// measureCurvature returns the median of the Hessian's greatest eigenvalue at the first
// rows of x. It is at least the bowl's, so that a step of denoising cannot overshoot in the tails.
func (m *Model) measureCurvature(ctx context.Context, x mat.Matrix) (float64, error) {
	const mostRows = 31
	var s solver
	greatest := make([]float64, min(x.Rows, mostRows))
	for row := range greatest {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		s.form(m, 1, x.Row(row))
		values := make([]float32, s.a.Rows)
		if err := s.leading(mat.Matrix{}, values); err != nil {
			return 0, solverError(row, err)
		}
		greatest[row] = m.read(eigenvalues, values[len(values)-1])
	}
	slices.Sort(greatest)
	return max(m.bowl(), greatest[len(greatest)/2]), nil
}
