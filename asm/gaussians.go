// For a Gaussian with orthonormal or zero directions vⱼ, and z = query − mean, the term is
//
//	peak + Σ weightⱼ·(vⱼ·z)² + rest·‖z − Σ (vⱼ·z)vⱼ‖²
//
// With negative weights no part cancels another, however thin the Gaussian and wherever it lies.

package asm

import (
	"math"
	"slices"
	"unsafe"
)

// Gaussians holds blocks of BlockRows Gaussians, one in each lane. A block has
// the peaks, the means, each direction followed by its weight, and the weight of the rest.
type Gaussians struct {
	cols, dim int
	columns   []Column
}

// NewGaussians returns room for count Gaussians with dim directions each.
func NewGaussians(count, cols, dim int) *Gaussians {
	if count < 0 || cols < 1 || dim < 0 {
		panic(wrongShape)
	}
	g := &Gaussians{cols: cols, dim: dim}
	g.columns = make([]Column, (count+BlockRows-1)/BlockRows*g.blockColumns())
	return g
}

func (g *Gaussians) blockColumns() int { return (g.dim+1)*(g.cols+1) + 1 }

func (g *Gaussians) block(at int) []Column { return g.columns[at*g.blockColumns():][:g.blockColumns()] }

// Blocks returns the number of blocks.
func (g *Gaussians) Blocks() int { return len(g.columns) / g.blockColumns() }

// BlockBytes returns the size of a block.
func (g *Gaussians) BlockBytes() int { return 4 * BlockRows * g.blockColumns() }

// Set fills a block, once, with a Gaussian for each of the peaks. Each has dim rows of the directions, and
// a weight for each of those and then for the rest. Lanes left over have the term −Inf. Different blocks may be set at once.
func (g *Gaussians) Set(at int, peaks []float32, means, directions, weights Block) {
	block, n := g.block(at), len(peaks)
	if n < 1 || n > BlockRows || directions.Rows != n*g.dim || weights.Cols != g.dim+1 {
		panic(wrongShape)
	}
	put := func(cols int, x Block) {
		to := Columns(block[:cols])
		to.Cols, block = n, block[cols:]
		Transpose(to, x)
	}
	for lane := copy(block[0][:], peaks); lane < BlockRows; lane++ {
		block[0][lane] = float32(math.Inf(-1))
	}
	block = block[1:]
	put(g.cols, means)
	for j := range g.dim + 1 {
		if j < g.dim {
			put(g.cols, Block{n, directions.Cols, g.dim * directions.Stride, directions.Data[j*directions.Stride:]})
		}
		put(1, Block{weights.Rows, 1, weights.Stride, weights.Data[j:]})
	}
}

// Omit sets some Gaussians' values to −Inf, if they are among those of the blocks from first on.
func Omit(values []Column, first int, omitted []int32) {
	for _, id := range omitted {
		if at := int(id)/BlockRows - first; at >= 0 && at < len(values) {
			values[at][id%BlockRows] = float32(math.Inf(-1))
		}
	}
}

// restRun squares are summed before they join the others, which keeps the rounding of wide rows small.
const restRun = 32

// Roundings returns how many a term's sums take in a row.
func (g *Gaussians) Roundings() int { return min(g.cols, restRun) + g.cols/restRun + g.dim + 10 }

// Doubt returns how far a term may be moved by the rounding of z and of what the directions leave of it,
// and by their being orthonormal only in float32. Size is ‖z‖², slope is the squared length of half the
// term's gradient, and weight is that of the rest. Each error is a few roundings of ‖z‖: across
// the directions it acts through the gradient, and along them through its square.
func Doubt(dim int, size, slope, weight float64) float64 {
	return doubtOfSlope*math.Sqrt(size*slope) + doubtOfWeight(dim)*size*math.Abs(weight)
}

const doubtOfSlope = 2 * 6 * 0x1p-24

func doubtOfWeight(dim int) float64 { return float64(64*(dim+4)) * 0x1p-48 }

