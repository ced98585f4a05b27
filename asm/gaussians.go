// For a Gaussian with orthonormal or zero directions vⱼ, and z = query − mean, the term is
//
//	peak + Σ weightⱼ·(vⱼ·z)² + rest·‖z − Σ (vⱼ·z)vⱼ‖²
//
// With negative weights no part cancels another, however thin the Gaussian and wherever it lies.

package asm

import (
	"math"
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
	for at := 0; at < len(g.columns); at += g.blockColumns() {
		for lane := range BlockRows {
			g.columns[at][lane] = float32(math.Inf(-1))
		}
	}
	return g
}

func (g *Gaussians) blockColumns() int { return (g.dim+1)*(g.cols+1) + 1 }

// BlockBytes returns the size of a block.
func (g *Gaussians) BlockBytes() int { return 4 * BlockRows * g.blockColumns() }

// Set stores Gaussian i. Its weights are those of the directions, and then that of
// the rest. Different Gaussians may be set at once.
func (g *Gaussians) Set(i int, peak float32, mean []float32, directions Block, weights []float32) {
	rows := directions.operand(g.dim, g.cols, reads)
	if len(mean) != g.cols || len(weights) != g.dim+1 {
		panic(wrongShape)
	}
	block, lane := g.columns[i/BlockRows*g.blockColumns():], uint(i)%BlockRows
	put := func(values ...float32) {
		for j, v := range values {
			block[j][lane] = v
		}
		block = block[len(values):]
	}
	put(peak)
	put(mean...)
	for j := range g.dim {
		put(rows.row(j, g.cols)...)
		put(weights[j])
	}
	put(weights[g.dim])
}

type gaussiansCall struct {
	terms, blocks, gaps, query       unsafe.Pointer
	count, cols, dim, directionBytes int
}

// Terms sets dst to the terms at the query of the blocks from first on. Gaps is scratch, one for each column.
func (g *Gaussians) Terms(dst []Column, first int, query []float32, gaps []Column) {
	size := g.blockColumns()
	blocks := g.columns[first*size : (first+len(dst))*size : len(g.columns)]
	if len(gaps) != g.cols {
		panic(wrongShape)
	}
	var c gaussiansCall
	c.query, c.gaps = perColumn(query, g.cols, reads).data, unsafe.Pointer(&gaps[0])
	c.cols, c.dim, c.directionBytes = g.cols, g.dim, 4*BlockRows*(g.cols+1)
	for at := 0; at < len(dst); at += c.count {
		if c.count = len(dst) - at; c.count*size > callColumns {
			c.count = max(1, callColumns/size)
		}
		for lane := 0; lane < BlockRows; lane += stripLanes[active] {
			c.terms, c.blocks = unsafe.Pointer(&dst[at][lane]), unsafe.Pointer(&blocks[at*size][lane])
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
		terms := block[0]
		for j, q := range unsafe.Slice((*float32)(c.query), c.cols) {
			for i, mean := range &block[1+j] {
				gaps[j][i] = q - mean
			}
		}
		for v := block[1+c.cols:]; len(v) > 1; v = v[c.cols+1:] {
			along := laneDots(gaps, v)
			for i, a := range along {
				terms[i] += v[c.cols][i] * a * a
			}
			for j := range gaps {
				gap, direction := &gaps[j], &v[j]
				for i, a := range &along {
					gap[i] -= a * direction[i]
				}
			}
		}
		for i, square := range laneDots(gaps, gaps) {
			terms[i] += block[size-1][i] * square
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
