package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/mat"
)

// A plane is a view in two dimensions of rows of any width.
type plane struct {
	// Rows are first standardised as (x − mean)/unit.
	mean, unit []float64
	// A row of one value has no second axis, and is drawn against its number.
	axes []planeAxis
	// spread is the standardised rows' deviation along the first axis.
	spread float64
}

// A planeAxis places a standardised row z at offset + z·direction.
type planeAxis struct {
	label     string
	offset    float64
	direction []float64
}

// tablePlane returns a plane on which each of m's columns counts equally,
// whatever its units.
func tablePlane(m mat.Matrix, f Features) (plane, error) {
	mean := columnMeans(m)
	unit := make([]float64, m.Cols)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			unit[j] += (float64(v) - mean[j]) * (float64(v) - mean[j])
		}
	}
	for j, sum := range unit {
		unit[j] = cmp.Or(math.Sqrt(sum/float64(m.Rows)), 1)
	}
	return newPlane(m, mean, unit, f)
}

// codePlane returns a plane that keeps the distances between m's rows as well as it can.
func codePlane(m mat.Matrix) (plane, error) {
	unit := slices.Repeat([]float64{1}, m.Cols)
	return newPlane(m, columnMeans(m), unit, Features{Names: []string{"unit 0", "unit 1"}})
}

func newPlane(m mat.Matrix, mean, unit []float64, f Features) (plane, error) {
	for j, v := range mean {
		if !finite(v) {
			return plane{}, fmt.Errorf("%w: column %d holds a value that is not finite", ErrFigure, j)
		}
	}
	p := plane{mean: mean, unit: unit, spread: 1}
	if m.Cols <= 2 {
		for j := range m.Cols {
			a := planeAxis{label: f.label(j), offset: f.origin(j) + mean[j], direction: make([]float64, m.Cols)}
			a.direction[j] = unit[j]
			p.axes = append(p.axes, a)
		}
		return p, nil
	}

	z := mat.New(max(m.Rows, 2), m.Cols) // two rows at least, to have two components
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			z.Set(i, j, float32((float64(v)-mean[j])/unit[j]))
		}
	}
	_, values, vectors, err := mat.TruncatedSVD(z, 2)
	if err != nil {
		return plane{}, fmt.Errorf("%w: %w", ErrFigure, err)
	}
	p.spread = float64(values[0]) / math.Sqrt(float64(m.Rows))
	for k := range 2 {
		a := planeAxis{label: fmt.Sprint("principal component ", k+1)}
		for _, v := range vectors.Row(k) {
			a.direction = append(a.direction, float64(v))
		}
		p.axes = append(p.axes, a)
	}
	return p, nil
}

// chart returns an empty chart of the plane.
func (p plane) chart(title string) Chart {
	c := Chart{Title: title, X: Axis{Label: p.axes[0].label}, Y: Axis{Label: "row", Scale: Count}, Height: 600}
	if len(p.axes) > 1 {
		c.Y = Axis{Label: p.axes[1].label}
	}
	return c
}

// project returns where each row of m lies on the plane.
func (p plane) project(m mat.Matrix) (x, y []float64) {
	at := [2][]float64{make([]float64, m.Rows), make([]float64, m.Rows)}
	for i := range m.Rows {
		at[1][i] = float64(i)
		for k, a := range p.axes {
			at[k][i] = a.offset
			for j, v := range m.Row(i) {
				at[k][i] += (float64(v) - p.mean[j]) / p.unit[j] * a.direction[j]
			}
		}
	}
	return at[0], at[1]
}

// step returns the shadow on the plane of a move along v by length times the spread.
func (p plane) step(v []float32, length float64) point {
	var along [2]float64
	norm := 0.0
	for j := range v {
		z := float64(v[j]) / p.unit[j]
		norm = math.Hypot(norm, z)
		for k, a := range p.axes {
			along[k] += z * a.direction[j]
		}
	}
	scale := length * p.spread / norm
	return point{scale * along[0], scale * along[1]}
}
