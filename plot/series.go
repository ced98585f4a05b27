package plot

import (
	"math"
	"slices"
)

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

// paintLegend draws the legend in the right half of b and returns the rest.
func (c Chart) paintLegend(cv canvas, b box) box {
	const swatch, rowHeight = 24, 19
	names := make([]string, len(c.Series))
	for i, s := range c.Series {
		names[i] = shortenTo(s.Name, (b.right-b.left)/2-swatch, labelSize)
	}
	width := widest(names, labelSize)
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
		cv.text(names[i], at.add(swatch, 0), textStyle{size: labelSize, colour: ink})
		at.y += rowHeight
	}
	b.right = at.x - margin
	return b
}
