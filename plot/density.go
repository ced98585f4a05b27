package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/internal/ints"
	"github.com/pangolin-ml/pangolin/internal/pick"
	"github.com/pangolin-ml/pangolin/mat"
)

// A Landscape is a log-density or an energy.
type Landscape struct {
	Name string
	// Energy says that lower values are likelier, and that they are not normalised.
	Energy bool
	// At sets dst to the value at each row of x.
	At func(dst []float64, x mat.Matrix) error
}

func (l Landscape) label() string {
	if l.Energy {
		return "energy"
	}
	return "log-density"
}

// sign turns a value into a height, of which more is likelier, and back.
func (l Landscape) sign() float64 {
	if l.Energy {
		return -1
	}
	return 1
}

func (l Landscape) heights(x mat.Matrix) ([]float64, error) {
	values := make([]float64, x.Rows)
	err := l.At(values, x)
	for i := range values {
		values[i] *= l.sign()
	}
	return values, err
}

// Density shows landscapes side by side, about some rows.
//
// One column makes a curve, and two a shaded map; up to 500 rows are marked on
// them if mark is set. With more columns the rows themselves are shaded, on the
// plane described at [Tangents]. Log-densities share their shades, and each energy
// has its own. Images make a [Grid], in which each landscape has its likeliest
// rows above its least likely.
func Density(rows mat.Matrix, mark bool, f Features, landscapes ...Landscape) (Figure, error) {
	if err := f.check(rows); err != nil {
		return nil, err
	}
	if len(landscapes) == 0 {
		return nil, fmt.Errorf("%w: there is no density", ErrFigure)
	}
	if f.images() {
		return extremes(rows, f, landscapes)
	}
	p, err := tablePlane(rows, f)
	if err != nil {
		return nil, err
	}
	view := densityView{rows: rows, mark: mark, features: f, plane: p}
	charts, shared := make([]Chart, len(landscapes)), emptySpan()
	for i, l := range landscapes {
		if charts[i], err = view.chart(l); err != nil {
			return nil, err
		}
		if key := charts[i].Key; key != nil && !l.Energy {
			shared.include(key.Pale)
			shared.include(key.Dark)
		}
	}
	if len(charts) == 1 {
		return charts[0], nil
	}
	for i := range charts {
		if charts[i].Width, charts[i].Height = 480, 400; charts[i].Key != nil && !landscapes[i].Energy {
			charts[i].Key.Pale, charts[i].Key.Dark = shared.lo, shared.hi
		}
	}
	panels := Panels{Charts: charts}
	if len(charts) <= 3 {
		panels.Columns = len(charts)
	}
	return panels, nil
}

// extremes shows each landscape's likeliest images, from the left, above its least likely.
func extremes(rows mat.Matrix, f Features, landscapes []Landscape) (Figure, error) {
	g, n := Grid{Shape: f.Shape, Columns: stripColumns}, min(stripColumns, rows.Rows)
	for _, l := range landscapes {
		heights, err := l.heights(rows)
		if err != nil {
			return nil, err
		}
		order := ints.Range(0, rows.Rows)
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(heights[b], heights[a]) })
		likeliest := pick.Rows(rows, order[:n])
		slices.Reverse(order)
		strangest := pick.Rows(rows, order[:n])
		g.Layers = append(g.Layers, f.layer(likeliest, rows), f.layer(strangest, rows))
	}
	return g, nil
}

// A densityView is what the charts of a table's landscapes have in common.
type densityView struct {
	rows     mat.Matrix
	mark     bool
	features Features
	plane    plane
}

func (v densityView) chart(l Landscape) (Chart, error) {
	switch v.rows.Cols {
	case 1:
		return v.curve(l)
	case 2:
		return v.field(l)
	}
	heights, err := l.heights(v.rows)
	if err != nil {
		return Chart{}, err
	}
	c := v.plane.chart(l.Name)
	c.Key = l.key(lowTail(heights), slices.Max(heights))
	s := Series{Mark: Points}
	s.X, s.Y = v.plane.project(v.rows)
	for _, h := range heights {
		s.Shades = append(s.Shades, l.sign()*h)
	}
	c.Series = []Series{s}
	return c, nil
}

func (v densityView) curve(l Landscape) (Chart, error) {
	const points = 600
	across, x := v.reach(0), mat.New(points, 1)
	for i := range points {
		x.Data[i] = across.cell(i, points)
	}
	y := make([]float64, points)
	if err := l.At(y, x); err != nil {
		return Chart{}, err
	}
	c := Chart{Title: l.Name, X: Axis{Label: v.features.label(0)}, Y: Axis{Label: l.label()}}
	floor := slices.Min(y)
	if !l.Energy {
		c.Y, floor = Axis{Label: "density", Zero: true}, 0
		for i := range y {
			y[i] = math.Exp(y[i])
		}
	}
	marks := v.marks(0)
	c.Series = []Series{
		{X: v.features.column(x, 0), Y: y},
		{X: marks, Y: slices.Repeat([]float64{floor}, len(marks)), Mark: Points, Muted: true},
	}
	return c, nil
}

func (v densityView) field(l Landscape) (Chart, error) {
	const side = 300
	// depth is how far the shades reach below the rows' own heights, in nats.
	const depth = 4
	across, up, cells := v.reach(0), v.reach(1), mat.New(side*side, 2)
	for i := range cells.Rows {
		cells.Set(i, 0, across.cell(i%side, side))
		cells.Set(i, 1, up.cell(side-1-i/side, side))
	}
	ofRows, err := l.heights(v.rows)
	if err != nil {
		return Chart{}, err
	}
	ofCells, err := l.heights(cells)
	if err != nil {
		return Chart{}, err
	}
	x0, y0 := v.features.origin(0), v.features.origin(1)
	c := v.plane.chart(l.Name)
	c.Key = l.key(lowTail(ofRows)-depth, max(slices.Max(ofCells), slices.Max(ofRows)))
	c.Field = &Field{x0 + across.lo, x0 + across.hi, y0 + up.lo, y0 + up.hi, mat.New(side, side)}
	for i, h := range ofCells {
		c.Field.Values.Data[i] = float32(l.sign() * h)
	}
	c.Series = []Series{{X: v.marks(0), Y: v.marks(1), Mark: Points}}
	return c, nil
}

// reach returns the range to show of column j, without its origin.
func (v densityView) reach(j int) span {
	s := spanOf(Features{}.column(v.rows, j))
	room := 0.15 * (s.hi - s.lo)
	if room == 0 {
		room = max(1, 0.1*math.Abs(s.lo))
	}
	return span{max(s.lo-room, -math.MaxFloat32), min(s.hi+room, math.MaxFloat32)}
}

// cell returns the middle of part i of n.
func (s span) cell(i, n int) float32 {
	return float32(s.lo + (float64(i)+0.5)/float64(n)*(s.hi-s.lo))
}

// marks returns column j of the rows to mark.
func (v densityView) marks(j int) (marks []float64) {
	const most = 500
	all := v.features.column(v.rows, j)
	for i := 0; v.mark && i < len(all); i += ints.CeilDiv(len(all), most) {
		marks = append(marks, all[i])
	}
	return marks
}

// key returns the shades for a range of heights.
func (l Landscape) key(low, high float64) *Key {
	low = min(low, high-max(0.1, 1e-6*math.Abs(high)))
	return &Key{Label: l.label(), Pale: l.sign() * low, Dark: l.sign() * high}
}

// lowTail returns the height that a twentieth are below, so that a few strays do not take all the shades.
func lowTail(heights []float64) float64 {
	return slices.Sorted(slices.Values(heights))[len(heights)/20]
}
