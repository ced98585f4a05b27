package plot

import (
	"cmp"
	"fmt"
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
