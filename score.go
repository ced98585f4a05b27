package pangolin

import (
	"context"

	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

const detectAnomalies = "score anomalies, which needs a detector"

// WithFalseAlarmRate returns a detector that shares m's memory and gives the same
// scores, with the threshold for another rate.
func (m *Model) WithFalseAlarmRate(rate float64) (*Model, error) {
	d, err := able[detector](m, detectAnomalies)
	if err != nil {
		return nil, err
	}
	if d.Detector, err = d.WithFalseAlarmRate(rate); err != nil {
		return nil, err
	}
	c := *m
	c.estimator = d
	return &c, nil
}

// Score judges one row, or with a Window that many rows end to end. It blames as many
// columns as dst.Blamed has places.
func (m *Model) Score(dst *anomaly.Result, x []float32) error {
	d, err := able[detector](m, detectAnomalies)
	if err != nil {
		return err
	}
	return d.Score(dst, x)
}

// ScoreBatch is [Model.Score] for each row of data. With a Window, the rows are a
// series from its start.
func (m *Model) ScoreBatch(ctx context.Context, dst []anomaly.Result, data *dataset.Data) error {
	s, err := m.NewStream()
	if err != nil {
		return err
	}
	return s.ScoreBatch(ctx, dst, data)
}

// A Stream judges a series as its rows arrive, in constant memory. It serves one
// goroutine at a time.
type Stream struct {
	model  *Model
	series *anomaly.Stream
}

// NewStream returns a stream at the start of a series.
func (m *Model) NewStream() (*Stream, error) {
	d, err := able[detector](m, detectAnomalies)
	if err != nil {
		return nil, err
	}
	return &Stream{m, d.NewStream()}, nil
}

// Reset starts a new series, as after a gap in time.
func (s *Stream) Reset() { s.series.Reset() }

// Score judges the next row.
func (s *Stream) Score(dst *anomaly.Result, x []float32) error { return s.series.Score(dst, x) }

// ScoreBatch judges the next rows.
func (s *Stream) ScoreBatch(ctx context.Context, dst []anomaly.Result, data *dataset.Data) error {
	in, err := s.model.input(data)
	if err != nil {
		return err
	}
	x := data.X
	if in.columns != nil {
		x = in.ordered(mat.New(in.Dims()), 0)
	}
	return s.series.ScoreBatch(ctx, dst, x, in.origin)
}
