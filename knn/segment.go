package knn

import (
	"context"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// A segment is a set of rows with the means to search them. Once prepared, it never changes.
type segment struct {
	rows   mat.Matrix
	ids    idList
	metric Metric
	scales []float64 // the metric's factor for each row, or nil if all are 1
	finder finder
}

// A finder offers each probe every row of a part that may lie within its limit.
type finder interface {
	find(s *searcher, p *part, probes []*probe)
	strategy() Strategy
}

// valuesPerTask is the size of the pieces in which threads share a pass over rows.
const valuesPerTask = 1 << 18

// eachRun calls do, in parallel, for runs of rows that start on multiples of step.
func eachRun(ctx context.Context, workers int, x mat.Matrix, step int, do func(lo, hi, worker int)) error {
	return tryEachRun(ctx, workers, x, step, func(lo, hi, worker int) error {
		do(lo, hi, worker)
		return nil
	})
}

// tryEachRun is eachRun for work that can fail. It returns the first run's error.
func tryEachRun(ctx context.Context, workers int, x mat.Matrix, step int, do func(lo, hi, worker int) error) error {
	run := step * max(1, valuesPerTask/step/x.Cols)
	return par.Each(ctx, workers, ints.CeilDiv(x.Rows, run), func(task, worker int) error {
		return do(task*run, min((task+1)*run, x.Rows), worker)
	})
}

// gather copies the live rows of parts into a segment that is not yet prepared.
func gather(ctx context.Context, parts []part, workers int) (*segment, error) {
	all, ids := snapshot{parts: parts}, liveIDs(parts)
	rows := mat.New(len(ids), parts[0].rows.Cols)
	err := eachRun(ctx, workers, rows, 1, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			copy(rows.Row(i), all.row(ids[i]))
		}
	})
	return &segment{rows: rows, ids: listIDs(ids)}, err
}

func (g *segment) prepare(ctx context.Context, config Config) (err error) {
	if g.metric = config.Metric; g.metric != Euclidean {
		g.scales = make([]float64, g.rows.Rows)
		err = eachRun(ctx, config.Workers, g.rows, 1, func(lo, hi, _ int) {
			for i := lo; i < hi; i++ {
				g.scales[i] = g.metric.scale(g.rows.Row(i))
			}
		})
	}
	if err == nil {
		g.finder, err = chooseFinder(ctx, g, config)
	}
	return err
}

// subset copies some rows and their scales.
func (g *segment) subset(rows []int32) *segment {
	some := &segment{rows: mat.New(len(rows), g.rows.Cols), metric: g.metric}
	mat.Gather(some.rows, g.rows, rows)
	for i := 0; g.scales != nil && i < len(rows); i++ {
		some.scales = append(some.scales, g.scales[rows[i]])
	}
	return some
}

// squaredGap returns the squared distance between two scaled rows.
func (g *segment) squaredGap(a, b int) float64 {
	return asm.SquaredDistance(g.rows.Row(a), g.scale(a), g.rows.Row(b), g.scale(b), nil)
}

func (g *segment) scale(row int) float64 {
	if g.scales == nil {
		return 1
	}
	return g.scales[row]
}

// value returns an element of a scaled row, as narrow rounds it.
func (g *segment) value(row, column int) float32 {
	v := g.rows.Data[row*g.rows.Stride+column]
	if g.scales != nil {
		return float32(g.scales[row] * float64(v))
	}
	return v
}
