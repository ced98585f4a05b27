package plot

import (
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/mat"
)

// Tangents shows directions at points. With k of them for each point, those of
// point i are rows i·k to i·k+k−1 of tangents.
//
// Images make a [Grid], with each point above its tangents. A table makes a
// [Chart] of the points, with a stroke along each of the first three tangents
// at up to 150 of them. Its axes are the columns if there are one or two, and
// otherwise the first two principal components of the standardised columns.
// A stroke looks short where its tangent leaves that plane.
func Tangents(points, tangents mat.Matrix, f Features) (Figure, error) {
	if err := f.check(points); err != nil {
		return nil, err
	}
	k := tangents.Rows / points.Rows
	if k == 0 || tangents.Rows != k*points.Rows || tangents.Cols != points.Cols {
		return nil, fmt.Errorf("%w: %d×%d tangents do not go with %d×%d points", ErrFigure, tangents.Rows, tangents.Cols, points.Rows, points.Cols)
	}
	// nth views tangent j of every point.
	nth := func(j int) mat.Matrix {
		m := tangents.Slice(j, j+(points.Rows-1)*k+1)
		m.Rows, m.Stride = points.Rows, k*m.Stride
		return m
	}
	if f.images() {
		g := Grid{Shape: f.Shape, Layers: []Layer{f.layer(points, points)}, Columns: stripColumns}
		for j := range k {
			g.Layers = append(g.Layers, Layer{Images: nth(j)})
		}
		return g, nil
	}

	p, err := tablePlane(points, f)
	if err != nil {
		return nil, err
	}
	const mostTangents, mostStrokes = 3, 150
	const reach = 0.18 // from a point to either end of its stroke, in the plane's deviations
	x, y := p.project(points)
	c := p.chart("Tangents")
	c.Series = []Series{{X: x, Y: y, Mark: Points, Muted: true}}
	for j := range min(k, mostTangents) {
		s := Series{Name: fmt.Sprint("tangent ", j+1)}
		for i := 0; i < points.Rows; i += ints.CeilDiv(points.Rows, mostStrokes) {
			d := p.step(nth(j).Row(i), reach)
			s.X = append(s.X, x[i]-d.x, x[i]+d.x, math.NaN())
			s.Y = append(s.Y, y[i]-d.y, y[i]+d.y, math.NaN())
		}
		c.Series = append(c.Series, s)
	}
	return c, nil
}

// NamedTangents are directions at some points, laid out as for [Tangents].
type NamedTangents struct {
	Name     string
	Tangents mat.Matrix
}

// CompareTangents shows several sets of as many directions at the same points,
// side by side. Images make a [Grid] in which each point stands once for each
// set, in their order. A table makes [Panels], with a chart for each set.
func CompareTangents(points mat.Matrix, sets []NamedTangents, f Features) (Figure, error) {
	if len(sets) == 0 {
		return nil, fmt.Errorf("%w: there are no tangents", ErrFigure)
	}
	panels := Panels{Title: "Tangents"}
	var grids []Grid
	for _, set := range sets {
		if set.Tangents.Rows != sets[0].Tangents.Rows {
			return nil, fmt.Errorf("%w: sets of %d and %d tangents", ErrFigure, sets[0].Tangents.Rows, set.Tangents.Rows)
		}
		figure, err := Tangents(points, set.Tangents, f)
		if err != nil || len(sets) == 1 {
			return figure, err
		}
		switch figure := figure.(type) {
		case Grid:
			grids = append(grids, figure)
		case Chart:
			figure.Title, figure.Width, figure.Height = set.Name, 520, 440
			panels.Charts = append(panels.Charts, figure)
		}
	}
	if f.images() {
		return interleave(grids), nil
	}
	return panels, nil
}

// interleave deals the stacks of like grids into one, in turn.
func interleave(grids []Grid) Grid {
	n := len(grids)
	all := Grid{Shape: grids[0].Shape, Columns: max(stripColumns/n, 1) * n}
	for l, layer := range grids[0].Layers {
		layer.Images = mat.New(n*layer.Images.Rows, layer.Images.Cols)
		for i := range layer.Images.Rows {
			copy(layer.Images.Row(i), grids[i%n].Layers[l].Images.Row(i/n))
		}
		all.Layers = append(all.Layers, layer)
	}
	return all
}
