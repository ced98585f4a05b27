package tangentdist

// An encoder's tangent v is a direction that the code heeds, and it may also point off
// the manifold: into the blank margin of a digit, say. The reconstruction r lies on the
// manifold, so the direction in which it moves is the better tangent:
//
//	r(x + hv) − r(x − hv)

import (
	"context"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// An AutoEncoder is a Source that also maps points onto its manifold, as an *ae.Model does.
// A Model uses the directions in which the reconstruction moves; see [Config.Step].
type AutoEncoder interface {
	Source
	TangentsBatch(ctx context.Context, dst, values, x mat.Matrix) error
	Reconstruct(dst, x []float32) error
	ReconstructBatch(ctx context.Context, dst, x mat.Matrix) error
}

// defaultStep returns a share of the rows' root mean square distance from their mean.
func defaultStep(rows mat.Matrix) float64 {
	const share = 0.05
	mean, sum := make([]float64, rows.Cols), 0.0
	for i := range rows.Rows {
		for j, v := range rows.Row(i) {
			deviation := float64(v) - mean[j]
			mean[j] += deviation / float64(i+1)
			sum += deviation * (float64(v) - mean[j])
		}
	}
	if sum == 0 {
		return share
	}
	return min(share*math.Sqrt(sum/float64(rows.Rows)), math.MaxFloat32)
}

// secants is the source that passes an auto-encoder's tangents through its reconstruction.
type secants struct {
	encoder AutoEncoder
	h       float32
	pool    scratch.Pool[secantBuffers]
}

type secantBuffers struct {
	ends, images mat.Matrix // x + hv for every tangent, and then x − hv; their reconstructions
	ruler        ruler
}

func (s *secants) Tangents(dst mat.Matrix, values, x []float32) error {
	if err := s.encoder.Tangents(dst, values, x); err != nil {
		return err
	}
	return s.move(dst, mat.RowVector(values), mat.RowVector(x), func(images, ends mat.Matrix) (err error) {
		for i := 0; i < ends.Rows && err == nil; i++ {
			err = s.encoder.Reconstruct(images.Row(i), ends.Row(i))
		}
		return err
	})
}

// About secantRows ends are reconstructed at once.
const secantRows = 2048

func (s *secants) TangentsBatch(ctx context.Context, dst, values, x mat.Matrix) error {
	err := s.encoder.TangentsBatch(ctx, dst, values, x)
	k := values.Cols
	for lo, step := 0, 1+secantRows/(2*k+1); lo < x.Rows && err == nil; lo += step {
		hi := min(lo+step, x.Rows)
		err = s.move(dst.Slice(lo*k, hi*k), values.Slice(lo, hi), x.Slice(lo, hi), func(images, ends mat.Matrix) error {
			return s.encoder.ReconstructBatch(ctx, images, ends)
		})
	}
	return err
}

// move replaces the encoder's tangents at each row of x by orthonormal secants.
func (s *secants) move(tangents, values, x mat.Matrix, reconstruct func(images, ends mat.Matrix) error) error {
	n, k := tangents.Rows, values.Cols
	if n == 0 {
		return nil
	}
	b := s.pool.Get()
	defer s.pool.Put(b)
	b.ends.Resize(2*n, x.Cols)
	b.images.Resize(2*n, x.Cols)
	for i := range x.Rows {
		point, v := asm.Repeat(x.Row(i), k), atlas.Part(tangents, k, i).Block()
		asm.Combine(atlas.Part(b.ends, k, i).Block(), 1, point, s.h, v)
		asm.Combine(atlas.Part(b.ends, k, x.Rows+i).Block(), 1, point, -s.h, v)
	}
	if err := reconstruct(b.images, b.ends); err != nil {
		return fmt.Errorf("reconstructing a step along a tangent: %w", err)
	}
	asm.Combine(tangents.Block(), 0.5, b.images.Slice(0, n).Block(), -0.5, b.images.Slice(n, 2*n).Block())
	for i := range x.Rows {
		if err := b.ruler.makeBasis(atlas.Part(tangents, k, i), values.Row(i)); err != nil {
			return err
		}
	}
	return nil
}
