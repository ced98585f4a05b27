package dataset

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/mat"
)

// A narrower stores rows as float32 and chooses the columns' origins, in one
// pass and without keeping the float64s.
//
// Every column starts out relative to its first value. One that strays from
// it has no use for an origin and is rewritten without, which for ordinary
// data happens at the second row.
type narrower struct {
	origin     []float64
	candidates []candidate
}

// A candidate is a column that has stayed close to its origin so far.
type candidate struct {
	column  int
	started bool // it has had a value, which is the origin
	varies  bool
	inexact bool // float32 alone would have changed a value
}

// wholeLimit is where float32 starts to skip whole numbers.
const wholeLimit = 1 << 24

// newNarrower returns a narrower that uses fixed as the origin, unless it is nil.
// Values that float32 holds exactly need none chosen.
func newNarrower(width int, fixed []float64, exact bool) *narrower {
	if fixed != nil || exact {
		n := &narrower{origin: make([]float64, width)}
		copy(n.origin, fixed)
		return n
	}
	n := &narrower{origin: make([]float64, width), candidates: make([]candidate, width)}
	for j := range n.candidates {
		n.candidates[j].column = j
	}
	return n
}

// reach returns how far a column may stray and keep its origin: as far as
// leaves float32 under 12 bits for the differences or, for large numbers such
// as times, as far as an origin still gains 4 bits.
func reach(origin float64) float64 {
	size := math.Abs(origin)
	if size >= wholeLimit {
		return size / 16
	}
	return size / 4096
}

// setLastRow stores values, in which NaN marks a gap, as the last row of x, which is contiguous.
func (n *narrower) setLastRow(x *mat.Matrix, values []float64) {
	for k := len(n.candidates) - 1; k >= 0; k-- {
		c := &n.candidates[k]
		if v, origin := values[c.column], &n.origin[c.column]; !math.IsNaN(v) {
			if !c.started {
				*origin, c.started = v, true
			}
			if *origin == 0 || math.Abs(v-*origin) > reach(*origin) {
				n.dropOrigin(x.Slice(0, x.Rows-1), c.column)
				n.candidates[k] = n.candidates[len(n.candidates)-1]
				n.candidates = n.candidates[:len(n.candidates)-1]
				continue
			}
			c.varies = c.varies || v != *origin
			c.inexact = c.inexact || float64(float32(v)) != v
		}
	}

	row, origin := x.Data[len(x.Data)-len(values):][:len(values)], n.origin[:len(values)]
	for j, v := range values {
		row[j] = float32(v - origin[j])
	}
}

// isIdle reports whether every row to come can be stored as it is.
func (n *narrower) isIdle() bool { return len(n.candidates) == 0 && !needsOrigin(n.origin) }

// finish returns the origin of x, or nil if it needs none.
func (n *narrower) finish(x mat.Matrix) []float64 {
	for _, c := range n.candidates {
		if needed := c.inexact && (c.varies || math.Abs(n.origin[c.column]) >= wholeLimit); !needed {
			n.dropOrigin(x, c.column)
		}
	}
	if !needsOrigin(n.origin) {
		return nil
	}
	return n.origin
}

func needsOrigin(origin []float64) bool {
	return slices.ContainsFunc(origin, func(v float64) bool { return v != 0 })
}

func (n *narrower) dropOrigin(x mat.Matrix, j int) {
	for i := range x.Rows {
		x.Set(i, j, float32(n.origin[j]+float64(x.At(i, j))))
	}
	n.origin[j] = 0
}
