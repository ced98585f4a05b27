// The tree is a k-d tree (Friedman, Bentley and Finkel 1977) with five levels
// of splits to a node. A node holds the bounding boxes of 32 children and a leaf
// holds 32 rows, so that one kernel call measures them all. No row in a box is
// nearer than
//
//	Σⱼ max(lowⱼ − qⱼ, qⱼ − highⱼ, 0)².

package knn

import (
	"math"
	"math/bits"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/scratch"
)

const fanOut = asm.BlockRows

// A tree's levels are complete but for their last entries, so it needs no
// pointers: child i of entry e is entry fanOut·e + i of the level below.
type tree struct {
	cols   int
	metric Metric
	leaves [][fanOut]int32 // the rows in each
	levels []level         // from the leaves up to the root
}

// A level holds blocks of points, or of boxes.
type level struct {
	count   int // of points or boxes
	columns []asm.Column
}

func (t *tree) rows() int { return t.levels[0].count }

func (t *tree) strategy() Strategy { return Tree }

// block returns entry e of a level, and a bit for each lane in use.
func (t *tree) block(height, e int) (columns []asm.Column, lanes uint32) {
	l, size := &t.levels[height], t.cols*min(height+1, 2)
	return l.columns[e*size:][:size], math.MaxUint32 >> max(0, (e+1)*fanOut-l.count)
}

// A descent is one probe's walk through a tree.
type descent struct {
	*tree
	part       *part
	probe      *probe
	query, row []float32
	limit      float32 // the probe's, raised to cover float32 rounding

	blocks, measured int // so far
}

func (t *tree) find(s *searcher, p *part, probes []*probe) {
	d := &s.descent
	for i := 0; i < len(probes) && !s.cancelled(); i++ {
		d.walk(t, p, probes[i])
	}
	d.tree, d.part = nil, nil
}

func (d *descent) walk(t *tree, p *part, q *probe) {
	d.tree, d.part, d.probe = t, p, q
	d.query, d.row = scratch.Resize(d.query, t.cols), scratch.Resize(d.row, t.cols)
	narrow(d.query, q.query, q.scale)
	d.followLimit()
	d.visit(len(t.levels)-1, 0)
}

func (d *descent) followLimit() {
	limit := d.probe.limit
	if moved := d.metric.narrowingError(); moved > 0 {
		limit += moved * (2*math.Sqrt(limit) + moved)
	}
	d.limit = roundUp(limit * (1 + 2*roundoff*float64(d.cols+4)))
}

// visit searches under an entry, nearest child first.
func (d *descent) visit(height, entry int) {
	d.blocks++
	if height == 0 {
		d.visitLeaf(entry)
		return
	}
	var squares asm.Column
	boxes, left := d.block(height, entry)
	for {
		if left &= asm.BoxSquares(&squares, boxes, d.query, d.limit); left == 0 {
			return
		}
		for limit := d.limit; limit == d.limit; {
			child := nearestLane(&squares, left)
			d.visit(height-1, entry*fanOut+child)
			if left &^= 1 << child; left == 0 {
				return
			}
		}
	}
}

// nearestLane picks from the lanes given, and ignores the last five bits of their squares.
func nearestLane(squares *asm.Column, lanes uint32) int {
	least := uint32(math.MaxUint32)
	for ; lanes != 0; lanes &= lanes - 1 {
		i := uint32(bits.TrailingZeros32(lanes)) % fanOut
		least = min(least, math.Float32bits(squares[i])&^(fanOut-1)|i)
	}
	return int(least % fanOut)
}

func (d *descent) visitLeaf(leaf int) {
	var squares asm.Column
	rows := d.leaves[leaf] // copied now, so that its trip to memory overlaps that of the points
	points, left := d.block(0, leaf)
	left &= asm.PointSquares(&squares, points, d.query, d.limit)
	if bits.OnesCount32(left) > fewLanes {
		// Nearest first, the lanes bring the limit down so far that most need no offer.
		order := asm.Order(squares[:bits.Len32(left)])
		for _, lane := range order[:bits.Len32(left)] {
			if squares[lane%fanOut] > d.limit {
				break
			}
			d.offer(int(rows[lane%fanOut]), points, lane%fanOut)
			left &^= 1 << lane
		}
		left &= asm.PointSquares(&squares, points, d.query, d.limit) // for those that Order took as equal
	}
	for ; left != 0; left &= left - 1 {
		if lane := uint8(bits.TrailingZeros32(left) % fanOut); squares[lane] <= d.limit {
			d.offer(int(rows[lane]), points, lane)
		}
	}
}

// Up to fewLanes are not worth putting in order.
const fewLanes = 6

// offer measures a row, which is in the given lane of a leaf.
func (d *descent) offer(row int, points []asm.Column, lane uint8) {
	if d.metric == Euclidean {
		// The leaf has the very values of the row, and is in cache.
		for j := range d.row {
			d.row[j] = points[j][lane%fanOut]
		}
		d.probe.offer(d.part, row, asm.SquaredDistance(d.row, 1, d.query, 1, nil))
	} else {
		d.probe.measure(d.part, row, nil)
	}
	d.measured++
	d.followLimit()
}
