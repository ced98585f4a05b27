package ae

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// EstimateDim estimates the dimension of the manifold that the rows of x lie near.
// Workers caps the threads; 0 means GOMAXPROCS.
//
// It takes the principal variances of ever larger neighbourhoods, until some stand
// clear of the rest. If none ever do, as in images, it takes the rate at which
// neighbourhoods fill with rows, which runs low above a dimension of about 10. The
// result is at least 1, and does not depend on the data's scale, on repeated rows or
// on constant columns. Ten thousand rows are enough.
func EstimateDim(ctx context.Context, x mat.Matrix, workers int) (int, error) {
	if err := check.Shape("the data", x, x.Rows, x.Cols); err != nil {
		return 0, err
	}
	if x.Rows == 0 || x.Cols == 0 {
		return 0, fmt.Errorf("%w: the data is %d×%d, and has no dimension", ErrShape, x.Rows, x.Cols)
	}
	if err := cmp.Or(check.Count("Workers", workers), check.Finite(x)); err != nil {
		return 0, err
	}
	return atlas.Dimension(ctx, x, workers)
}
