package ae

import (
	"context"

	"github.com/pangolin-ml/pangolin/mat"
)

// EstimateDim cannot estimate the dimension yet, and asks for it.
func EstimateDim(ctx context.Context, x mat.Matrix, workers int) (int, error) {
	return 0, configError("the Rank term needs Dim")
}
