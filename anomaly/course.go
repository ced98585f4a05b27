package anomaly

import (
	"cmp"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/par"
	"github.com/pangolin-ml/pangolin/mat"
)

// A course counts the steps of a column that ends up nearly as far as it travels. That of any other is zero.
type course struct{ forward, back int }

// courseOf follows column j through the given rows.
func courseOf(x mat.Matrix, j int, rows []int) (c course) {
	at := func(i int) float64 { return float64(x.At(rows[i], j)) }
	const detour = 1.1
	gain, travel := at(len(rows)-1)-at(0), 0.0
	for i := 1; i < len(rows) && gain != 0; i++ {
		step := at(i) - at(i-1)
		if travel += math.Abs(step); travel > detour*math.Abs(gain) {
			return course{}
		}
		if step*gain > 0 {
			c.forward++
		} else if step != 0 {
			c.back++
		}
	}
	return c
}

// sorts reports whether some rows are in the order of the column, and it changes in most of them.
func (c course) sorts(rows int) bool { return c.back == 0 && 2*c.forward > rows }

// climbs allows for stamps that repeat, and for a few that arrive late. Fewer steps could be in order by chance.
func (c course) climbs() bool { return c.forward >= 10 && 20*c.back <= c.forward }

// Climbing returns the columns of x that keep rising, or keep falling, from row to row.
// Each is a time or a counter, or else a measurement by which the rows are sorted.
func Climbing(x mat.Matrix) (columns []int) {
	rows := ints.Range(0, x.Rows)
	for j := range x.Cols {
		if x.Rows > 1 && (courseOf(x, j, rows).climbs() || mayClimb(x, j) && climbsButForGaps(x, j, rows)) {
			columns = append(columns, j)
		}
	}
	return columns
}

// mayClimb spares most columns a closer look: of a few long strides, they take many each way.
func mayClimb(x mat.Matrix, j int) bool {
	const strides = 40
	var ways [3]int // down, level and up
	for i := range strides {
		from, to := par.Split(x.Rows-1, strides, i)
		ways[1+cmp.Compare(x.At(to, j), x.At(from, j))]++
	}
	return 3*min(ways[0], ways[2]) <= max(ways[0], ways[2])
}

// climbsButForGaps leaves out a few rows with one value, such as a 0 or a mean that stands for
// a missing time. If there is such a value, the column's longest step leads to it or from it.
func climbsButForGaps(x mat.Matrix, j int, rows []int) bool {
	step := func(i int) float64 { return math.Abs(float64(x.At(i, j)) - float64(x.At(i-1, j))) }
	longest := slices.MaxFunc(rows[1:], func(a, b int) int { return cmp.Compare(step(a), step(b)) })
	return slices.ContainsFunc([]float32{x.At(longest-1, j), x.At(longest, j)}, func(filler float32) bool {
		others := slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return x.At(i, j) == filler })
		return 10*len(others) >= 9*len(rows) && courseOf(x, j, others).climbs()
	})
}
