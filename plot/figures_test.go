package plot

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// must returns a function that fails the test unless it is given a figure of
// type F that can be drawn.
func must[F Figure](t *testing.T) func(Figure, error) F {
	return func(f Figure, err error) F {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		parseSVG(t, f)
		return f.(F)
	}
}

func TestEmbeddingKeepsDistancesWithinAPlane(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	codes := mat.New(40, 5)
	a, b := make([]float64, codes.Rows), make([]float64, codes.Rows)
	for i := range codes.Rows {
		a[i], b[i] = 3*rng.NormFloat64(), rng.NormFloat64()
		copy(codes.Row(i), []float32{float32(0.6 * a[i]), float32(9 + 0.8*b[i]), 4, float32(0.8 * a[i]), float32(-0.6 * b[i])})
	}
	s := must[Chart](t)(Embedding(codes, nil)).Series[0]
	for i := 1; i < codes.Rows; i++ {
		got, want := math.Hypot(s.X[i]-s.X[0], s.Y[i]-s.Y[0]), math.Hypot(a[i]-a[0], b[i]-b[0])
		if math.Abs(got-want) > 1e-3 {
			t.Errorf("rows 0 and %d are %v apart, want %v", i, got, want)
		}
	}
}

func TestEmbeddingOfFewValues(t *testing.T) {
	for _, codes := range []mat.Matrix{mat.New(1, 1), mat.New(1, 5), mat.New(4, 2), mat.New(4, 5)} {
		dots := parseSVG(t, must[Chart](t)(Embedding(codes, nil))).all("circle")
		if len(dots) != codes.Rows {
			t.Errorf("%d×%d zeros give %d dots", codes.Rows, codes.Cols, len(dots))
		}
	}
}

func TestScatterOrdersLabelsAndPoolsTheRarest(t *testing.T) {
	labels := []string{"b", "b", "", ""}
	for i := range 13 {
		labels = append(labels, strconv.Itoa(12-i))
	}
	x := make([]float64, len(labels))
	for i := range x {
		x[i] = float64(i)
	}
	series, err := Scatter(x, x, labels)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, s := range series {
		names = append(names, s.Name)
	}
	if want := []string{"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "(none)", "b", "3 more"}; !slices.Equal(names, want) {
		t.Errorf("series %q, want %q", names, want)
	}
	if rest := series[len(series)-1]; !slices.Equal(rest.X, []float64{4, 5, 6}) || !rest.Muted {
		t.Errorf("the rest is %+v", rest)
	}
}

func TestTangentsOfImagesStandUnderTheirPoints(t *testing.T) {
	points := mat.Of(2, 1, []float32{0, 1})
	tangents := mat.Of(6, 2, []float32{10, 0, 11, 0, 12, 0, 20, 0, 21, 0, 22, 0}).View(0, 0, 6, 1)
	g := must[Grid](t)(Tangents(points, tangents, Features{Shape: Shape{1, 1, 1}}))
	var second []float32
	for _, l := range g.Layers {
		second = append(second, l.Images.At(1, 0))
	}
	if want := []float32{1, 20, 21, 22}; !slices.Equal(second, want) {
		t.Errorf("the second stack is %v, want %v", second, want)
	}
}

func TestTangentsOfATableKeepItsUnits(t *testing.T) {
	points := mat.Of(3, 2, []float32{0, 0, 1, 1000, 2, 2000})
	tangents := mat.Of(3, 2, []float32{0.001, 1, 0.001, 1, 0.001, 1})
	c := must[Chart](t)(Tangents(points, tangents, Features{Names: []string{"time", "mass"}, Origin: []float64{1.8e9, 0}}))
	if c.X.Label != "time" || c.Y.Label != "mass" || math.Abs(c.Series[0].X[1]-(1.8e9+1)) > 1e-6 {
		t.Errorf("axes %v and %v, points at %v", c.X, c.Y, c.Series[0].X)
	}
	s := c.Series[1]
	if slope := (s.Y[1] - s.Y[0]) / (s.X[1] - s.X[0]); math.Abs(slope-1000) > 0.1 {
		t.Errorf("a stroke has slope %v, want 1000", slope)
	}
}

func TestSamplesShareThePlaneOfTheData(t *testing.T) {
	data := mat.Of(4, 3, []float32{0, 1, 500, 1, 0, 100, 2, 5, 900, 7, 2, 300})
	c := must[Chart](t)(Samples(data.Slice(2, 3), data, Features{}))
	if d, s := c.Series[0], c.Series[1]; s.X[0] != d.X[2] || s.Y[0] != d.Y[2] {
		t.Errorf("a copy of row 2 is at (%v, %v), and the row at (%v, %v)", s.X[0], s.Y[0], d.X[2], d.Y[2])
	}
}

