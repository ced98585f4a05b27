package pangolin

import (
	"context"
	"fmt"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/modelfile"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
	"github.com/pangolin-ml/pangolin/tangentdist"
)

// A TangentSource gives a method the directions in which the data varies at a
// row. It is [ImageTangents], [LocalPCA], or a *[Model] that is an auto-encoder
// or an energy of the same columns. Such a model may scale them in another way,
// and is saved with the one that uses it.
type TangentSource interface {
	// configure makes it the source for the rows of m, once scaled.
	configure(c *tangentdist.Config, m *Model) error
}

// ImageTangents are Simard's seven deformations of an image, with the settings
// of [tangentdist.ImageConfig].
type ImageTangents struct {
	Blur, Sigma float64
	RepeatEdges bool
}

func (t ImageTangents) configure(c *tangentdist.Config, m *Model) (err error) {
	s := m.Shape()
	if s.IsZero() {
		return check.BadConfig("image tangents need the images' Shape, and the data has none")
	}
	c.Source, err = tangentdist.NewImage(tangentdist.ImageConfig{
		Height: s.Height, Width: s.Width, Channels: s.Channels,
		Blur: t.Blur, Sigma: t.Sigma, RepeatEdges: t.RepeatEdges,
	})
	return err
}

// LocalPCA takes the principal directions of a row's nearest training rows.
type LocalPCA struct {
	Neighbors int // their number; 0 leaves the choice to package tangentdist
}

func (l LocalPCA) configure(c *tangentdist.Config, _ *Model) error {
	c.Neighbors = l.Neighbors
	return nil
}

func (m *Model) configure(c *tangentdist.Config, user *Model) (err error) {
	c.Source, err = newLearnedTangents(m, user, c.Workers)
	return err
}

// tangentSourceOf undoes configure.
func tangentSourceOf(c tangentdist.Config) TangentSource {
	switch source := c.Source.(type) {
	case *tangentdist.Image:
		image := source.Config()
		return ImageTangents{Blur: image.Blur, Sigma: image.Sigma, RepeatEdges: image.RepeatEdges}
	case *learnedTangents:
		return source.model
	case encoderTangents:
		return source.model
	}
	return LocalPCA{Neighbors: c.Neighbors}
}

// learnedTangents are one model's tangents at rows that another has scaled.
type learnedTangents struct {
	model   *Model
	finder  tangentFinder
	workers int
	// The user's scaled row z is the finder's x = z·gain + offset, and z = (x − offset)·back.
	gain, offset, back []float32
	stretch            *stretch
	rows               scratch.Pool[mat.Matrix]
}

// encoderTangents are those of an auto-encoder, which tangentdist passes through the reconstruction.
type encoderTangents struct {
	*learnedTangents
	encoder encoder
}

var _ tangentdist.AutoEncoder = encoderTangents{}

func newLearnedTangents(source, user *Model, workers int) (tangentdist.Source, error) {
	if source == nil || source.AutoEncoder() == nil && source.EnergyModel() == nil {
		return nil, check.BadConfig("a model that gives Tangents must be an auto-encoder or an energy")
	}
	if err := user.checkSameColumns(source, "the model of its tangents"); err != nil {
		return nil, err
	}

	width := user.Width()
	l := &learnedTangents{
		model: source, finder: source.estimator.withWorkers(workers).(tangentFinder), workers: workers,
		gain: make([]float32, width), offset: make([]float32, width), back: make([]float32, width),
	}
	from, to := user.scaler, source.scaler
	for j := range width {
		gap := from.origin[j] - to.origin[j] + float64(from.shift[j]) - float64(to.shift[j])
		l.gain[j] = to.scale[j] / from.scale[j]
		l.offset[j] = float32(gap * float64(to.scale[j]))
		l.back[j] = to.spread[j] * from.scale[j]
	}
	if !asm.Finite(slices.Concat(l.gain, l.offset, l.back)) {
		return nil, fmt.Errorf("%w: the data is too far from what the model of its tangents was trained on", ErrValue)
	}
	l.stretch = newStretch(l.back)
	if e, ok := l.finder.(encoder); ok {
		return encoderTangents{l, e}, nil
	}
	return l, nil
}

func (m *Model) loadLearnedTangents(data []byte) (tangentdist.Source, error) {
	f, err := modelfile.Decode(data, fileKind)
	if err != nil {
		return nil, err
	}
	source, err := fromFile(f, loadNetwork)
	if err != nil {
		return nil, err
	}
	l, err := newLearnedTangents(source, m, 0)
	return l, damaged(err)
}

func (l *learnedTangents) MarshalBinary() ([]byte, error) { return l.model.MarshalBinary() }

func (l *learnedTangents) Dim() int { return l.finder.Dim() }

func (l *learnedTangents) Tangents(dst mat.Matrix, values, z []float32) error {
	err := l.with(mat.RowVector(z), func(x mat.Matrix) error { return l.finder.Tangents(dst, values, x.Data) })
	if err == nil {
		l.stretch.apply(dst)
	}
	return err
}

func (l *learnedTangents) TangentsBatch(ctx context.Context, dst, values, z mat.Matrix) error {
	if err := l.with(z, func(x mat.Matrix) error { return l.finder.TangentsBatch(ctx, dst, values, x) }); err != nil {
		return err
	}
	return l.stretch.applyEach(ctx, dst, values.Cols, l.workers)
}

func (l encoderTangents) Reconstruct(dst, z []float32) error {
	return l.reconstruct(mat.RowVector(dst), mat.RowVector(z), func(x mat.Matrix) error { return l.encoder.Reconstruct(dst, x.Data) })
}

func (l encoderTangents) ReconstructBatch(ctx context.Context, dst, z mat.Matrix) error {
	return l.reconstruct(dst, z, func(x mat.Matrix) error { return l.encoder.ReconstructBatch(ctx, dst, x) })
}

// reconstruct has query set dst from z, and puts the result in the user's terms.
func (l encoderTangents) reconstruct(dst, z mat.Matrix, query func(x mat.Matrix) error) error {
	err := l.with(z, query)
	if err == nil {
		asm.ShiftScale(dst.Block(), dst.Block(), l.offset, l.back)
	}
	return err
}

// with calls query on z in the finder's terms.
func (l *learnedTangents) with(z mat.Matrix, query func(x mat.Matrix) error) error {
	x := l.rows.Get()
	defer l.rows.Put(x)
	x.Resize(z.Rows, z.Cols)
	asm.ScaleShift(x.Block(), z.Block(), l.gain, l.offset)
	return query(*x)
}
