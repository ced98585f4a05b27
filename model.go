package pangolin

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Model is a trained estimator with a description of the data that it takes.
// It is immutable, and safe to share between goroutines.
type Model struct {
	schema    schema
	scaler    *scaler
	means     []float64 // of the training rows; nil if unknown, or if the scaler has them
	estimator estimator
	workers   int
	rows      *scratch.Pool[mat.Matrix] // for scaled rows
}

// A schema is what a model remembers of its training data.
type schema struct {
	Columns []string      `json:"columns,omitempty"`
	Label   string        `json:"label,omitempty"`
	Dropped []string      `json:"dropped,omitempty"`
	Shape   dataset.Shape `json:"shape,omitzero"`
	Scaling Scaling       `json:"scaling"`
	Classes []string      `json:"classes,omitempty"`
	Files   []string      `json:"files,omitempty"`
	Rows    int           `json:"rows"`
}

// newModel returns a model that still needs its estimator.
func newModel(s schema, scaler *scaler) *Model {
	return &Model{schema: s, scaler: scaler, rows: new(scratch.Pool[mat.Matrix])}
}

// check reports whether s can describe rows of the given width.
func (s schema) check(width int) error {
	if s.Columns != nil && len(s.Columns) != width {
		return fmt.Errorf("%w: %d names for %d columns", ErrShape, len(s.Columns), width)
	}
	if s.Files != nil && len(s.Files) != s.Rows {
		return fmt.Errorf("%w: %d files for %d rows", ErrShape, len(s.Files), s.Rows)
	}
	h, w, c := s.Shape.Height, s.Shape.Width, s.Shape.Channels
	// The product is taken in float64, where it cannot wrap round.
	if !s.Shape.IsZero() && (min(h, w, c) < 1 || float64(h)*float64(w)*float64(c) != float64(width)) {
		return fmt.Errorf("%w: %d columns do not make an image of %v", ErrShape, width, s.Shape)
	}
	return nil
}

// Kind names the estimator as the command does, such as "cae".
func (m *Model) Kind() string { return m.estimator.kind() }

// Width returns the number of values in a row.
func (m *Model) Width() int { return len(m.scaler.shift) }

// CodeWidth returns the number of values in a code, or 0 if the model makes none.
func (m *Model) CodeWidth() int {
	if e, ok := m.estimator.(coder); ok {
		return e.CodeWidth()
	}
	return 0
}

// Columns returns the names of a row's values, or nil if they have none.
func (m *Model) Columns() []string { return slices.Clone(m.schema.Columns) }

// LabelColumn returns the column that held the training data's labels, or "".
func (m *Model) LabelColumn() string { return m.schema.Label }

// Shape returns the shape of a row, which is zero unless rows are images.
func (m *Model) Shape() dataset.Shape { return m.schema.Shape }

// PixelRange returns the least and greatest pixel of the training images, if
// they were scaled by [ScaleUnit], and otherwise two equal values.
func (m *Model) PixelRange() (black, white float32) {
	if m.Shape().IsZero() || m.Scaling() != ScaleUnit {
		return 0, 0
	}
	return m.scaler.bare.shift[0], m.scaler.bare.shift[0] + m.scaler.spread[0]
}

// Scaling returns the scaling in use, which is never [ScaleAuto].
func (m *Model) Scaling() Scaling { return m.schema.Scaling }

// TrainingRows returns the number of rows that [Train] was given.
func (m *Model) TrainingRows() int { return m.schema.Rows }

// TrainingFiles returns the file of each training row, for a k-NN model of a
// folder of images, and otherwise nil.
func (m *Model) TrainingFiles() []string { return slices.Clone(m.schema.Files) }

// WithWorkers returns a model that shares m's memory and uses at most n
// threads for a batch. Zero means GOMAXPROCS.
func (m *Model) WithWorkers(n int) *Model {
	c := *m
	c.estimator, c.workers = m.estimator.withWorkers(n), n
	return &c
}

// ReadOptions returns opts completed so as to read just the model's columns
// from a file, in its order. The columns that training left out, the labels
// among them, may be there or not. A row then reads as the same bits whichever
// rows come with it, unless [dataset.FillPrevious] fills a gap in it.
//
// Means are those of the training rows. They are nil for a model that does not
// know them, such as one imported without a mean.
func (m *Model) ReadOptions(opts dataset.Options) dataset.Options {
	opts.Keep = m.Columns()
	opts.Width = m.Width()
	opts.Origin = slices.Clone(m.scaler.origin)
	opts.Means = m.trainingMeans()
	opts.Shape = cmp.Or(opts.Shape, m.Shape())
	opts.Optional = slices.Concat(opts.Optional, m.schema.Dropped)
	if m.schema.Label != "" {
		opts.Optional = append(opts.Optional, m.schema.Label)
	}
	return opts
}

// prepare makes dst ready to hold n rows of the model's columns.
func (m *Model) prepare(dst *dataset.Data, n int) error {
	if dst == nil {
		return fmt.Errorf("%w: the destination is nil", ErrShape)
	}
	dst.X.Resize(n, m.Width())
	*dst = dataset.Data{X: dst.X, Origin: m.scaler.dataOrigin(), Columns: m.Columns(), Shape: m.Shape()}
	return nil
}
