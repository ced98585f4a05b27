package plot

import (
	"image"
	"math"

	"github.com/pangolin-ml/pangolin/mat"
)

// A Key gives the shades of a [Chart]'s [Field], and of its points that have
// Shades. They run from white at Pale to dark blue at Dark, and stop there.
type Key struct {
	Label      string
	Pale, Dark float64
}

// A Field is a quantity that varies over a rectangle of the plane.
type Field struct {
	Left, Right, Bottom, Top float64    // as positions on linear axes
	Values                   mat.Matrix // one for each cell; row 0 is at the top
}

// shade returns the colour of v. That of NaN is the palest.
func (k Key) shade(v float64) rgb {
	const night rgb = 0x0a2350
	switch t := (v - k.Pale) / (k.Dark - k.Pale); {
	case t > 0.7:
		return blue.mix(night, min((t-0.7)/0.3, 1))
	case t > 0:
		return paper.mix(blue, t/0.7)
	}
	return paper
}

// paint draws the key at the right of b and returns the rest.
func (k Key) paint(cv canvas, b box) box {
	const width, gap, steps = 10, 5, 64
	values := span{min(k.Pale, k.Dark), max(k.Pale, k.Dark)}
	ticks, labels := Linear.ticks(values, 6)
	left := b.right - labelSize - 2*gap - math.Ceil(widest(labels, tickSize)) - width
	bar := frame{box{left, b.top, left + width, b.top + 0.6*(b.bottom-b.top)}, span{0, 1}, values}

	shades := image.NewRGBA(image.Rect(0, 0, 1, steps))
	for i := range steps {
		shades.SetRGBA(0, i, k.shade(values.hi-(float64(i)+0.5)/steps*(values.hi-values.lo)).rgba())
	}
	cv.fill(box{bar.left - 1, bar.top - 1, bar.right + 1, bar.bottom + 1}, quiet)
	cv.picture(bar.box, shades)
	for i, v := range ticks {
		cv.text(labels[i], bar.place(point{1, v}).add(gap, 0), textStyle{size: tickSize, colour: pale})
	}
	cv.text(k.Label, point{b.right - labelSize/2, bar.centre().y}, textStyle{size: labelSize, align: middle, colour: ink, upward: true})
	b.right = left - margin
	return b
}

func (f Field) image(k Key) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, f.Values.Cols, f.Values.Rows))
	for y := range f.Values.Rows {
		for x, v := range f.Values.Row(y) {
			img.SetRGBA(x, y, k.shade(float64(v)).rgba())
		}
	}
	return img
}

// paintShaded draws the points of s in their shades, each in a ring that shows the palest too.
func (c Chart) paintShaded(cv canvas, f frame, s Series, radius float64) {
	for i, v := range s.Shades {
		if p, ok := c.position(s, i); ok {
			at := []point{f.place(p)}
			cv.dots(at, radius+0.6, 1, pale)
			cv.dots(at, radius, 1, c.Key.shade(v))
		}
	}
}
