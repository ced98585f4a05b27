package plot

import "math"

// A frame maps positions on the axes to a box on the canvas.
type frame struct {
	box
	x, y span
}

func (f frame) place(p point) point {
	return point{f.left + f.x.share(p.x)*(f.right-f.left), f.bottom - f.y.share(p.y)*(f.bottom-f.top)}
}

// paintAxes draws the labels, ticks and grid in b and returns the frame inside them.
func (c Chart) paintAxes(cv canvas, b box) frame {
	const labelRoom, tickGap = 20, 6
	f := frame{box: b}
	f.x, f.y = c.spans()
	f.bottom -= tickSize + tickGap
	if c.X.Label != "" {
		f.bottom -= labelRoom
	}
	if c.Y.Label != "" {
		f.left += labelRoom
	}
	ys, yLabels := c.Y.Scale.ticks(f.y, max(int((f.bottom-f.top)/42), 5))
	f.left += math.Ceil(widest(yLabels, tickSize)) + tickGap

	// Ticks along x are thinned until their labels have room.
	n := max(int((f.right-f.left)/56), 5)
	xs, xLabels := c.X.Scale.ticks(f.x, n)
	for ; n > 2 && float64(len(xs))*(widest(xLabels, tickSize)+margin) > f.right-f.left; n-- {
		xs, xLabels = c.X.Scale.ticks(f.x, n-1)
	}

	for i, v := range ys {
		y := f.place(point{y: v}).y
		cv.fill(box{f.left, y - 0.5, f.right, y + 0.5}, faint)
		cv.text(yLabels[i], point{f.left - tickGap, y}, textStyle{size: tickSize, align: end, colour: pale})
	}
	for i, v := range xs {
		x := f.place(point{x: v}).x
		cv.fill(box{x - 0.5, f.top, x + 0.5, f.bottom}, faint)
		x = min(x, b.right+margin-1-textWidth(xLabels[i], tickSize)/2)
		cv.text(xLabels[i], point{x, f.bottom + tickGap + tickSize/2}, textStyle{size: tickSize, align: middle, colour: pale})
	}
	cv.fill(box{f.left - 1, f.top, f.left, f.bottom}, quiet)
	cv.fill(box{f.left - 1, f.bottom, f.right, f.bottom + 1}, quiet)

	label := textStyle{size: labelSize, align: middle, colour: ink}
	if c.X.Label != "" {
		cv.text(c.X.Label, point{f.centre().x, b.bottom - labelSize/2}, label)
	}
	if label.upward = true; c.Y.Label != "" {
		cv.text(c.Y.Label, point{b.left + labelSize/2, f.centre().y}, label)
	}
	return f
}
