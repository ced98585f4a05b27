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

// NewGaussians returns room for count Gaussians with dim directions each. Until one is set, its term is −Inf.
func NewGaussians(count, cols, dim int) *Gaussians {
	if count < 0 || cols < 1 || dim < 0 {
		panic(wrongShape)
	}
	g := &Gaussians{cols: cols, dim: dim}
	g.columns = make([]Column, (count+BlockRows-1)/BlockRows*g.blockColumns())
	for at := range g.Blocks() {
		for lane := range BlockRows {
			g.block(at)[0][lane] = float32(math.Inf(-1))
		}
	}
	return g
}

func (g *Gaussians) blockColumns() int { return (g.dim+1)*(g.cols+1) + 1 }

func (g *Gaussians) block(at int) []Column { return g.columns[at*g.blockColumns():][:g.blockColumns()] }

// Blocks returns the number of blocks.
func (g *Gaussians) Blocks() int { return len(g.columns) / g.blockColumns() }

// BlockBytes returns the size of a block.
func (g *Gaussians) BlockBytes() int { return 4 * BlockRows * g.blockColumns() }

// SetRun stores the Gaussians from first on. Each has dim rows of the directions, and a row of the others.
// Its weights are those of the directions, and then that of the rest. Different runs may be set at once.
func (g *Gaussians) SetRun(first int, peaks []float32, means, directions, weights Block) {
	means.operand(len(peaks), g.cols, reads)
	directions.operand(len(peaks)*g.dim, g.cols, reads)
	weights.operand(len(peaks), g.dim+1, reads)
	for i, n := 0, 0; i < len(peaks); i += n {
		block, lane := g.block((first+i)/BlockRows), (first+i)%BlockRows
		n = min(BlockRows-lane, len(peaks)-i)
		put := func(cols, stride int, values []float32) {
			Transpose(Block{cols, n, BlockRows, Columns(block).Data[lane:]}, Block{n, cols, stride, values})
			block = block[cols:]
		}
		put(1, 1, peaks[i:])
		put(g.cols, means.Stride, means.Data[i*means.Stride:])
		for j := range g.dim + 1 {
			if j < g.dim {
				put(g.cols, g.dim*directions.Stride, directions.Data[(i*g.dim+j)*directions.Stride:])
			}
			put(1, weights.Stride, weights.Data[i*weights.Stride+j:])
		}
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

// The rest's squares are summed at most restRun in a row before they join the others, which keeps the rounding of wide rows small.
const restRun = 32

// Roundings bounds how many a term's sums take in a row.
func (g *Gaussians) Roundings() int { return min(g.cols, restRun) + g.cols/restRun + g.dim + 10 }

// Doubt returns how far a term may be moved by the rounding of z and of what the directions leave of it,
// and by their being orthonormal only in float32. Size is ‖z‖², slope is the squared length of half the
// term's gradient, and weight is that of the rest. Across the directions the error is a few roundings
// of ‖z‖, and acts through the gradient. Along them it acts through its square, and may be a rounding
// for each column, since those of like columns do not cancel.
func Doubt(cols, dim int, size, slope, weight float64) float64 {
	return doubtOfSlope*math.Sqrt(size*slope) + doubtOfWeight(cols, dim)*size*math.Abs(weight)
}

const doubtOfSlope = 2 * 6 * 0x1p-24

func doubtOfWeight(cols, dim int) float64 {
	return (64*float64(dim+4) + 4*float64(cols)*float64(cols)) * 0x1p-48
}

// Assembly scales the size by shrink², so that its product with the slope is in range for lengths of up to 2⁵¹.
const shrink = 0x1p-40

type gaussiansCall struct {
	sums                                 unsafe.Pointer // for Doubt. On the stack they could straddle cache lines, or even pages.
	terms, ceilings, blocks, gaps, query unsafe.Pointer
	count, cols, dim, directionBytes     int
	withCeilings                         int
	ofSize, ofSlope, ofWeight            float32 // the last negated, as the weights are
}

// GapsExtra is the number of gaps that Terms needs beyond one for each column.
const GapsExtra = 2

// Terms sets dst to the terms at the query of the blocks from first on. Gaps is scratch.
func (g *Gaussians) Terms(dst []Column, first int, query []float32, gaps []Column) {
	g.TermsAndCeilings(dst, nil, first, query, gaps)
}

// TermsAndCeilings is Terms, and also sets the ceilings, unless there are none, to each term plus its Doubt.
func (g *Gaussians) TermsAndCeilings(dst, ceilings []Column, first int, query []float32, gaps []Column) {
	size := g.blockColumns()
	blocks := g.columns[first*size : (first+len(dst))*size : len(g.columns)]
	if len(gaps) != g.cols+GapsExtra || len(ceilings) != 0 && len(ceilings) != len(dst) {
		panic(wrongShape)
	}
	var c gaussiansCall
	c.query, c.gaps, c.sums = perColumn(query, g.cols, reads).data, unsafe.Pointer(&gaps[0]), unsafe.Pointer(&gaps[g.cols])
	c.cols, c.dim, c.directionBytes = g.cols, g.dim, 4*BlockRows*(g.cols+1)
	c.withCeilings = len(ceilings)
	c.ofSize, c.ofSlope, c.ofWeight = shrink*shrink, doubtOfSlope/shrink, float32(-doubtOfWeight(g.cols, g.dim))
	for at := 0; at < len(dst); at += c.count {
		if c.count = len(dst) - at; c.count*size > callColumns {
			c.count = max(1, callColumns/size)
		}
		for lane := 0; lane < BlockRows; lane += stripLanes[active] {
			c.terms, c.blocks = unsafe.Pointer(&dst[at][lane]), unsafe.Pointer(&blocks[at*size][lane])
			if len(ceilings) > 0 {
				c.ceilings = unsafe.Pointer(&ceilings[at][lane])
			}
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
		for i, weight := range &block[size-1] {
			if terms[i] += weight * rests[i]; c.withCeilings > 0 {
				doubt := Doubt(c.cols, c.dim, float64(sizes[i]+rests[i]), float64(slopes[i]+weight*rests[i]*weight), float64(weight))
				(*Column)(unsafe.Add(c.ceilings, 4*BlockRows*at))[i] = terms[i] + float32(doubt)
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
