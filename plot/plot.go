// Package plot draws what a model has learned.
//
// A [Figure] is a description of a picture, which [Image], [WritePNG] and
// [WriteSVG] draw. There are four: a [Chart] of lines and points, [Panels] of
// several charts, a [Heatmap] of a matrix, and a [Grid] of small images.
// [Filters], [Reconstructions], [Tangents], [Samples], [Embedding], [Density],
// [Spectrum], [Curvatures], [Scores] and [Loss] describe the usual ones, and the caller may
// change what they return before drawing it. A figure may be up to 4,096 units
// a side.
//
// The package takes matrices and series, and knows nothing of models.
//
// Any text is safe to use as a title or a name. SVG keeps it as it is. Images
// use a built-in font, which drops accents and draws other characters outside
// ASCII as boxes.
package plot

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
)

// ErrFigure is wrapped by the error for a figure that cannot be drawn.
var ErrFigure = errors.New("cannot plot")

// A Figure is a [Chart], [Panels], a [Heatmap] or a [Grid].
type Figure interface {
	layout() (drawing, error)
}

func layOut(f Figure) (drawing, error) {
	if f == nil {
		return drawing{}, fmt.Errorf("%w: the figure is nil", ErrFigure)
	}
	return f.layout()
}

// Image draws f. Figures with text get two pixels for each unit of their size.
func Image(f Figure) (image.Image, error) {
	d, err := layOut(f)
	if err != nil {
		return nil, err
	}
	if d.bitmap != nil {
		return d.bitmap, nil
	}
	r := newRaster(d.size)
	d.paint(r)
	return r.img, nil
}

// WritePNG draws f as [Image] does, and writes it as a PNG file.
func WritePNG(w io.Writer, f Figure) error {
	img, err := Image(f)
	if err != nil {
		return err
	}
	return png.Encode(w, img)
}

// WriteSVG writes f as an SVG file that needs no other.
func WriteSVG(w io.Writer, f Figure) error {
	d, err := layOut(f)
	if err != nil {
		return err
	}
	s := newSVG(w, d.size)
	if d.bitmap == nil {
		d.paint(s)
	} else if err := s.embed(d.bitmap); err != nil {
		return err
	}
	return s.close()
}