type gaussiansCall struct {
	terms, ceilings, blocks, gaps, query unsafe.Pointer
	count, cols, dim, directionBytes     int
	ofSlope, ofWeight                    float32 // the second negated, as the weights are
}

// Work returns the length of the scratch that Terms needs.
func (g *Gaussians) Work() int { return g.cols + 2 }

// Terms sets dst to the terms at the query of the blocks from first on. If there
// are directions, it sets the ceilings to each term plus its Doubt.
func (g *Gaussians) Terms(dst, ceilings []Column, first int, query []float32, work []Column) {
	size := g.blockColumns()
	blocks := g.columns[first*size : (first+len(dst))*size : len(g.columns)]
	if len(work) != g.Work() || len(ceilings) != len(dst) {
		panic(wrongShape)
	}
	var c gaussiansCall
	c.query, c.gaps = perColumn(query, g.cols, reads).data, unsafe.Pointer(&work[0])
	c.cols, c.dim, c.directionBytes = g.cols, g.dim, 4*BlockRows*(g.cols+1)
	c.ofSlope, c.ofWeight = doubtOfSlope, float32(-doubtOfWeight(g.dim))
	for at := 0; at < len(dst); at += c.count {
		if c.count = len(dst) - at; c.count*size > callColumns {
			c.count = max(1, callColumns/size)
		}
		for lane := 0; lane < BlockRows; lane += stripLanes[active] {
			c.terms, c.ceilings, c.blocks = unsafe.Pointer(&dst[at][lane]), unsafe.Pointer(&ceilings[at][lane]), unsafe.Pointer(&blocks[at*size][lane])
			c.dispatch()
		}
	}
}

// stripLanes is how many of a block's lanes one call takes.
var stripLanes = [...]int{Go: BlockRows, AVX2: 16, AVX512: BlockRows, NEON: 16}

func gaussiansGo(c *gaussiansCall) {
	size := (c.dim+1)*(c.cols+1) + 1
	blocks, gaps := unsafe.Slice((*Column)(c.blocks), c.count*size), unsafe.Slice((*Column)(c.gaps), c.cols)
	for at := range c.count {
		block := blocks[at*size:][:size]
		var sizes, slopes, rests Column
		terms := block[0]
		for j, q := range unsafe.Slice((*float32)(c.query), c.cols) {
			for i, mean := range &block[1+j] {
				gaps[j][i] = q - mean
			}
		}
		for v := block[1+c.cols:]; len(v) > 1; v = v[c.cols+1:] {
			along := laneDots(gaps, v)
			for i, a := range along {
				weighted := v[c.cols][i] * a
				terms[i], slopes[i], sizes[i] = terms[i]+weighted*a, slopes[i]+weighted*weighted, sizes[i]+a*a
			}
			for j := range gaps {
				gap, direction := &gaps[j], &v[j]
				for i, a := range &along {
					gap[i] -= a * direction[i]
				}
			}
		}
		for run := range slices.Chunk(gaps, restRun) {
			for i, square := range laneDots(run, run) {
				rests[i] += square
			}
		}
		ceilings := (*Column)(unsafe.Add(c.ceilings, 4*BlockRows*at))
		for i, weight := range &block[size-1] {
			if terms[i] += weight * rests[i]; c.dim > 0 {
				ceilings[i] = terms[i] + float32(Doubt(c.dim, float64(sizes[i]+rests[i]), float64(slopes[i]+weight*rests[i]*weight), float64(weight)))
			}
		}
		*(*Column)(unsafe.Add(c.terms, 4*BlockRows*at)) = terms
	}
}

// laneDots returns Σⱼ a[j][i]·b[j][i] for each lane i.
func laneDots(a, b []Column) (dots Column) {
	for j := range a {
		x, y := &a[j], &b[j]
		for i := range dots {
			dots[i] += x[i] * y[i]
		}
	}
	return dots
}
