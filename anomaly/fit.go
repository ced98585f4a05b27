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

	clocks := findClocks(x, c)
	x = stopClocks(x, clocks)
	t, err := newTraining(x, c)
	if err != nil {
		return nil, err
	}
	if !t.series {
		t.dropCopies()
		if err := t.noticeSeries(ctx); err != nil {
			return nil, err
		}
	}
	aside, err := t.screen(ctx)
	if err != nil {
		return nil, err
	}
	scaling := fitScaling(x, t.ends, c)
	for _, j := range clocks {
		scaling.Unit[j] = clockUnit
	}
	if err := t.scale(ctx, scaling); err != nil {
		return nil, err
	}
	d := &Detector{config: c, scaling: scaling, aside: aside, rows: t.rows, workspaces: new(scratch.Pool[workspace])}
	d.config.K = min(c.K, d.rows.Rows-1)
	rest := t.restOnNeighbors
	if c.Learn != nil || c.Measure != nil {
		rest = t.restOnMeasure
	}
	if err := rest(ctx, d); err != nil {
		return nil, err
	}
	slices.Sort(d.normal)
	d.callWitnesses()
	d.config.Learn, d.config.Origin, d.config.Scaling, d.config.Progress, d.config.KeepClocks = nil, nil, nil, nil, false
	return d, nil
}

// A training is the windows that a detector learns from.
type training struct {
	config Config
	x      mat.Matrix
	rows   mat.Matrix // each is a window, scaled
	ends   []int      // the last row of each in x, in rising order
	// gap is how far apart two must end for one to stand as unseen by the other. In a
	// series that can be more than a window, since its values change slowly.
	gap    int
	series bool
}

func newTraining(x mat.Matrix, c Config) (*training, error) {
	span := c.span()
	t := &training{config: c, x: x, ends: pick.Spread(x.Rows-span+1, c.MaxRows), gap: 1}
	if float64(len(t.ends))*float64(span*x.Cols) > maxValues {
		return nil, check.BadConfig("%d windows of %d values are more than %d values; lower MaxRows or Window", len(t.ends), span*x.Cols, maxValues)
	}
	if c.Window > 0 {
		t.asSeries()
	}
	for i := range t.ends {
		t.ends[i] += span - 1
	}
	return t, nil
}

func (t *training) asSeries() { t.series, t.gap = true, max(t.config.span(), t.x.Rows/50) }

// scale sets the rows from the ends.
func (t *training) scale(ctx context.Context, s Scaling) error {
	span, width := t.config.span(), t.x.Cols
	t.rows.Resize(len(t.ends), span*width)
	return eachRow(ctx, t.config.Workers, len(t.ends), func(i int) {
		for step := range span {
			s.apply(t.rows.Row(i)[step*width:], t.x.Row(t.ends[i]-span+1+step), t.config.Origin)
		}
	})
}

// restOnNeighbors gives d its index, and each row's score among the others.
func (t *training) restOnNeighbors(ctx context.Context, d *Detector) (err error) {
	if d.config.Window > 1 && !d.config.Plain && d.rows.Cols <= mostWhitened {
		if d.whitening, err = fitWhitening(ctx, d.rows, d.config.Workers); d.whitening != nil {
			err = d.whitenRows(ctx, d.rows, d.rows)
		}
		if err != nil {
			return err
		}
	}
	all, err := t.newPool(ctx, t.rows, t.ends)
	if err != nil {
		return err
	}
	d.index, d.normal = all.Index, make(normalScores, d.rows.Rows)
	return t.leaveOut(ctx, all, d.config.K, func(i int, neighbors []knn.Neighbor) {
		w := d.workspaces.Get()
		defer d.workspaces.Put(w)
		d.normal[i] = d.distance(&w.patch, d.rows.Row(i), neighbors)
	})
}

// restOnMeasure gives d its measure, and the scores of rows that the measure has not seen.
func (t *training) restOnMeasure(ctx context.Context, d *Detector) (err error) {
	measure, unseen := t.config.Measure, d.rows
	if measure == nil {
		fitted, held := t.split()
		if len(fitted) == 0 {
			return errTooFew()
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
	d.rows = pick.Rows(d.rows, pick.Spread(d.rows.Rows, witnesses))
	return nil
}

// split holds out a quarter of the windows: from all through a table, or the end of a series.
func (t *training) split() (fitted, held []int) {
	n := len(t.ends)
	held = pick.Spread(n, max(n/4, 1))
	if t.series {
		for i := range held {
			held[i] = n - len(held) + i
		}
	}
	for i, end := range t.ends {
		_, isHeld := slices.BinarySearch(held, i)
		if !isHeld && (!t.series || end+t.gap <= t.ends[held[0]]) {
			fitted = append(fitted, i)
		}
	}
	return fitted, held
}
