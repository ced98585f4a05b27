package plot

import (
	"fmt"
	"math"
	"strconv"

	"github.com/pangolin-ml/pangolin/mat"
)

// A Heatmap shows each value of a matrix as a cell: blue below zero, white at
// zero, red above, and grey if it is not finite.
type Heatmap struct {
	Title  string
	Values mat.Matrix
	Rows   []string // a name for each row; nil numbers them from 0
	XLabel string   // what the columns are
}

func (h Heatmap) layout() (drawing, error) {
	m := h.Values
	if m.Rows == 0 || m.Cols == 0 || h.Rows != nil && len(h.Rows) != m.Rows {
		return drawing{}, fmt.Errorf("%w: a heat map of %d×%d values with %d row names", ErrFigure, m.Rows, m.Cols, len(h.Rows))
	}
	const keyWidth, footHeight = 76, 40
	names := make([]string, m.Rows)
	for i := range names {
		names[i] = nameOf(h.Rows, i)
	}
	side := func(n int) float64 { return float64(n * min(max(720/n, 2), 24)) }
	cells := box{left: margin + math.Ceil(widest(names, tickSize)) + 6, top: margin + titleHeight(h.Title)}
	cells.right, cells.bottom = cells.left+side(m.Cols), cells.top+side(m.Rows)
	key := box{cells.right + margin, cells.top, cells.right + margin + 10, cells.top + 96}
	size := point{
		max(cells.right+keyWidth, textWidth(h.Title, titleSize)+margin) + margin,
		max(cells.bottom+footHeight, key.bottom) + margin,
	}
	return drawing{size: size, paint: func(cv canvas) {
		limit := 0.0
		for i := range m.Rows {
			limit = max(limit, largest(m.Row(i)))
		}
		if limit == 0 {
			limit = 1
		}
		drawTitle(cv, box{}, h.Title)
		h.paintCells(cv, cells, names, limit)
		paintKey(cv, key, limit)
	}}, checkSize(size)
}

func (h Heatmap) paintCells(cv canvas, b box, names []string, limit float64) {
	m := h.Values
	dx, dy := (b.right-b.left)/float64(m.Cols), (b.bottom-b.top)/float64(m.Rows)
	cv.fill(box{b.left - 1, b.top - 1, b.right + 1, b.bottom + 1}, quiet)
	for i := range m.Rows {
		y := b.top + float64(i)*dy
		for j, v := range m.Row(i) {
			if x := b.left + float64(j)*dx; finite(float64(v)) {
				cv.fill(box{x, y, x + dx, y + dy}, diverging(float64(v)/limit))
			}
		}
	}
	for i := 0; i < m.Rows; i += int(math.Ceil((tickSize + 1) / dy)) {
		cv.text(names[i], point{b.left - 6, b.top + (float64(i)+0.5)*dy}, textStyle{size: tickSize, align: end, colour: ink})
	}
	for j := 0; j < m.Cols; j += int(roundUp(24 / dx)) {
		cv.text(strconv.Itoa(j), point{b.left + (float64(j)+0.5)*dx, b.bottom + 12}, textStyle{size: tickSize, align: middle, colour: pale})
	}
	cv.text(h.XLabel, point{b.centre().x, b.bottom + 32}, textStyle{size: labelSize, align: middle, colour: ink})
}

// paintKey draws the colours from limit down to −limit in b, with labels beside it.
func paintKey(cv canvas, b box, limit float64) {
	for y := b.top; y < b.bottom; y += 2 {
		cv.fill(box{b.left, y, b.right, y + 2}, diverging(1-2*(y+1-b.top)/(b.bottom-b.top)))
	}
	for i, v := range [...]float64{limit, 0, -limit} {
		y := b.top + 4 + float64(i)*(b.bottom-b.top-8)/2
		cv.text(strconv.FormatFloat(v, 'g', 2, 64), point{b.right + 5, y}, textStyle{size: tickSize, colour: pale})
	}
}

// largest returns the greatest finite magnitude in x.
func largest(x []float32) float64 {
	m := 0.0
	for _, v := range x {
		if a := math.Abs(float64(v)); finite(a) {
			m = max(m, a)
		}
	}
	return m
}

// nameOf returns names[i] at a length fit to draw, or the number i if there are no names.
func nameOf(names []string, i int) string {
	if i >= len(names) {
		return strconv.Itoa(i)
	}
	return shorten(names[i])
}
