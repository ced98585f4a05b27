// Where many terms count, or the Gaussians are not round, products give all terms at once.
// In a frame about the centres' mean, with h = 1/2σ² and wⱼ = 1 − σ²/λⱼ, the term of centre x at q is
//
//	(2h·x, −h, peak − h‖x‖²)·(q, ‖q‖², 1) + Σ h·wⱼ(vⱼ·q − vⱼ·x)²
//
// Its parts cancel, so each block of terms has a bound on float32's error. A block
// whose bound is small is summed as it is. In any other the products only show which
// terms may count, and those are worked out from differences.

package parzen

import (
	"context"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// A productSum holds the left factors of the products.
type productSum struct {
	*terms
	frame
	highest        float64    // of the peaks, which the factors hold less this
	factors        mat.Matrix // n×(D+2)
	offsets, gains mat.Matrix // n×d: vⱼ·x and h·wⱼ
	blockSize      int
	bounds         []errorBound // for each block
	sweeps         scratch.Pool[sweep]
}

// trustedError is the greatest error of a term that is summed as the products give it.
const trustedError = 7e-4

// A block's terms stay in the nearest cache, and its factors and directions in the next.
const mostBlockTerms, mostBlockValues = 120, 1 << 16

func newProductSum(ctx context.Context, t *terms, workers int) (*productSum, error) {
	n, cols, dim := t.len(), t.cols(), t.dim()
	s := &productSum{
		terms: t, frame: newFrame(t.centres, slices.Min(t.sigmas)), highest: slices.Max(t.peaks),
		factors: mat.New(n, cols+2), offsets: mat.New(n, dim), gains: mat.New(n, dim),
		blockSize: asm.TileRows() * max(1, min(mostBlockTerms, mostBlockValues/(dim+1)/cols)/asm.TileRows()),
	}
	s.bounds = make([]errorBound, ceilDiv(n, s.blockSize))
	return s, par.Each(ctx, workers, len(s.bounds), func(block, _ int) error {
		for i := block * s.blockSize; i < min(n, (block+1)*s.blockSize); i++ {
			s.bounds[block].cover(s.setFactors(i))
		}
		return nil
	})
}

func (s *productSum) setFactors(i int) errorBound {
	g, row, cols := s.at(i), s.factors.Row(i), s.cols()
	x, h, peak := row[:cols], 1/(2*square(g.Sigma/s.unit)), s.peaks[i]-s.highest
	radius := s.place(x, g.Mean)
	asm.AddRowDots(s.offsets.Row(i), g.Directions.Block(), asm.Repeat(x, s.dim()))
	for j, spread := range g.Spreads {
		s.gains.Set(i, j, float32(h/(1+square(g.Sigma/float64(spread)))))
	}
	asm.Combine(asm.Row(x), float32(2*h), asm.Row(x), 0, asm.Row(x))
	row[cols], row[cols+1] = float32(-h), float32(peak-h*radius*radius)
	return boundOf(cols, s.dim(), h, radius, peak)
}

// An errorBound is a polynomial in the query's distance from the origin, constant first.
type errorBound [3]float64

// boundOf bounds the error of a term whose centre is x from the origin, for a query q from it.
// A dot product of D values errs by at most D roundoffs of the product of the lengths, which
// gives 2h·x·q for the first product and 2h√d(x + q)² for the squares of the others. Every
// other rounding is of a number under h(x + q)² + |peak|, and there are a few for each direction.
func boundOf(cols, dim int, h, x, peak float64) errorBound {
	const roundoff = 0x1p-24
	dots, others := 2*roundoff*float64(cols+4), roundoff*float64(6+24*dim)
	whole := h * (dots*math.Sqrt(float64(dim)) + others)
	return errorBound{whole*x*x - others*peak, (2*whole + dots*h) * x, whole}
}

func (b *errorBound) cover(other errorBound) {
	for i := range b {
		b[i] = max(b[i], other[i])
	}
}

func (b *errorBound) at(radius float64) float64 { return b[0] + radius*(b[1]+radius*b[2]) }

// productsSuffice guesses whether products alone would sum round Gaussians, for most queries.
func productsSuffice(t *terms) bool {
	f := newFrame(t.centres, t.sigmas[0])
	x, radii := make([]float32, t.cols()), make([]float64, 256)
	for i := range radii {
		radii[i] = f.place(x, t.centres.Row(i*(t.len()/len(radii))))
	}
	slices.Sort(radii)
	bound := boundOf(t.cols(), 0, 1/(2*square(t.sigmas[0]/f.unit)), radii[len(radii)-3], 0)
	return bound.at(radii[len(radii)*3/4]) <= trustedError
}

func (s *productSum) one(x []float32) float64 {
	var result [1]float64
	w := s.sweeps.Get()
	defer s.sweeps.Put(w)
	w.run(s, result[:], mat.RowVector(x), nil, nil)
	return result[0]
}

// groupQueries pass over the Gaussians together. It is a multiple of every tier's panel width.
const groupQueries = 192

func (s *productSum) batch(ctx context.Context, dst []float64, x mat.Matrix, omit omissions, workers int) error {
	workers = par.Workers(workers)
	panels := ceilDiv(x.Rows, asm.PanelWidth())
	groups := min(panels, workers*ceilDiv(x.Rows, workers*groupQueries))
	err := par.Each(ctx, workers, groups, func(group, _ int) error {
		lo, hi := par.Split(panels, groups, group)
		lo, hi = lo*asm.PanelWidth(), min(hi*asm.PanelWidth(), x.Rows)
		var omitted omissions
		if omit != nil {
			omitted = omit[lo:hi]
		}
		w := s.sweeps.Get()
		defer s.sweeps.Put(w)
		w.run(s, dst[lo:hi], x.Slice(lo, hi), omitted, ctx.Done())
		return nil
	})
	if err != nil {
		return err
	}
	return ctx.Err()
}

// estimate sets dst to the terms from lo on, less the highest peak, at the panel's queries. Along is scratch.
func (s *productSum) estimate(dst mat.Matrix, along *mat.Matrix, lo int, panel mat.Matrix) {
	multiply(dst, s.factors.Slice(lo, lo+dst.Rows), panel)
	dim := s.dim()
	if dim == 0 {
		return
	}
	for i, run := 0, asm.TileRows(); i < dst.Rows; i += run {
		count := min(run, dst.Rows-i)
		along.Resize(count*dim, dst.Cols)
		multiply(*along, s.directions.Slice((lo+i)*dim, (lo+i+count)*dim), panel.Slice(0, s.cols()))
		for j := range count {
			asm.AddSquaredGaps(dst.Row(i+j), atlas.Part(*along, dim, j).Block(), s.offsets.Row(lo+i+j), s.gains.Row(lo+i+j))
		}
	}
}

// zeros starts a product's sums. No panel is wider.
var zeros [64]float32

// multiply sets dst = a·panel, for a panel that is padded as asm.Product needs.
func multiply(dst, a, panel mat.Matrix) {
	asm.Product(dst.Block(), asm.Repeat(zeros[:dst.Cols], dst.Rows), a.Block(), panel.Block())
}
