package anomaly

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Result is the verdict on one row. Until a series has filled its first window, Score
// and Percentile are NaN, and so are the numbers of each Blame, whose Column is −1.
type Result struct {
	Score      float64 // higher is stranger
	Anomaly    bool    // the score is above the threshold
	Percentile float64 // the share of normal rows that score lower, from 0 to 100

	// Blamed is filled with the columns most to blame, the worst first. Its length says
	// how many are wanted, and is cut to the number of columns. Left nil, it costs nothing.
	Blamed []Blame
}

// A workspace is the memory that judging a row takes.
type workspace struct {
	z, y      []float32 // scaled; and whitened too
	exact     []float64
	neighbors []knn.Neighbor
	patch     patch
	inquiry   inquiry
}

// Score judges one row. With a Window, x holds that many rows end to end, the oldest
// first, which a [Stream] keeps for the caller. After the first call it allocates
// nothing, and it never starts a goroutine.
func (d *Detector) Score(dst *Result, x []float32) error {
	if dst == nil {
		return fmt.Errorf("%w: the destination is nil", ErrShape)
	}
	if len(x) != d.rows.Cols && d.config.Window > 1 {
		return fmt.Errorf("%w: there are %d values, and a window is %d rows of %d; a Stream takes a row at a time", ErrShape, len(x), d.config.Window, d.Width())
	}
	if err := check.Width("the row", len(x), d.rows.Cols); err != nil {
		return err
	}
	if err := d.config.checkValues(mat.Of(d.config.span(), d.Width(), x)); err != nil {
		return err
	}
	return d.judge(dst, x, nil)
}

// judge is Score for a window that has been checked, and is relative to origin.
func (d *Detector) judge(dst *Result, x []float32, origin []float64) (err error) {
	w := d.workspaces.Get()
	defer d.workspaces.Put(w)
	w.z = scratch.Resize(w.z, len(x))
	d.scaling.apply(w.z, x, origin)

	y := w.z
	if d.whitening != nil {
		w.y = scratch.Resize(w.y, len(x))
		y = w.y
		d.whitening.apply(y, w.z, &w.exact)
	}

	var score float64
	if d.config.Measure != nil {
		score, err = d.config.Measure.Strangeness(w.z)
	} else if w.neighbors, err = d.index.Search(w.neighbors, y, d.config.K); err == nil {
		score = d.distance(&w.patch, y, w.neighbors)
	}
	if err == nil {
		d.conclude(dst, score, w, window{x, origin, w.z})
	}
	return err
}

// distance returns the score of z, given its neighbours.
func (d *Detector) distance(p *patch, z []float32, neighbors []knn.Neighbor) float64 {
	p.rows = p.rows[:0]
	for _, n := range neighbors {
		p.rows = append(p.rows, d.rows.Row(n.ID))
	}
	if d.config.Plain {
		return p.meanDistance(z)
	}
	return p.distance(z)
}

// conclude sets dst to the verdict on a window of the given score.
func (d *Detector) conclude(dst *Result, score float64, w *workspace, x window) {
	*dst = Result{score, !(score <= d.Threshold()), d.normal.percentile(score), d.wanted(dst)}
	switch {
	case len(dst.Blamed) == 0:
	case d.whitening != nil:
		d.blameWhitened(dst.Blamed, &w.inquiry, &w.patch, x)
	default:
		d.blame(dst.Blamed, &w.inquiry, x)
	}
}

// postpone sets dst to the verdict on a row that has too few before it.
func (d *Detector) postpone(dst *Result) {
	nan := math.NaN()
	*dst = Result{Score: nan, Percentile: nan, Blamed: d.wanted(dst)}
	for i := range dst.Blamed {
		dst.Blamed[i] = Blame{Column: -1, Value: nan, Expected: nan, Share: nan}
	}
}

func (d *Detector) wanted(dst *Result) []Blame { return dst.Blamed[:min(len(dst.Blamed), d.Width())] }

// ScoreBatch judges each row of x, with the results of [Detector.Score]. With a
// Window, the rows are a series from its start. Origin, unless nil, is added to each
// row, as in package dataset.
func (d *Detector) ScoreBatch(ctx context.Context, dst []Result, x mat.Matrix, origin []float64) error {
	return d.NewStream().ScoreBatch(ctx, dst, x, origin)
}

func (d *Detector) checkBatch(dst []Result, x mat.Matrix, origin []float64) error {
	if err := cmp.Or(check.Room(len(dst), x.Rows), check.Shape("the data", x, x.Rows, d.Width()), checkOrigin(origin, d.Width())); err != nil {
		return err
	}
	return d.config.checkValues(x)
}

// judgeSeries judges each window of the rows that series holds end to end.
func (d *Detector) judgeSeries(ctx context.Context, dst []Result, series []float32, origin []float64) (err error) {
	z := mat.New(len(dst), d.rows.Cols)
	at := func(i int) window { return window{series[i*d.Width():][:z.Cols], origin, z.Row(i)} }
	for i := range dst {
		d.scaling.apply(z.Row(i), at(i).x, origin)
	}
	y := z
	if d.whitening != nil {
		y = mat.New(z.Rows, z.Cols)
		if err := d.whitenRows(ctx, y, z); err != nil {
			return err
		}
	}
	scores := make([]float64, len(dst))
	var neighbors [][]knn.Neighbor
	if d.config.Measure != nil {
		err = d.config.Measure.StrangenessBatch(ctx, scores, z)
	} else {
		neighbors, err = d.index.SearchBatch(ctx, nil, y, d.config.K)
	}
	if err != nil {
		return err
	}
	return eachRow(ctx, d.config.Workers, len(dst), func(i int) {
		w := d.workspaces.Get()
		defer d.workspaces.Put(w)
		if neighbors != nil {
			scores[i] = d.distance(&w.patch, y.Row(i), neighbors[i])
		}
		d.conclude(&dst[i], scores[i], w, at(i))
	})
}
