package ae

import "github.com/pangolin-ml/pangolin/internal/training"

// A Source hands out training rows in any order, so that they can be scaled on
// the way, or kept in another form. Only the goroutine that called FitSource calls it.
//
//	Dims() (rows, cols int)
//	Gather(dst mat.Matrix, rows []int) // copies row rows[i] to row i of dst
type Source = training.Source
