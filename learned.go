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
	if err := source.checkSameColumns(user.Width(), user.schema.Columns, "the model of its tangents"); err != nil {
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
