package plot

import (
	"fmt"

	"github.com/pangolin-ml/pangolin/mat"
)

// This file holds the figures of rows in the data's own space, each of which
// has one form for images and another for tables.

// stripColumns is how many stacks of images stand side by side.
const stripColumns = 16

// Filters shows weights, which hold one unit in each row: as a [Grid] for
// images, and as a [Heatmap] of the first 120 columns for a table.
func Filters(weights mat.Matrix, f Features) (Figure, error) {
	if err := f.check(weights); err != nil {
		return nil, err
	}
	if f.images() {
		return Grid{Shape: f.Shape, Layers: []Layer{{Images: weights}}}, nil
	}
	cols, note := firstColumns(weights, 120)
	// Names read best down the side, so units run across.
	h := Heatmap{Title: "Weight of each column in each unit" + note, Values: mat.New(cols, weights.Rows), XLabel: "unit"}
	for j := range cols {
		h.Rows = append(h.Rows, f.label(j))
		for i := range weights.Rows {
			h.Values.Set(j, i, weights.At(i, j))
		}
	}
	return h, nil
}

// firstColumns returns how many of m's columns to show, and words for a title
// if that is not all of them.
func firstColumns(m mat.Matrix, most int) (n int, note string) {
	if m.Cols <= most {
		return m.Cols, ""
	}
	return most, fmt.Sprintf(", first %d of %d columns", most, m.Cols)
}

// Reconstructions compares inputs with outputs of the same size. Images make a
// [Grid], with each input above its output and in the same shades.
// A table makes [Panels] that plot output against input for each of its first
// 30 columns.
func Reconstructions(inputs, outputs mat.Matrix, f Features) (Figure, error) {
	if err := f.check(inputs); err != nil {
		return nil, err
	}
	if inputs.Rows != outputs.Rows || inputs.Cols != outputs.Cols {
		return nil, fmt.Errorf("%w: %d×%d inputs and %d×%d outputs", ErrFigure, inputs.Rows, inputs.Cols, outputs.Rows, outputs.Cols)
	}
	if f.images() {
		layers := []Layer{f.layer(inputs, inputs), f.layer(outputs, inputs)}
		return Grid{Shape: f.Shape, Layers: layers, Columns: stripColumns}, nil
	}
	cols, note := firstColumns(inputs, 30)
	p := Panels{Title: "Reconstruction against input" + note}
	for j := range cols {
		x, y := f.column(inputs, j), f.column(outputs, j)
		s := spanOf(x)
		diagonal := []float64{s.lo, s.hi}
		p.Charts = append(p.Charts, Chart{
			X:      Axis{Label: f.label(j)},
			Series: []Series{{X: diagonal, Y: diagonal, Muted: true}, {X: x, Y: y, Mark: Points}},
		})
	}
	return p, nil
}

// Samples shows rows that a model made up. Images make a [Grid]. A table makes
// a [Chart] of points, on the plane described at [Tangents], with data behind
// them in grey. The data may have no rows.
func Samples(samples, data mat.Matrix, f Features) (Figure, error) {
	if err := f.check(samples); err != nil {
		return nil, err
	}
	reference := samples
	if data.Rows > 0 {
		reference = data
	}
	if reference.Cols != samples.Cols {
		return nil, fmt.Errorf("%w: samples of %d columns and data of %d", ErrFigure, samples.Cols, data.Cols)
	}
	if f.images() {
		return Grid{Shape: f.Shape, Layers: []Layer{f.layer(samples, reference)}}, nil
	}
	p, err := tablePlane(reference, f)
	if err != nil {
		return nil, err
	}
	c := p.chart("Samples")
	if data.Rows > 0 {
		x, y := p.project(data)
		c.Series = append(c.Series, Series{Name: "data", X: x, Y: y, Mark: Points, Muted: true})
	}
	x, y := p.project(samples)
	c.Series = append(c.Series, Series{Name: "samples", X: x, Y: y, Mark: Points})
	return c, nil
}
