package anomaly

import (
	"context"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Stream judges a series as its rows arrive, in constant memory. It serves one
// goroutine at a time, and any number may share a detector. A call that fails leaves
// it as it was.
type Stream struct {
	detector *Detector
	recent   []float32 // the last rows, end to end: at most a window less one
	origin   []float64 // theirs
}

// NewStream returns a stream at the start of a series.
func (d *Detector) NewStream() *Stream {
	return &Stream{detector: d, recent: make([]float32, 0, d.rows.Cols), origin: make([]float64, d.Width())}
}

// Reset starts a new series, as after a gap in time.
func (s *Stream) Reset() { s.recent = s.recent[:0] }

// Clone returns a stream that goes its own way from the same point.
func (s *Stream) Clone() *Stream {
	c := s.detector.NewStream()
	c.recent = append(c.recent, s.recent...)
	copy(c.origin, s.origin)
	return c
}

// Score judges the next row. Like [Detector.Score], it allocates nothing.
func (s *Stream) Score(dst *Result, x []float32) error {
	d := s.detector
	if dst == nil {
		return fmt.Errorf("%w: the destination is nil", ErrShape)
	}
	if err := check.Width("the row", len(x), d.Width()); err != nil {
		return err
	}
	if err := d.config.checkValues(mat.RowVector(x)); err != nil {
		return err
	}
	s.moveOrigin(nil)
	series := append(s.recent, x...)
	if len(series) < d.rows.Cols {
		d.postpone(dst)
	} else if err := d.judge(dst, series, nil); err != nil {
		return err
	}
	s.remember(series)
	return nil
}

// ScoreBatch judges the next rows. Origin, unless nil, is added to each.
func (s *Stream) ScoreBatch(ctx context.Context, dst []Result, x mat.Matrix, origin []float64) error {
	d := s.detector
	if err := d.checkBatch(dst, x, origin); err != nil {
		return err
	}
	next := s.Clone()
	next.moveOrigin(origin)
	var series []float32
	for lo, size := 0, chunkRows(d.rows.Cols); lo < x.Rows; lo += size {
		hi := min(lo+size, x.Rows)
		series = append(slices.Grow(series[:0], len(next.recent)+(hi-lo)*x.Cols), next.recent...)
		full := lo // the first row that ends a whole window
		for i := lo; i < hi; i++ {
			if series = append(series, x.Row(i)...); len(series) < d.rows.Cols {
				d.postpone(&dst[i])
				full++
			}
		}
		if err := d.judgeSeries(ctx, dst[full:hi], series, origin); err != nil {
			return err
		}
		next.remember(series)
	}
	*s = *next
	return nil
}

// remember keeps as much of the end of series as the next window needs.
func (s *Stream) remember(series []float32) {
	n := min(len(series), s.detector.rows.Cols-s.detector.Width())
	s.recent = append(s.recent[:0], series[len(series)-n:]...)
}

// moveOrigin makes the recent rows relative to origin, where nil stands for 0.
func (s *Stream) moveOrigin(origin []float64) {
	for j, from := range s.origin {
		to := 0.0
		if origin != nil {
			to = origin[j]
		}
		for i := j; from != to && i < len(s.recent); i += len(s.origin) {
			s.recent[i] = float32(float64(s.recent[i]) + (from - to))
		}
		s.origin[j] = to
	}
}
