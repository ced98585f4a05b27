package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Chart shows series of values against two axes, with a legend of the
// series that have names.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series

	// A Field lies behind the series, which should keep within it. It needs a Key.
	Field *Field
	Key   *Key

	// Width and Height are in SVG pixels. Zero means 720 by 480.
	Width, Height int
}

// A Series is a sequence of points in one colour. Points that are not finite
// are left out, and break a line.
type Series struct {
	Name  string
	X, Y  []float64 // a nil X counts from 1
	Mark  Mark
	Muted bool // grey, for a guide or a background

	// Shades, unless nil, has a value for each of the Points, to colour it by the chart's Key.
	Shades []float64
}

// A Mark is a way to draw a [Series].
type Mark int

const (
	Line Mark = iota
	Points
	JoinedPoints
)

func (c Chart) layout() (drawing, error) {
	size, err := c.measure(point{720, 480})
	return drawing{size: size, paint: func(cv canvas) { c.paint(cv, box{right: size.x, bottom: size.y}) }}, err
}

// measure checks c and returns its size, taking what is unset from usual.
func (c Chart) measure(usual point) (point, error) {
	size := point{cmp.Or(float64(c.Width), usual.x), cmp.Or(float64(c.Height), usual.y)}
	if min(size.x, size.y) < 160 || max(size.x, size.y) > maxSide {
		return size, fmt.Errorf("%w: a chart's sides must be from 160 to %d, not %g×%g", ErrFigure, maxSide, size.x, size.y)
	}
	for i, s := range c.Series {
		if s.X != nil && len(s.X) != len(s.Y) {
			return size, fmt.Errorf("%w: series %d has %d values of X and %d of Y", ErrFigure, i, len(s.X), len(s.Y))
		}
		if s.Shades != nil && (len(s.Shades) != len(s.Y) || c.Key == nil) {
			return size, fmt.Errorf("%w: the shades of series %d need a key, and a value for each point", ErrFigure, i)
		}
	}
	if k := c.Key; k != nil && (k.Dark == k.Pale || !finite(k.Dark-k.Pale)) {
		return size, fmt.Errorf("%w: a key from %v to %v", ErrFigure, k.Pale, k.Dark)
	}
	if f := c.Field; f != nil && (c.Key == nil || min(f.Values.Rows, f.Values.Cols) < 1 || !(f.Left < f.Right && f.Bottom < f.Top)) {
		return size, fmt.Errorf("%w: a field needs a key, some values and an area", ErrFigure)
	}
	if x, y := c.spans(); !finite(x.hi-x.lo) || !finite(y.hi-y.lo) {
		return size, fmt.Errorf("%w: the values' range overflows", ErrFigure)
	}
	return size, nil
}

// position returns point i of s on the axes' scales, and whether they can show it.
func (c Chart) position(s Series, i int) (point, bool) {
	x := float64(i + 1)
	if s.X != nil {
		x = s.X[i]
	}
	p := point{c.X.Scale.position(x), c.Y.Scale.position(s.Y[i])}
	return p, finite(p.x) && finite(p.y)
}

func (c Chart) spans() (x, y span) {
	if f := c.Field; f != nil {
		return span{f.Left, f.Right}, span{f.Bottom, f.Top}
	}
	x, y = c.X.leastSpan(), c.Y.leastSpan()
	for _, s := range c.Series {
		for i := range s.Y {
			if p, ok := c.position(s, i); ok {
				x.include(p.x)
				y.include(p.y)
			}
		}
	}
	return x.padded(), y.padded()
}

// colours returns the colour of each series.
func (c Chart) colours() []rgb {
	colours := make([]rgb, len(c.Series))
	next := 0
	if c.Key != nil {
		next++ // past the blue of its shades
	}
	for i, s := range c.Series {
		colours[i] = quiet
		if !s.Muted {
			colours[i] = palette[next%len(palette)]
			next++
		}
	}
	return colours
}

func (c Chart) paint(cv canvas, b box) {
	b = drawTitle(cv, b, c.Title)
	b = box{b.left + margin, b.top + margin, b.right - margin, b.bottom - margin}
	if b = c.paintLegend(cv, b); c.Key != nil {
		b = c.Key.paint(cv, b)
	}
	f := c.paintAxes(cv, b)
	if c.Field != nil {
		cv.picture(f.box, c.Field.image(*c.Key))
	}
	c.paintSeries(cv, f)
}

// paintLegend draws the legend at the right of b and returns the rest.
func (c Chart) paintLegend(cv canvas, b box) box {
	const swatch, rowHeight = 24, 19
	width := 0.0
	for _, s := range c.Series {
		width = max(width, textWidth(shorten(s.Name), labelSize))
	}
	if width == 0 {
		return b
	}
	at := point{b.right - width - swatch, b.top + rowHeight/2}
	for i, colour := range c.colours() {
		s := c.Series[i]
		if s.Name == "" {
			continue
		}
		if s.Mark == Points {
			cv.dots([]point{at.add(10, 0)}, 4.5, 1, colour)
		} else {
			cv.line([]point{at, at.add(16, 0)}, 2.5, colour)
		}
		cv.text(shorten(s.Name), at.add(swatch, 0), textStyle{size: labelSize, colour: ink})
		at.y += rowHeight
	}
	b.right = at.x - margin
	return b
}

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

// paintSeries draws the points, and then the lines over them.
func (c Chart) paintSeries(cv canvas, f frame) {
	c.paintPoints(cv, f)
	for i, colour := range c.colours() {
		s := c.Series[i]
		if s.Mark == Points {
			continue
		}
		for _, run := range c.runs(s, f) {
			if len(run) > 1 {
				cv.line(run, 2, colour)
			}
			if len(run) == 1 || s.Mark == JoinedPoints {
				cv.dots(run, 3, 1, colour)
			}
		}
	}
}

func (c Chart) paintPoints(cv canvas, f frame) {
	clouds := make([][]point, len(c.Series))
	total := 0
	for i, s := range c.Series {
		if s.Mark == Points {
			clouds[i] = slices.Concat(c.runs(s, f)...)
			total += len(clouds[i])
		}
	}
	// Crowded dots are smaller.
	room := math.Sqrt((f.right - f.left) * (f.bottom - f.top) / float64(max(total, 1)))
	radius := min(max(room/4, 1.4), 3.5)
	if c.Field != nil {
		radius = 1.4 // to leave it in view
	}
	const opacity = 0.75

	for i, s := range c.Series {
		if s.Mark == Points && s.Shades != nil {
			c.paintShaded(cv, f, s, radius)
			clouds[i] = nil
		} else if s.Muted && len(clouds[i]) > 0 {
			cv.dots(clouds[i], radius, opacity, quiet)
			clouds[i] = nil
		}
	}
	// The other series take turns, so that none buries the rest.
	const turns = 8
	colours := c.colours()
	for turn := range turns {
		for i, cloud := range clouds {
			if part := cloud[len(cloud)*turn/turns : len(cloud)*(turn+1)/turns]; len(part) > 0 {
				cv.dots(part, radius, opacity, colours[i])
			}
		}
	}
}

// runs places the points of s in f, split at those that cannot be shown.
func (c Chart) runs(s Series, f frame) [][]point {
	var runs [][]point
	broken := true
	for i := range s.Y {
		p, ok := c.position(s, i)
		if ok {
			if broken {
				runs = append(runs, nil)
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], f.place(p))
		}
		broken = !ok
	}
	return runs
}
