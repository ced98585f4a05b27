package asm

import "unsafe"

// Mixes holds items that each have a few sources, which are rows of a block, and dim
// mixes of them. With weights w, an item's square in column j of the rows x is
//
//	Σ over its mixes of (scale·(Σₘ wₘ·x[sourceₘ, j] − offset))²
type Mixes struct {
	rows, count, dim int
	sources          []int32 // with those of a last item that is only fetched
	weights          []float32
	shapes           [][2]float32 // the offset and the scale
}

// NewMixes returns room for some items, each with count sources among so many rows.
func NewMixes(items, rows, count, dim int) *Mixes {
	if items < 0 || min(rows, count, dim) < 1 {
		panic(wrongShape)
	}
	return &Mixes{rows, count, dim, make([]int32, (items+1)*count), make([]float32, items*dim*count), make([][2]float32, items*dim)}
}

// SetSources names an item's sources. Different items may be set at once.
func (m *Mixes) SetSources(item int, sources []int32) {
	if len(sources) != m.count {
		panic(wrongShape)
	}
	for i, source := range sources {
		if uint(source) >= uint(m.rows) {
			panic(outOfBounds)
		}
		m.sources[item*m.count+i] = source
	}
}

// Weights views an item's weights, with a row for each mix, for the caller to set or read.
func (m *Mixes) Weights(item int) Block {
	return Block{m.dim, m.count, m.count, m.weights[item*m.dim*m.count:][:m.dim*m.count]}
}

// SetShape sets the offset and scale of one of an item's mixes.
func (m *Mixes) SetShape(item, mix int, offset, scale float32) {
	m.shapes[item*m.dim:][:m.dim][mix] = [2]float32{offset, scale}
}

type mixesCall struct {
	dst, rows, sources, weights, shapes unsafe.Pointer
	dstBytes, rowBytes, mixBytes        int
	items, count, dim, vectors          int
}

// Squares sets each row of dst to the squares of one item, from first on. Both blocks are a whole number of vectors wide.
func (m *Mixes) Squares(dst Block, first int, x Block) {
	to, from := dst.operand(dst.Rows, Padded(x.Cols), writes), x.operand(m.rows, dst.Cols, reads)
	if first < 0 || (first+dst.Rows)*m.dim > len(m.shapes) {
		panic(outOfBounds)
	}
	c := mixesCall{dstBytes: to.stride, rowBytes: from.stride, mixBytes: 4 * m.count, count: m.count, dim: m.dim}
	step := max(1, callSteps/(m.dim*m.count+rowCost))
	for i := 0; i < dst.Rows; i += step {
		item := first + i
		c.items, c.sources = min(step, dst.Rows-i), unsafe.Pointer(&m.sources[item*m.count])
		c.weights, c.shapes = unsafe.Pointer(&m.weights[item*m.dim*m.count]), unsafe.Pointer(&m.shapes[item*m.dim])
		for j := 0; j < dst.Cols; j += c.vectors * Lanes() {
			if c.vectors = geometries[active].tileVectors; dst.Cols-j < PanelWidth() {
				c.vectors = 1
			}
			c.dst, c.rows = to.from(i, j).data, from.from(0, j).data
			c.dispatch()
		}
	}
}

func mixesGo(c *mixesCall) {
	to, from := operand{c.dst, c.dstBytes}, operand{c.rows, c.rowBytes}
	sources, weights := operand{c.sources, c.mixBytes}, operand{c.weights, c.mixBytes}
	shapes := unsafe.Slice((*[2]float32)(c.shapes), c.items*c.dim)
	for item := range c.items {
		ids := unsafe.Slice((*int32)(sources.at(item)), c.count)
		for j := 0; j < 4*c.vectors; j += 4 {
			var squares [4]float32
			for mix := item * c.dim; mix < (item+1)*c.dim; mix++ {
				var s0, s1, s2, s3 float32
				for i, w := range weights.row(mix, len(ids)) {
					x := (*[4]float32)(from.from(int(ids[i]), j).data)
					s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
				}
				for n, sum := range [...]float32{s0, s1, s2, s3} {
					along := (sum - shapes[mix][0]) * shapes[mix][1]
					squares[n] += along * along
				}
			}
			*(*[4]float32)(to.from(item, j).data) = squares
		}
	}
}
