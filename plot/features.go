package plot

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/mat"
)

// Features says what the columns of a matrix stand for. Every field is optional.
type Features struct {
	Shape Shape // if set, each row is an image
	// Black and White are the pixel values drawn in those shades. If they are
	// equal, the least and greatest in the picture's data are.
	Black, White float32

	Names  []string  // one for each column of a table
	Origin []float64 // added to each column of a table
}

func (f Features) images() bool { return f.Shape != Shape{} }

// check reports whether f can describe the columns of m, and m has any values.
func (f Features) check(m mat.Matrix) error {
	switch {
	case m.Rows == 0 || m.Cols == 0:
		return fmt.Errorf("%w: there are no values", ErrFigure)
	case f.Names != nil && len(f.Names) != m.Cols, f.Origin != nil && len(f.Origin) != m.Cols:
		return fmt.Errorf("%w: %d columns with %d names and %d origins", ErrFigure, m.Cols, len(f.Names), len(f.Origin))
	}
	return nil
}

// label returns the name of column j, fit for an axis.
func (f Features) label(j int) string {
	if f.Names == nil {
		return fmt.Sprint("column ", j)
	}
	return shorten(f.Names[j])
}

func (f Features) origin(j int) float64 {
	if f.Origin == nil {
		return 0
	}
	return f.Origin[j]
}

// column returns column j of m with its origin added.
func (f Features) column(m mat.Matrix, j int) []float64 {
	c := make([]float64, m.Rows)
	for i := range c {
		c[i] = f.origin(j) + float64(m.At(i, j))
	}
	return c
}

// layer returns a layer of images in f's shades, or else in those that model spans.
func (f Features) layer(images, model mat.Matrix) Layer {
	if f.Black != f.White {
		return Layer{images, f.Black, f.White}
	}
	shades := emptySpan()
	for i := range model.Rows {
		for _, v := range model.Row(i) {
			shades.include(float64(v))
		}
	}
	return Layer{Images: images, Black: float32(shades.lo), White: float32(shades.hi)}
}
