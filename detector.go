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
	KeepClocks     bool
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
		KeepClocks: d.KeepClocks || !m.Shape().IsZero(), Columns: data.Columns, Origin: data.Origin, Workers: d.Workers, Progress: d.Progress,
	}
	if err := m.fitScaler(ctx, data, nil); err != nil {
		return err
	}
	m.keepOrigin()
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
	case m.Scaling() == ScaleStandard && m.Shape().IsZero():
		// It standardises a table for itself, once it has set the strange rows aside.
	default:
		c.Scaling = m.scaler.forDetector()
	}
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
	d := anomaly.Scaling{Centre: s.exactCentre()}
	for _, spread := range s.spread {
		d.Unit = append(d.Unit, float64(spread))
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
