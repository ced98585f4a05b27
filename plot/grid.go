package plot

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Shape says how a row of values makes an image: line after line, with each
// pixel's channels together. One or two channels are drawn in grey and three or
// four in colour; the second or fourth, an alpha channel, is not drawn.
type Shape struct{ Height, Width, Channels int }

// A Grid shows rows of values as small images. It has no text.
type Grid struct {
	Shape Shape

	// Layers are of one size. The images from one row of every layer are drawn
	// one above another, as a stack.
	Layers []Layer

	Columns int // stacks side by side; zero makes the whole nearly square
	Zoom    int // pixels for each value; zero makes the whole about 1000 wide
}

// gridGap is the number of pixels between images.
const gridGap = 2

// A Layer of a [Grid] has an image in each row.
type Layer struct {
	Images mat.Matrix

	// Black and White are the values drawn in those shades. If they are equal,
	// each image is stretched on its own, with zero as mid grey.
	Black, White float32
}

// shades returns the values that image i draws as black and as white.
func (l Layer) shades(i int) span {
	if l.Black != l.White {
		return span{float64(l.Black), float64(l.White)}
	}
	limit := cmp.Or(largest(l.Images.Row(i)), 1)
	return span{-limit, limit}
}

func (g Grid) layout() (drawing, error) {
	if err := g.check(); err != nil {
		return drawing{}, err
	}
	n, depth := g.Layers[0].Images.Rows, len(g.Layers)
	columns, _, err := arrange(n*depth, g.Columns)
	if err != nil {
		return drawing{}, err
	}
	columns = min(columns, n)
	rows := ints.CeilDiv(n, columns)
	zoom := g.Zoom
	if zoom == 0 {
		side := max(columns*g.Shape.Width, rows*depth*g.Shape.Height)
		zoom = min(max((1000+side/2)/side, 1), 16)
	}

	tile := image.Pt(g.Shape.Width*zoom+gridGap, g.Shape.Height*zoom+gridGap)
	between := 0 // extra room that keeps stacks apart
	if depth > 1 {
		between = 5 * gridGap
	}
	stack := depth*tile.Y + between
	size := point{float64(columns)*float64(tile.X) + gridGap, float64(rows)*float64(stack) - float64(between) + gridGap}
	if err := checkSize(size); err != nil {
		return drawing{}, err
	}

	bounds := image.Rect(0, 0, int(size.x), int(size.y))
	var img draw.Image
	if g.Shape.Channels < 3 {
		img = image.NewGray(bounds)
	} else {
		img = image.NewRGBA(bounds)
	}
	draw.Draw(img, bounds, image.White, image.Point{}, draw.Src)
	for l, layer := range g.Layers {
		for i := range n {
			g.drawTile(img, image.Pt(gridGap+i%columns*tile.X, gridGap+i/columns*stack+l*tile.Y), zoom, layer.Images.Row(i), layer.shades(i))
		}
	}
	return drawing{size: size, bitmap: img}, nil
}

func (g Grid) check() error {
	s := g.Shape
	if min(s.Height, s.Width, s.Channels) < 1 || max(s.Height, s.Width) > maxSide || s.Channels > 4 {
		return fmt.Errorf("%w: images of %d×%d with %d channels", ErrFigure, s.Height, s.Width, s.Channels)
	}
	if len(g.Layers) == 0 || g.Zoom < 0 || g.Zoom > maxSide {
		return fmt.Errorf("%w: a grid of %d layers at zoom %d", ErrFigure, len(g.Layers), g.Zoom)
	}
	rows, cols := g.Layers[0].Images.Rows, s.Height*s.Width*s.Channels
	for l, layer := range g.Layers {
		if m := layer.Images; m.Rows != rows || m.Cols != cols {
			return fmt.Errorf("%w: layer %d is %d×%d, not %d×%d", ErrFigure, l, m.Rows, m.Cols, rows, cols)
		}
	}
	return nil
}

func (g Grid) drawTile(img draw.Image, at image.Point, zoom int, values []float32, shades span) {
	shade := func(v float32) uint8 {
		if s := shades.share(float64(v)); s > 0 { // NaN is black
			return uint8(min(s, 1)*0xff + 0.5)
		}
		return 0
	}
	for p := range g.Shape.Height * g.Shape.Width {
		v := values[p*g.Shape.Channels:]
		var c color.Color = color.Gray{Y: shade(v[0])}
		if g.Shape.Channels >= 3 {
			c = color.RGBA{R: shade(v[0]), G: shade(v[1]), B: shade(v[2]), A: 0xff}
		}
		corner := at.Add(image.Pt(p%g.Shape.Width, p/g.Shape.Width).Mul(zoom))
		for i := range zoom * zoom {
			img.Set(corner.X+i%zoom, corner.Y+i/zoom, c)
		}
	}
}
