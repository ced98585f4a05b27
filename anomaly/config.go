package anomaly

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/mat"
)

// The values that settings left at 0 take.
const (
	DefaultFalseAlarmRate = 0.01
	DefaultK              = 10
	DefaultMaxRows        = 20_000
)

// Limits on the settings.
const (
	MaxK = 256
	// MaxWindowValues bounds Window times the number of columns.
	MaxWindowValues = 1 << 20
	// maxValues bounds those of all the windows that are learned from.
	maxValues = 1 << 28
)

// Config holds a detector's settings. The zero value suits a table whose rows are
// nearly all normal.
type Config struct {
	// FalseAlarmRate is the share of normal rows to flag, above 0 and below 1.
	FalseAlarmRate float64 `json:"false_alarm_rate"`
	// Window, unless 0, says that the rows are a series in order of time, and has each
	// judged together with the Window−1 before it. Even 1 matters: rows close in
	// time are alike, so they are kept from vouching for each other in the threshold.
	Window int `json:"window"`

	// K is the number of nearest training rows that a row is compared with.
	K int `json:"k"`
	// Plain makes the score the mean distance to them, and not that to their patch.
	Plain bool `json:"plain"`
	// Learn, unless nil, fits the Measure that gives the score in their place. It gets
	// three quarters of the scaled rows, which it may keep, and the rest set the threshold.
	Learn func(ctx context.Context, z mat.Matrix) (Measure, error) `json:"-"`
	// Measure, unless nil, is one that was fitted to other rows, so all these set the threshold.
	Measure Measure `json:"-"`

	// KeepAll trusts every training row. Otherwise up to 5% that lie far from the rest are set aside.
	KeepAll bool `json:"keep_all"`
	// KeepClocks judges every column. Otherwise times, ids and counters, which would get every later
	// row flagged, are ignored, and [Detector.Clocks] lists them. A given Measure keeps them too.
	KeepClocks bool `json:"-"`
	// MaxRows is the most rows, or windows, to learn from. They are drawn evenly.
	MaxRows int `json:"max_rows"`

	// Columns, unless nil, names the columns.
	Columns []string `json:"columns,omitempty"`
	// Origin, unless nil, is added to each training row, as in package dataset.
	Origin []float64 `json:"-"`
	// Scaling, unless nil, is used in place of each column's mean and standard deviation.
	Scaling *Scaling `json:"-"`

	// Workers caps the threads; 0 means GOMAXPROCS. It never changes the result.
	Workers int `json:"-"`
	// Progress, if set, hears how many rows each pass of training has done.
	Progress func(done, total int) `json:"-"`
}

// A Measure is a model that says how strange scaled rows are: higher is stranger. A
// window comes as one long row. It must be safe to share between goroutines.
type Measure interface {
	Strangeness(z []float32) (float64, error)
	StrangenessBatch(ctx context.Context, dst []float64, z mat.Matrix) error
	// WithWorkers returns the same measure with a cap on the threads of a batch.
	WithWorkers(n int) Measure
	// MarshalBinary returns one of Pangolin's model files.
	MarshalBinary() ([]byte, error)
}

func (c Config) withDefaults() Config {
	c.FalseAlarmRate = cmp.Or(c.FalseAlarmRate, DefaultFalseAlarmRate)
	c.K = cmp.Or(c.K, DefaultK)
	c.MaxRows = cmp.Or(c.MaxRows, DefaultMaxRows)
	c.Columns = slices.Clone(c.Columns)
	return c
}

// span returns the number of rows that are judged together.
func (c Config) span() int { return max(c.Window, 1) }

// check reports whether complete settings suit rows of the given width.
func (c Config) check(width int) error {
	switch {
	case c.K < 1 || c.K > MaxK:
		return check.BadConfig("K is %d, and must be from 1 to %d", c.K, MaxK)
	case c.MaxRows < 2:
		return check.BadConfig("MaxRows is %d, and must be at least 2", c.MaxRows)
	case c.Window < 0 || c.Window > max(MaxWindowValues/width, 1):
		return check.BadConfig("Window is %d, and must be from 0 to %d for these columns", c.Window, max(MaxWindowValues/width, 1))
	case c.Plain && (c.Learn != nil || c.Measure != nil), c.Learn != nil && c.Measure != nil:
		return check.BadConfig("Plain, Learn and Measure exclude each other")
	case c.Columns != nil && len(c.Columns) != width:
		return fmt.Errorf("%w: there are %d names for %d columns", ErrShape, len(c.Columns), width)
	case c.Scaling != nil && !c.Scaling.suits(width):
		return check.BadConfig("Scaling needs a finite centre and unit for each of %d columns, and no unit below 0", width)
	}
	return cmp.Or(check.Count("Workers", c.Workers), checkRate(c.FalseAlarmRate), checkOrigin(c.Origin, width))
}

func checkRate(rate float64) error {
	if !(0 < rate && rate < 1) {
		return check.BadConfig("the false-alarm rate is %v, and must be above 0 and below 1", rate)
	}
	return nil
}

func checkOrigin(origin []float64, width int) error {
	if origin != nil && len(origin) != width {
		return fmt.Errorf("%w: there are %d origins for %d columns", ErrShape, len(origin), width)
	}
	if j := slices.IndexFunc(origin, isNotFinite); j >= 0 {
		return fmt.Errorf("%w: the origin of column %d is %v", ErrValue, j, origin[j])
	}
	return nil
}

// checkValues returns an error that names the first NaN or infinity in x.
func (c Config) checkValues(x mat.Matrix) error {
	i, j, found := check.NonFinite(x)
	switch {
	case !found:
		return nil
	case c.Columns == nil:
		return check.BadValue(i, j, x.At(i, j))
	}
	return fmt.Errorf("%w: row %d, column %.60q is %v", ErrValue, i, c.Columns[j], x.At(i, j))
}

func isNotFinite(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }
