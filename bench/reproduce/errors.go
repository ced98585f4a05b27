package main

import (
	"context"
	"fmt"

	"github.com/pangolin-ml/pangolin/mat"
)

var (
	testError  = column{"Test error", "%.2f%%"}
	errorCount = column{"Errors", "%.4g"}
)

type batchClassifier interface {
	ClassifyBatch(ctx context.Context, classes []int, probabilities, queries mat.Matrix) error
}

func (m images) errorsOf(ctx context.Context, c batchClassifier) (errors int, err error) {
	classes := make([]int, m.x.Rows)
	err = c.ClassifyBatch(ctx, classes, mat.Matrix{}, m.x)
	for i, class := range classes {
		if class != m.labels[i] {
			errors++
		}
	}
	return errors, err
}

func (m images) errorRate(errors int) string {
	return fmt.Sprintf("%.2f%% (%d)", 100*float64(errors)/float64(m.x.Rows), errors)
}

// scored returns the outcome of so many errors on these rows.
func (m images) scored(errors int, note string) outcome {
	return outcome{figures{testError: 100 * float64(errors) / float64(m.x.Rows), errorCount: float64(errors)}, note}
}
