package anomaly

import (
	"math"

	"github.com/pangolin-ml/pangolin/internal/ints"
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
		if x.Rows > 0 && courseOf(x, j, rows).climbs() {
			columns = append(columns, j)
		}
	}
	return columns
}
