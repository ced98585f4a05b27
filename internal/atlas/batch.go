package atlas

// Let Z be a neighbourhood's differences or their transpose, whichever is wider. If the rows of P are
// the eigenvectors of ZZᵀ, those of PZ have the singular values as their lengths. The directions are
// the rows of PZ or of P. Squaring blurs the values far under the greatest, so a neighbourhood
// that needs one of those is left to PCA.Fit.

import (
	"cmp"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// BatchRows is the most neighbourhoods that a Batch fits at once.
const BatchRows = 64

// A Batch is a PCA for many small neighbourhoods, whose eigenproblems it solves together.
type Batch struct {
	pca                 PCA
	jacobi              jacobi
	tall, z, p, w, gram mat.Matrix // all but the first and last are padded for products
	rows                [][]float32
	order               []int
}

const (
	// An eigenvalue is sharp enough from sharpShare of the greatest.
	sharpShare = 1. / 256
	// A trace between these leaves room for the squares of rounding errors.
	leastTrace, mostTrace = 0x1p-40, 0x1p40
)

// Fit is PCA.Fit about each of the centres, with a row of spreads, as many directions, and an equal
// part of the neighbours for each. There must be no more spreads than neighbours or columns.
func (b *Batch) Fit(directions, spreads, centres, x mat.Matrix, neighbors []int32) error {
	k, dim := len(neighbors)/centres.Rows, spreads.Cols
	// Jacobi's work grows with the cube of the side, and is shared among a vector's lanes.
	side := min(k, x.Cols)
	together := side <= 2*asm.Lanes() && centres.Rows > BatchRows/8
	if together {
		b.jacobi.reset(side)
		for i := range centres.Rows {
			b.setGram(i, b.differences(centres.Row(i), x, neighbors[i*k:][:k]))
		}
		b.jacobi.diagonalise()
	}
	for i := range centres.Rows {
		if ids := neighbors[i*k:][:k]; together && b.takeVectors(i, dim) {
			b.finish(Part(directions, dim, i), spreads.Row(i), b.differences(centres.Row(i), x, ids), k)
		} else if err := b.pca.Fit(Part(directions, dim, i), spreads.Row(i), centres.Row(i), x, ids); err != nil {
			return err
		}
	}
	return nil
}

// padded resizes m, and views it without the padding that products need.
func padded(m *mat.Matrix, rows, cols int) mat.Matrix {
	m.Resize(rows, asm.Padded(cols))
	return m.View(0, 0, rows, cols)
}

// differences returns Z.
func (b *Batch) differences(centre []float32, x mat.Matrix, neighbors []int32) mat.Matrix {
	k := len(neighbors)
	z := padded(&b.z, min(k, x.Cols), max(k, x.Cols))
	if k <= x.Cols {
		setDifferences(z, centre, x, neighbors)
		return z
	}
	b.tall.Resize(k, x.Cols)
	setDifferences(b.tall, centre, x, neighbors)
	mat.Transpose(z, b.tall)
	return z
}

// setLowerGram sets b.gram to aaᵀ, on and under its diagonal. Meanwhile it starts to fetch next, which may be nil.
func (b *Batch) setLowerGram(a mat.Matrix, next []float32) {
	const band = 4 // the side of the tile of asm.Dots
	b.gram.Resize(a.Rows, a.Rows)
	b.rows = scratch.Resize(b.rows, a.Rows)
	for i := range b.rows {
		b.rows[i] = a.Row(i)
	}
	for lo := 0; lo < a.Rows; lo += band {
		hi := min(lo+band, a.Rows)
		fetched := len(next) / a.Rows * lo * (lo + band) / (a.Rows + band) // by the tiles so far
		asm.Dots(b.gram.View(lo, 0, hi-lo, hi).Block(), b.rows[lo:hi], b.rows[:hi], next[fetched:])
	}
}

// setGram gives a lane ZZᵀ over its trace, or leaves it zero if that is out of range.
func (b *Batch) setGram(lane int, z mat.Matrix) {
	b.setLowerGram(z, nil)
	var trace float32
	for p := range z.Rows {
		trace += b.gram.At(p, p)
	}
	for p := 0; p < z.Rows && trace >= leastTrace && trace <= mostTrace; p++ {
		for q, v := range b.gram.Row(p)[:p+1] {
			b.jacobi.at(p, q)[lane], b.jacobi.at(q, p)[lane] = v/trace, v/trace
		}
	}
}

// takeVectors sets b.p to a lane's leading eigenvectors, and reports whether they are sharp.
func (b *Batch) takeVectors(lane, dim int) bool {
	side := b.jacobi.side
	value := func(p int) float32 { return b.jacobi.at(p, p)[lane] }
	b.order = b.order[:0]
	for p := range side {
		b.order = append(b.order, p)
	}
	slices.SortStableFunc(b.order, func(p, q int) int { return cmp.Compare(value(q), value(p)) })
	vectors := padded(&b.p, dim, side)
	for i, p := range b.order[:dim] {
		row := vectors.Row(i)
		for q := range row {
			row[q] = b.jacobi.at(p, side+q)[lane]
		}
	}
	return b.jacobi.settled(lane) && value(b.order[dim-1]) > sharpShare*value(b.order[0])
}

// finish sets the directions and spreads from b.p, for a neighbourhood of k rows.
func (b *Batch) finish(directions mat.Matrix, spreads []float32, z mat.Matrix, k int) {
	dim := len(spreads)
	p, w := b.p.View(0, 0, dim, z.Rows), padded(&b.w, dim, z.Cols)
	MultiplyPadded(w, p, b.z)
	b.setLowerGram(w, directions.Data)
	spread := math.Inf(1)
	for j := range spreads {
		spread = min(spread, math.Sqrt(float64(b.gram.At(j, j))/float64(k)))
		spreads[j] = float32(spread)
	}
	basis := b.w
	if k > directions.Cols {
		basis = b.p
		b.setLowerGram(p, nil)
	}
	// The basis is so nearly orthogonal that one step of Gram–Schmidt, from its Gram matrix, makes it so.
	for j := dim - 1; j >= 0; j-- {
		row := b.gram.Row(j)
		row[j] = float32(1 / math.Sqrt(float64(row[j])))
		for i := range j {
			row[i] *= -row[j] / b.gram.Data[i*dim+i]
		}
		clear(row[j+1:])
	}
	MultiplyPadded(directions, b.gram, basis)
}

// noBias starts a product's sums. No panel is wider.
var noBias [64]float32

// MultiplyPadded sets dst = a·b, without packing b, which is padded already.
func MultiplyPadded(dst, a, b mat.Matrix) {
	for lo := 0; lo < dst.Cols; lo += asm.PanelWidth() {
		cols := min(asm.PanelWidth(), dst.Cols-lo)
		asm.Product(dst.View(0, lo, dst.Rows, cols).Block(), asm.Repeat(noBias[:cols], dst.Rows), a.Block(), b.View(0, lo, b.Rows, asm.Padded(cols)).Block())
	}
}
