package anomaly

import (
	"slices"

	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/knn"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Detector judges rows. It is immutable, and safe to share between goroutines.
type Detector struct {
	config  Config
	scaling Scaling
	normal  normalScores
	aside   []int

	whitening *whitening // nil unless windows are compared through one
	rows      mat.Matrix // training windows, scaled and whitened
	index     *knn.Index // of the rows; nil if there is a measure

	witnesses  witnesses // none if there is a whitening
	workspaces *scratch.Pool[workspace]
}

// Config returns the settings, with the automatic ones filled in, the Measure among
// them, and without Learn, KeepClocks, Origin, Scaling and Progress.
func (d *Detector) Config() Config {
	c := d.config
	c.Columns = slices.Clone(c.Columns)
	return c
}

// Width returns the number of values in a row.
func (d *Detector) Width() int { return len(d.scaling.Unit) }

// Columns returns their names, or nil if they have none.
func (d *Detector) Columns() []string { return slices.Clone(d.config.Columns) }

// Scaling returns the one in use. The unit of each of [Detector.Clocks] is the greatest float64.
func (d *Detector) Scaling() Scaling {
	return Scaling{Centre: slices.Clone(d.scaling.Centre), Unit: slices.Clone(d.scaling.Unit)}
}

// Threshold returns the score above which a row is flagged.
func (d *Detector) Threshold() float64 { return d.normal.threshold(d.config.FalseAlarmRate) }

// NormalScores returns the scores that the threshold and the percentiles come from, in
// rising order. With n of them, rates below 1/(n+1) all give the greatest as the threshold.
func (d *Detector) NormalScores() []float64 { return slices.Clone(d.normal) }

// SetAside returns the training rows that were too strange to learn from, in rising
// order. A window counts as its last row.
func (d *Detector) SetAside() []int { return slices.Clone(d.aside) }

// WithFalseAlarmRate returns a detector that shares d's memory and gives the same
// scores, with the threshold for another rate.
func (d *Detector) WithFalseAlarmRate(rate float64) (*Detector, error) {
	if err := checkRate(rate); err != nil {
		return nil, err
	}
	c := *d
	c.config.FalseAlarmRate = rate
	return &c, nil
}

// WithWorkers returns a detector that shares d's memory and uses at most n threads
// for a batch. Zero means GOMAXPROCS.
func (d *Detector) WithWorkers(n int) *Detector {
	c := *d
	if c.config.Workers = n; d.config.Measure != nil {
		c.config.Measure = d.config.Measure.WithWorkers(n)
	} else {
		c.index = d.index.WithWorkers(n)
	}
	return &c
}
