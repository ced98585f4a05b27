package anomaly

import (
	"context"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
)

// chunkRows returns how many rows of the given width to work on at once.
func chunkRows(width int) int { return min(max(1<<21/width, 1), 4096) }

// eachRow shares n rows among the workers.
func eachRow(ctx context.Context, workers, n int, do func(i int)) error {
	const taskRows = 8
	return par.Each(ctx, workers, ints.CeilDiv(n, taskRows), func(task, _ int) error {
		for i := task * taskRows; i < min((task+1)*taskRows, n); i++ {
			do(i)
		}
		return nil
	})
}