func TestWideTablesAreCutAndSaySo(t *testing.T) {
	m := mat.New(2, 5000)
	m.Set(1, 7, 3)
	h := must[Heatmap](t)(Filters(m, Features{}))
	if h.Values.At(7, 1) != 3 || h.Title != "Weight of each column in each unit, first 120 of 5000 columns" {
		t.Errorf("heat map %q has %v for column 7 of unit 1", h.Title, h.Values.At(7, 1))
	}
	p := must[Panels](t)(Reconstructions(m, m, Features{}))
	if len(p.Charts) != 30 || p.Title != "Reconstruction against input, first 30 of 5000 columns" {
		t.Errorf("%d panels under %q", len(p.Charts), p.Title)
	}
}

func TestCurves(t *testing.T) {
	p := must[Panels](t)(Spectrum(
		Jacobians{"a", mat.Of(2, 2, []float32{3, 2, 1, 0}), []float32{15, 1}},
		Jacobians{"b", mat.Of(1, 1, []float32{2}), []float32{8}},
	), nil)
	var got [][]float64
	for _, s := range slices.Concat(p.Charts[0].Series, p.Charts[1].Series) {
		got = append(got, s.Y)
	}
	if want := [][]float64{{2, 1}, {2}, {62.5, 87.5}, {50}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("means and shares %v, want %v", got, want)
	}
	if c := Loss([]float64{50, 1}, []float64{math.NaN(), math.NaN()}); c.Y.Scale != Log || len(c.Series) != 1 {
		t.Errorf("a steep loss with nothing held out gives %+v", c)
	}
	if c := Loss([]float64{50, 1}, []float64{3, 0}); c.Y.Scale != Linear || len(c.Series) != 2 {
		t.Errorf("a loss that reaches zero gives %+v", c)
	}
}

func TestMismatchedArgumentsAreRefused(t *testing.T) {
	second := func(_ Figure, err error) error { return err }
	m := mat.New(2, 3)
	for name, err := range map[string]error{
		"no rows":  second(Filters(mat.Matrix{}, Features{})),
		"names":    second(Filters(m, Features{Names: []string{"a"}})),
		"outputs":  second(Reconstructions(m, mat.New(1, 3), Features{})),
		"tangents": second(Tangents(m, mat.New(3, 3), Features{})),
		"data":     second(Samples(m, mat.New(2, 4), Features{})),
		"labels":   second(Embedding(m, []string{"a"})),
		"NaN":      second(Embedding(mat.RowVector([]float32{1, 2, float32(math.NaN())}), nil)),
	} {
		if !errors.Is(err, ErrFigure) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOutputsAreShadedLikeTheirInputs(t *testing.T) {
	inputs, outputs := mat.RowVector([]float32{-3, 8}), mat.RowVector([]float32{1, 2})
	for _, c := range []struct{ given, want [2]float32 }{
		{[2]float32{0, 0}, [2]float32{-3, 8}},
		{[2]float32{0, 5}, [2]float32{0, 5}},
	} {
		f := Features{Shape: Shape{1, 2, 1}, Black: c.given[0], White: c.given[1]}
		for _, l := range must[Grid](t)(Reconstructions(inputs, outputs, f)).Layers {
			if got := [2]float32{l.Black, l.White}; got != c.want {
				t.Errorf("given %v, shades %v, want %v", c.given, got, c.want)
			}
		}
	}
}

func TestComparedTangentsStandSideBySide(t *testing.T) {
	points := mat.Of(2, 1, []float32{1, 2})
	sets := []NamedTangents{{"first", mat.Of(4, 1, []float32{10, 11, 20, 21})}, {"second", mat.Of(4, 1, []float32{-10, -11, -20, -21})}}
	g := must[Grid](t)(CompareTangents(points, sets, Features{Shape: Shape{1, 1, 1}}))
	for l, want := range [][]float32{{1, 1, 2, 2}, {10, -10, 20, -20}, {11, -11, 21, -21}} {
		if got := g.Layers[l].Images.Data; !slices.Equal(got, want) {
			t.Errorf("layer %d is %v, want %v", l, got, want)
		}
	}
	if p := must[Panels](t)(CompareTangents(points, sets, Features{})); len(p.Charts) != 2 || p.Charts[1].Title != "second" {
		t.Errorf("a table gives %+v", p)
	}
	sets[1].Tangents = points
	if _, err := CompareTangents(points, sets, Features{}); !errors.Is(err, ErrFigure) {
		t.Errorf("unequal sets give %v", err)
	}
}

func TestScoresKeepEveryPeak(t *testing.T) {
	scores := make([]float64, 3*mostScores)
	for i := range scores {
		scores[i] = 1
	}
	scores[0], scores[77], scores[9000] = math.NaN(), 1.9, 50
	c, err := Scores(scores, 2, nil)
	if err != nil {
		t.Fatal(err)
	}
	usual, flagged := c.Series[0], c.Series[1]
	if len(usual.Y) > mostScores || usual.X[slices.Index(usual.Y, 1.9)] != 77 || !slices.Equal(flagged.X, []float64{9000}) || c.Y.Scale != Log {
		t.Errorf("%d points are kept, and rows %v flagged, on the scale %v", len(usual.Y), flagged.X, c.Y.Scale)
	}
	if _, err := Scores(scores, 2, []bool{true}); !errors.Is(err, ErrFigure) {
		t.Errorf("too few labels give %v", err)
	}
}
