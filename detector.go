package pangolin

import (
	"context"

	"github.com/pangolin-ml/pangolin/anomaly"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// Detector is the [Method] that flags rows unlike the training rows, which should be
// nearly all normal. It ignores their labels. The zero Detector suits most tables.
type Detector struct {
	// These are as in [anomaly.Config].
	FalseAlarmRate float64
	Window         int
	K              int
	Plain          bool
	KeepAll        bool
	MaxRows        int
	Workers        int
	Progress       func(done, total int)

	// On, unless nil, gives the score in place of the nearest rows: an [AutoEncoder] by
	// its reconstruction error, a [Density] by its negated logarithm, or an [Energy].
	On Method
	// Base, unless nil, is a model of one of those kinds that was trained on other
	// rows of the same columns. It keeps its scaling, and is saved with the detector.
	Base *Model
	// Train, unless nil, is called in place of [Train] to fit the model that gives the score.
	Train func(ctx context.Context, data *dataset.Data, c Config) (*Model, error)
}

func (d Detector) scaling(data *dataset.Data) Scaling {
	if d.Base != nil {
		return d.Base.Scaling()
	}
	return usualScaling(data)
}

func (d Detector) fit(ctx context.Context, m *Model, data *dataset.Data, _ bool) (err error) {
	c := anomaly.Config{
		FalseAlarmRate: d.FalseAlarmRate, Window: d.Window, K: d.K, Plain: d.Plain, KeepAll: d.KeepAll, MaxRows: d.MaxRows,
		Columns: data.Columns, Origin: data.Origin, Workers: d.Workers, Progress: d.Progress,
	}
	learns := d.On != nil || d.Train != nil
	switch {
	case d.Base != nil && (learns || d.Window > 1 || m.Scaling() != d.Base.Scaling()):
		return check.BadConfig("a detector's Base keeps its own scaling, and excludes On, Train and a Window above 1")
	case d.Plain && (learns || d.Base != nil):
		return check.BadConfig("Plain does not apply to a detector that rests on another model")
	case d.Base != nil:
		if c.Measure, err = borrowMeasure(d.Base, m); err != nil {
			return err
		}
		c.Scaling = d.Base.scaler.forDetector()
	case m.Scaling() != ScaleStandard || !m.Shape().IsZero():
		c.Scaling = m.scaler.forDetector()
	} // and otherwise it standardises for itself, once it has set strange rows aside
	if learns {
		c.Learn = func(ctx context.Context, z mat.Matrix) (anomaly.Measure, error) { return d.learn(ctx, m, z) }
	}
	fitted, err := anomaly.Fit(ctx, data.X, c)
	m.estimator, m.workers = detector{fitted}, d.Workers
	return err
}

// learn fits On to the scaled windows of m's rows.
func (d Detector) learn(ctx context.Context, m *Model, z mat.Matrix) (anomaly.Measure, error) {
	rows, train := &dataset.Data{X: z}, d.Train
	if d.Window <= 1 {
		rows.Shape = m.Shape()
	}
	if train == nil {
		train = Train
	}
	model, err := train(ctx, rows, Config{Method: d.On, Scaling: m.Scaling(), Consume: true})
	if err != nil {
		return nil, err
	}
	return newMeasure(model)
}

func (s *scaler) forDetector() *anomaly.Scaling {
	var d anomaly.Scaling
	for j, origin := range s.origin {
		d.Centre, d.Unit = append(d.Centre, origin+float64(s.shift[j])), append(d.Unit, float64(s.spread[j]))
	}
	return &d
}

// A detector is the estimator that a Detector fits. Unlike the others it takes rows
// unscaled, so that package anomaly can use its part of the file alone.
type detector struct{ *anomaly.Detector }

func (detector) kind() string                     { return anomaly.Kind }
func (d detector) file() (*modelfile.File, error) { return d.File() }
func (d detector) withWorkers(n int) estimator    { return detector{d.WithWorkers(n)} }

func loadDetector(m *Model, f *modelfile.File) (estimator, error) {
	loaded, err := anomaly.FromFile(f, loadMeasure)
	if err != nil {
		return nil, err
	}
	return detector{loaded}, damaged(check.Width("the detector", loaded.Width(), m.Width()))
}

// Detector returns the estimator, for its settings and threshold, or nil if it is of
// another kind. Its queries take rows in the input's units.
func (m *Model) Detector() *anomaly.Detector {
	d, _ := m.estimator.(detector)
	return d.Detector
}

// Base returns the model that a detector rests on, or nil. It takes scaled windows.
func (m *Model) Base() *Model {
	if d := m.Detector(); d != nil && d.Config().Measure != nil {
		return d.Config().Measure.(measure).model
	}
	return nil
}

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
