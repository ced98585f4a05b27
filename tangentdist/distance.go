package tangentdist

// Tangent distance (Simard, LeCun and Denker 1993). With z = x − y, orthonormal
// tangents in the rows of A at x and of B at y, and a penalty λ on sliding,
//
//	d² = min ‖z + Aᵀa − Bᵀb‖² + λ(‖a‖² + ‖b‖²), over a and b.
//
// Let μ = 1 + λ and G = [ABᵀ Az]. Eliminating a leaves the matrix
//
//	⎡ μI    Bz  ⎤
//	⎣ zᵀBᵀ  zᵀz ⎦ − GᵀG/μ,
//
// and eliminating b leaves d² in its corner. Where that would lose digits, as for nearly
// parallel planes, z is projected off the tangents themselves.

import (
	"cmp"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// Distance returns the least distance between the plane through x along the rows of
// xTangents and that through y along the rows of yTangents. Either may be the zero
// Matrix, for the distance from a point. Tangents may have any length, and be zero,
// dependent or parallel. Sliding a length s along a plane adds penalty·s² to the
// squared distance.
func Distance(x, y []float32, xTangents, yTangents mat.Matrix, penalty float64) (float64, error) {
	if err := cmp.Or(checkPenalty(penalty), check.Width("y", len(y), len(x)), check.Finite(mat.RowVector(x)), check.Finite(mat.RowVector(y))); err != nil {
		return 0, err
	}
	var r ruler
	planes := [2]mat.Matrix{xTangents, yTangents}
	for i, tangents := range planes {
		if tangents.Rows == 0 {
			continue
		}
		if err := check.Shape("the tangents", tangents, tangents.Rows, len(x)); err != nil {
			return 0, err
		}
		if err := check.Finite(tangents); err != nil {
			return 0, err
		}
		planes[i] = tangents.Clone()
		r.orthonormalise(planes[i])
	}
	return r.distance(x, y, planes[0], planes[1], penalty), nil
}

// mostPenalty is far past the point at which nothing slides.
const mostPenalty = 1e6

func checkPenalty(penalty float64) error {
	if !(penalty >= 0 && penalty <= mostPenalty) {
		return check.BadConfig("the penalty is %v, and must be from 0 to %v", penalty, mostPenalty)
	}
	return nil
}

// A ruler is the working memory of a distance.
type ruler struct {
	factoriser     mat.Factoriser
	gauge          atlas.Gauge
	weights        []float32
	z, dots, gram  mat.Matrix
	left, right    [][]float32
	system         []float64
	stack, overlap mat.Matrix
	next           [2][]float32 // memory that the next distance will read, if known
}

func (r *ruler) orthonormalise(a mat.Matrix) {
	r.factoriser.Workers = 1
	r.factoriser.Orthonormalise(a, 0)
}

// reserve grows the buffers of project, which only some data reaches.
func (r *ruler) reserve(tangents, width int) {
	r.stack.Resize(tangents+1, width+tangents)
	r.overlap.Resize(1, tangents)
	r.stack.Zero()
	r.orthonormalise(r.stack.Slice(0, tangents))
}

// distance takes planes whose rows are orthonormal or zero.
func (r *ruler) distance(x, y []float32, a, b mat.Matrix, penalty float64) float64 {
	switch {
	case a.Rows == 0:
		return r.toPlane(x, y, b, penalty)
	case b.Rows == 0:
		return r.toPlane(y, x, a, penalty)
	}
	r.z.Resize(1, len(x))
	square, unit := atlas.Difference(r.z.Data, x, y)
	if square == 0 {
		return 0
	}
	square, sound := r.eliminate(a, b, 1+penalty)
	if !sound {
		square = r.project(a, b, penalty)
	}
	return math.Sqrt(square) * unit
}

func (r *ruler) toPlane(x, centre []float32, plane mat.Matrix, penalty float64) float64 {
	plane.Cols = len(x) // it may be the zero Matrix
	r.weights = scratch.Resize(r.weights, plane.Rows)
	for i := range r.weights {
		r.weights[i] = float32(1 / (1 + penalty))
	}
	return math.Sqrt(r.gauge.Measure(atlas.Chart{Centre: centre, Directions: plane, Weights: r.weights}, x))
}

const (
	// The dot products' errors reach d² in proportion to ‖z‖² + ‖b‖². It is sound if it
	// is at least leastShare of that, and if no pivot is under leastPivot.
	leastShare, leastPivot = 1. / 256, 1e-4
)

func (r *ruler) eliminate(a, b mat.Matrix, mu float64) (square float64, sound bool) {
	n := b.Rows + 1
	r.left, r.right = listRows(r.left, a, r.z.Data), listRows(r.right, b, r.z.Data)
	width := asm.Padded(n)
	r.dots.Resize(a.Rows+1, width)
	r.gram.Resize(n, width)
	block := func(data []float32, rows, cols int) asm.Block {
		return asm.Block{Rows: rows, Cols: cols, Stride: width, Data: data}
	}
	asm.Dots(block(r.dots.Data, a.Rows+1, n), r.left, r.right, r.next[:]...)
	withZ := r.dots.Data[a.Rows*width:][:n]
	clear(r.gram.Data)
	for j := 0; j < n; j += asm.PanelWidth() {
		cols := min(asm.PanelWidth(), width-j)
		gram := block(r.gram.Data[j:], n, cols)
		asm.ProductT(gram, gram, block(r.dots.Data, a.Rows, n), block(r.dots.Data[j:], a.Rows, cols))
	}

	// Row i of the lower triangle is eliminated by those above it, which hold L of LDLᵀ,
	// with 1/D on the diagonal.
	r.system = scratch.Resize(r.system, n*n+n)
	scaled, exposure, byMu := r.system[n*n:], float64(withZ[n-1]), 1/mu
	for i := range n {
		row, gram, pivot := r.system[i*n:][:i+1], r.gram.Data[i*width:][:i+1], mu
		if i == n-1 {
			pivot = float64(withZ[i])
		}
		pivot -= float64(gram[i]) * byMu
		for j := range i {
			v, above := -float64(gram[j])*byMu, r.system[j*n:][:j+1]
			if i == n-1 {
				v += float64(withZ[j])
			}
			for l, s := range scaled[:j] {
				v -= s * above[l]
			}
			scaled[j], row[j] = v, v*above[j]
			pivot -= v * row[j]
		}
		if square = pivot; i < n-1 && pivot < leastPivot {
			return 0, false
		}
		row[i] = 1 / pivot
	}
	for _, slide := range r.system[(n-1)*n:][:n-1] {
		exposure += slide * slide
	}
	return square, square >= leastShare*exposure
}

func listRows(list [][]float32, m mat.Matrix, last []float32) [][]float32 {
	list = list[:0]
	for i := range m.Rows {
		list = append(list, m.Data[i*m.Stride:][:m.Cols])
	}
	return append(list, last)
}

// project solves the least squares by orthogonalising. The penalty is a further
// coordinate for each tangent, in which it has √λ and z has 0.
func (r *ruler) project(a, b mat.Matrix, penalty float64) float64 {
	count, width := a.Rows+b.Rows, a.Cols
	r.stack.Resize(count+1, width+count)
	r.stack.Zero()
	mat.Copy(r.stack.View(0, 0, a.Rows, width), a)
	mat.Copy(r.stack.View(a.Rows, 0, b.Rows, width), b)
	for i := range count {
		r.stack.Set(i, width+i, float32(math.Sqrt(penalty)))
	}
	basis, z := r.stack.Slice(0, count), r.stack.Row(count)
	r.orthonormalise(basis)
	copy(z, r.z.Data)
	r.overlap.Resize(1, count)
	r.overlap.Zero()
	asm.AddRowDots(r.overlap.Data, basis.Block(), asm.Repeat(z, count))
	asm.SubtractRows(z, basis.Block(), r.overlap.Data)
	return atlas.SquaredNorm(z)
}
