package atlas

// Local PCA stacks the differences from a point x to its k nearest other rows. Their
// right singular vectors are the directions at x, and s/√k is the spread along each
// (Vincent and Bengio 2003, Manifold Parzen Windows).

import (
	"errors"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// A PCA finds the principal directions of one neighbourhood at a time. It keeps its
// buffers, and serves one goroutine. The zero value is ready.
type PCA struct {
	factoriser mat.Factoriser
	z          mat.Matrix
	centre     mat.Matrix
}

// A spread under this share of the greatest is rounding error.
const leastSpread = 1e-5

// Fit sets the rows of directions to the leading principal directions of some of x's
// rows about the centre, or about their mean if it is nil. Spreads receives the
// root mean square along each. Past the neighbourhood's rank, both are zero.
func (p *PCA) Fit(directions mat.Matrix, spreads, centre []float32, x mat.Matrix, neighbors []int32) error {
	k := min(len(spreads), len(neighbors), x.Cols)
	directions.Slice(k, directions.Rows).Zero()
	clear(spreads)
	if len(neighbors) == 0 {
		return nil
	}
	origin := centre
	if centre == nil {
		origin = x.Row(int(neighbors[0])) // so that the mean is taken of small numbers
	}
	p.z.Resize(len(neighbors), x.Cols)
	setDifferences(p.z, origin, x, neighbors)
	if z := p.z.Block(); centre == nil {
		p.centre.Resize(1, z.Cols)
		p.centre.Zero()
		asm.AddColumnSums(p.centre.Data, z)
		asm.Combine(z, 1, z, -1/float32(z.Rows), asm.Repeat(p.centre.Data, z.Rows))
	}
	p.factoriser.Workers = 1
	if err := p.factoriser.SVD(mat.Matrix{}, spreads[:k], directions.Slice(0, k), p.z); errors.Is(err, mat.ErrNotFinite) {
		return fmt.Errorf("%w: the distances between rows overflow float32", check.ErrValue)
	} else if err != nil {
		return err
	}
	for j := k - 1; j >= 0; j-- {
		if spreads[j] <= leastSpread*spreads[0] {
			spreads[j] = 0
			clear(directions.Row(j))
		}
		spreads[j] /= float32(math.Sqrt(float64(len(neighbors))))
	}
	return nil
}

// setDifferences sets z to some of x's rows less the origin.
func setDifferences(z mat.Matrix, origin []float32, x mat.Matrix, rows []int32) {
	mat.Gather(z, x, rows)
	asm.Combine(z.Block(), 1, z.Block(), -1, asm.Repeat(origin, z.Rows))
}
