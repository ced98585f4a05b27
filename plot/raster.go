package plot

import (
	"image"
	"image/draw"
	"math"
)

const pixelsPerUnit = 2

// A raster is a canvas of pixels.
type raster struct{ img *image.RGBA }

func newRaster(size point) raster {
	whole := box{right: size.x, bottom: size.y}
	r := raster{image.NewRGBA(whole.pixels())}
	r.fill(whole, paper)
	return r
}

func (b box) pixels() image.Rectangle {
	px := func(v float64) int { return int(math.Round(v * pixelsPerUnit)) }
	return image.Rect(px(b.left), px(b.top), px(b.right), px(b.bottom))
}

func (r raster) fill(b box, c rgb) {
	draw.Draw(r.img, b.pixels(), image.NewUniform(c.rgba()), image.Point{}, draw.Src)
}

func (r raster) line(path []point, width float64, c rgb) {
	var segments []segment
	for i := 1; i < len(path); i++ {
		segments = append(segments, segment{path[i-1], path[i]})
	}
	r.stroke(segments, width/2, 1, c)
}

func (r raster) dots(centres []point, radius, opacity float64, c rgb) {
	for _, p := range centres {
		r.stroke([]segment{{p, p}}, radius, opacity, c)
	}
}

func (r raster) picture(b box, img *image.RGBA) {
	to, from := b.pixels(), img.Rect.Size()
	for y := range to.Dy() {
		for x := range to.Dx() {
			r.img.SetRGBA(to.Min.X+x, to.Min.Y+y, img.RGBAAt(x*from.X/to.Dx(), y*from.Y/to.Dy()))
		}
	}
}

func (r raster) text(s string, at point, style textStyle) {
	dot := style.size / dotsPerEm
	pen := -textWidth(s, style.size) * float64(style.align) / float64(end)
	place := func(p point) point {
		along, across := pen+p.x*dot, (p.y+capHeight/2.0)*dot
		if style.upward {
			return at.add(across, -along)
		}
		return at.add(along, across)
	}
	var segments []segment
	for _, ch := range s {
		g := glyphOf(ch)
		for _, seg := range g.strokes() {
			segments = append(segments, segment{place(seg.from), place(seg.to)})
		}
		pen += (float64(g.width) + letterGap) * dot
	}
	weight := 0.44
	if style.bold {
		weight = 0.54
	}
	r.stroke(segments, weight*dot, 1, style.colour)
}

// stroke paints all that lies within radius of any segment, with smooth edges.
// It goes through a mask so that joints are not painted twice.
func (r raster) stroke(segments []segment, radius, opacity float64, c rgb) {
	var bounds image.Rectangle
	for _, s := range segments {
		bounds = bounds.Union(s.reach(radius))
	}
	mask := image.NewAlpha(bounds.Intersect(r.img.Rect))
	for _, s := range segments {
		near := s.reach(radius).Intersect(mask.Rect)
		for y := near.Min.Y; y < near.Max.Y; y++ {
			for x := near.Min.X; x < near.Max.X; x++ {
				p := point{(float64(x) + 0.5) / pixelsPerUnit, (float64(y) + 0.5) / pixelsPerUnit}
				if cover := (radius-s.distance(p))*pixelsPerUnit + 0.5; cover > 0 {
					a := &mask.Pix[mask.PixOffset(x, y)]
					*a = max(*a, uint8(min(cover, 1)*opacity*0xff))
				}
			}
		}
	}
	draw.DrawMask(r.img, mask.Rect, image.NewUniform(c.rgba()), image.Point{}, mask, mask.Rect.Min, draw.Over)
}

// reach returns the pixels that a stroke along s may touch.
func (s segment) reach(radius float64) image.Rectangle {
	return box{
		min(s.from.x, s.to.x) - radius, min(s.from.y, s.to.y) - radius,
		max(s.from.x, s.to.x) + radius, max(s.from.y, s.to.y) + radius,
	}.pixels().Inset(-1)
}

func (s segment) distance(p point) float64 {
	dx, dy := s.to.x-s.from.x, s.to.y-s.from.y
	px, py := p.x-s.from.x, p.y-s.from.y
	if length2 := dx*dx + dy*dy; length2 > 0 {
		t := min(max((px*dx+py*dy)/length2, 0), 1)
		px, py = px-t*dx, py-t*dy
	}
	return math.Sqrt(px*px + py*py)
}
