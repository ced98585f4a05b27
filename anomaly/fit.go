package anomaly

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// Fit returns a detector of rows unlike those of x, which it neither changes nor keeps.
func Fit(ctx context.Context, x mat.Matrix, c Config) (*Detector, error) {
	c = c.withDefaults()
	if x.Cols < 1 {
		return nil, fmt.Errorf("%w: the data has no columns", ErrShape)
	}
	if err := cmp.Or(check.Shape("the data", x, x.Rows, x.Cols), c.check(x.Cols)); err != nil {
		return nil, err
	}
	// Each window needs another that shares no row with it.
	if least := 3*c.span() - 1; x.Rows < least {
		return nil, fmt.Errorf("%w: the data has %d rows, and a detector with a window of %d needs %d", ErrShape, x.Rows, c.span(), least)
	}
	if err := c.checkValues(x); err != nil {
		return nil, err
	}

	t := training{x: x, config: c, ends: pick.Spread(x.Rows-c.span()+1, c.MaxRows)}
	for i := range t.ends {
		t.ends[i] += c.span() - 1
	}
	t.config.K = min(c.K, len(t.ends)-1)
	d, err := t.screen(ctx)
	if err != nil {
		return nil, err
	}
	if c.Learn != nil || c.Measure != nil {
		if err := t.restOnMeasure(ctx, d); err != nil {
			return nil, err
		}
	}
	slices.Sort(d.normal)
	d.witnesses = newWitnesses(d.rows)
	d.config.Learn, d.config.Origin, d.config.Scaling, d.config.Progress = nil, nil, nil, nil
	return d, nil
}

// A training is the rows that a detector learns from.
type training struct {
	x      mat.Matrix
	config Config
	ends   []int // the last row of each window in use, in rising order
}

// index returns a detector that can search the windows, and has no threshold yet.
func (t *training) index(ctx context.Context) (d *Detector, err error) {
	span, width := t.config.span(), t.x.Cols
	d = &Detector{
		config:     t.config,
		scaling:    fitScaling(t.x, t.ends, t.config),
		rows:       mat.New(len(t.ends), span*width),
		workspaces: new(scratch.Pool[workspace]),
	}
	for i, end := range t.ends {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for step := range span {
			d.scaling.apply(d.rows.Row(i)[step*width:], t.x.Row(end-span+1+step), t.config.Origin)
		}
	}
	d.index, err = knn.Fit(ctx, d.rows, knn.Config{Borrow: true, Workers: t.config.Workers})
	return d, err
}

// gap returns how far apart two rows must be for one to stand as unseen by the other.
// In a series that is more than a window, since its values change slowly.
func (t *training) gap() int {
	if t.config.Window == 0 {
		return 1
	}
	return max(t.config.Window, t.x.Rows/50)
}

// leaveOut returns each window's score among those that are a gap or more away, and
// its squared distance to the last of its neighbours there.
func (t *training) leaveOut(ctx context.Context, d *Detector) (scores, reaches []float64, err error) {
	n := len(t.ends)
	scores, reaches = make([]float64, n), make([]float64, n)
	lists, reducers := make([]shortlist, min(d.chunkRows(), n)), make([]knn.Reducer, 0, n)
	for lo := 0; lo < n; lo += len(lists) {
		hi := min(lo+len(lists), n)
		reducers = reducers[:0]
		for i, end := range t.ends[lo:hi] {
			from, _ := slices.BinarySearch(t.ends, end-t.gap()+1)
			to, _ := slices.BinarySearch(t.ends, end+t.gap())
			if to-from == n {
				return nil, nil, fmt.Errorf("%w: too few windows share no rows to set a threshold", ErrShape)
			}
			lists[i].reset(t.config.K, from, to)
			reducers = append(reducers, &lists[i])
		}
		if err := d.index.ReduceBatch(ctx, reducers, d.rows.Slice(lo, hi)); err != nil {
			return nil, nil, err
		}
		err := d.eachRow(ctx, hi-lo, func(i int, w *workspace) {
			neighbors := lists[i].rows
			scores[lo+i], reaches[lo+i] = d.distance(&w.patch, d.rows.Row(lo+i), neighbors), neighbors[len(neighbors)-1].Distance
		})
		if err != nil {
			return nil, nil, err
		}
		if t.config.Progress != nil {
			t.config.Progress(hi, n)
		}
	}
	return scores, reaches, nil
}

// restOnMeasure gives d its measure, and the scores of rows that the measure has not seen.
func (t *training) restOnMeasure(ctx context.Context, d *Detector) (err error) {
	measure, unseen := t.config.Measure, d.rows
	if measure == nil {
		fitted, held := t.split()
		if len(fitted) == 0 {
			return fmt.Errorf("%w: too few rows to hold some out for the threshold", ErrShape)
		}
		if measure, err = t.config.Learn(ctx, pick.Rows(d.rows, fitted)); err != nil {
			return err
		}
		unseen = pick.Rows(d.rows, held)
	}
	d.config.Measure, d.normal = measure.WithWorkers(t.config.Workers), make(normalScores, unseen.Rows)
	if err := d.config.Measure.StrangenessBatch(ctx, d.normal, unseen); err != nil {
		return err
	}
	if slices.ContainsFunc(d.normal, isNotFinite) {
		return fmt.Errorf("%w: the measure gives a training row a score that is not finite", ErrValue)
	}
	const witnesses = 1024 // all that blame needs of the rows, in a model that should stay small
	d.rows, d.index = pick.Rows(d.rows, pick.Spread(d.rows.Rows, witnesses)), nil
	return nil
}

// split holds out a quarter of the windows: from all through a table, or the end of a series.
func (t *training) split() (fitted, held []int) {
	n := len(t.ends)
	held = pick.Spread(n, max(n/4, 1))
	if t.config.Window > 0 {
		for i := range held {
			held[i] = n - len(held) + i
		}
	}
	for i, end := range t.ends {
		_, isHeld := slices.BinarySearch(held, i)
		if !isHeld && (t.config.Window == 0 || end+t.gap() <= t.ends[held[0]]) {
			fitted = append(fitted, i)
		}
	}
	return fitted, held
}
