package plot

import (
	"fmt"
	"image"
)

// A drawing is a figure that has been checked and measured. It has either a
// finished bitmap or a function that paints it.
type drawing struct {
	size   point
	bitmap image.Image
	paint  func(canvas)
}

// maxSide bounds a figure's size, and so the memory that drawing it takes.
const maxSide = 4096

func checkSize(size point) error {
	if max(size.x, size.y) > maxSide {
		return fmt.Errorf("%w: the picture would be %.0f×%.0f, and the limit is %d a side", ErrFigure, size.x, size.y, maxSide)
	}
	return nil
}

// A canvas is what figures are painted on, so that each is laid out once for
// all formats. It starts white, and y grows downwards.
type canvas interface {
	fill(b box, c rgb)
	line(path []point, width float64, c rgb)
	dots(centres []point, radius, opacity float64, c rgb)
	picture(b box, img *image.RGBA) // stretched to fill b
	// text centres s on at across its height, and aligns it along its length.
	text(s string, at point, style textStyle)
}

type point struct{ x, y float64 }

func (p point) add(dx, dy float64) point { return point{p.x + dx, p.y + dy} }

type segment struct{ from, to point }

type box struct{ left, top, right, bottom float64 }

func (b box) centre() point { return point{(b.left + b.right) / 2, (b.top + b.bottom) / 2} }

type textStyle struct {
	size   float64
	align  align
	colour rgb
	bold   bool
	upward bool // turned to read from the bottom up
}

// An align says which part of a text lies at its position.
type align int

const (
	start align = iota
	middle
	end
)

const (
	margin    = 14
	titleSize = 15
	labelSize = 12
	tickSize  = 11
)

// drawTitle draws a title, if there is one, at the top of b and returns the rest.
func drawTitle(c canvas, b box, title string) box {
	if title == "" {
		return b
	}
	c.text(title, point{b.left + margin, b.top + margin + titleSize/2}, textStyle{size: titleSize, colour: ink, bold: true})
	b.top += titleHeight(title)
	return b
}

func titleHeight(title string) float64 {
	if title == "" {
		return 0
	}
	return 2 * titleSize
}

// widest returns the greatest width among texts.
func widest(texts []string, size float64) float64 {
	w := 0.0
	for _, s := range texts {
		w = max(w, textWidth(s, size))
	}
	return w
}
