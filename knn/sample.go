package knn

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

// Rows more than outlying times the median distance from the middle shape neither frame nor basis.
const outlying = 16

// typicalRows returns at most count of g's rows, from among those that are not outliers, and their frame.
func typicalRows(g *segment, count int) ([]int, *frame) {
	rows, middle := pick.Spread(g.rows.Rows, count), columnMedians(g)
	squares := make([]float64, len(rows))
	for i, row := range rows {
		squares[i] = asm.SquaredDistance(g.rows.Row(row), g.scale(row), middle, 1, nil)
	}
	distinct := slices.DeleteFunc(slices.Sorted(slices.Values(squares)), func(s float64) bool { return s == 0 })
	median := 1.0
	if len(distinct) > 0 {
		median = distinct[len(distinct)/2]
	}

	typical, sums := rows[:0], make([]float64, len(middle))
	for i, row := range rows {
		if squares[i] <= outlying*outlying*median {
			typical = append(typical, row)
			scale := g.scale(row)
			for j, v := range g.rows.Row(row) {
				sums[j] += scale * float64(v)
			}
		}
	}
	for j, sum := range sums {
		middle[j] = float32(sum / float64(len(typical)))
	}
	_, exponent := math.Frexp(math.Sqrt(median))
	unit := math.Ldexp(1, max(-126, min(-exponent, 126)))
	return typical, &frame{middle, unit, slices.Repeat([]float32{float32(unit)}, len(middle))}
}

// columnMedians returns the median of each column in a handful of rows.
func columnMedians(g *segment) []float32 {
	rows := pick.Spread(g.rows.Rows, 9)
	medians, column := make([]float32, g.rows.Cols), make([]float32, len(rows))
	for j := range medians {
		for i, row := range rows {
			column[i] = g.value(row, j)
		}
		slices.Sort(column)
		medians[j] = column[len(column)/2]
	}
	return medians
}

// sample returns the given rows of g, as seen in the frame.
func (f *frame) sample(g *segment, rows []int) mat.Matrix {
	z := mat.New(len(rows), g.rows.Cols)
	for i, row := range rows {
		f.place(z.Row(i), g.rows.Row(row), g.scale(row))
	}
	return z
}
