package plot

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// bowl returns the landscape of a unit Gaussian at (1, 2, 3, …), raised by lift.
func bowl(energy bool, lift float64) Landscape {
	l := Landscape{Energy: energy}
	l.At = func(dst []float64, x mat.Matrix) error {
		for i := range dst {
			dst[i] = lift
			for j, v := range x.Row(i) {
				dst[i] -= l.sign() * (math.Pow(float64(v)-float64(j+1), 2) + math.Log(2*math.Pi)) / 2
			}
		}
		return nil
	}
	return l
}

func TestDensityOfOneColumnIsACurveOfAreaOne(t *testing.T) {
	c := must[Chart](t)(Density(mat.Of(2, 1, []float32{-4, 6}), true, Features{Origin: []float64{1e9}}, bowl(false, 0)))
	curve, area := c.Series[0], 0.0
	for i := 1; i < len(curve.X); i++ {
		area += curve.Y[i] * (curve.X[i] - curve.X[i-1])
	}
	peak := curve.X[slices.Index(curve.Y, slices.Max(curve.Y))]
	if math.Abs(area-1) > 1e-3 || math.Abs(peak-1e9-1) > 0.05 || !slices.Equal(c.Series[1].X, []float64{1e9 - 4, 1e9 + 6}) {
		t.Errorf("an area of %v, a peak at %v, and marks at %v", area, peak, c.Series[1].X)
	}
}

func TestDensityOfTwoColumnsIsDarkWhereLikely(t *testing.T) {
	rows := mat.Of(3, 2, []float32{1, 2, 9, -6, 0, 3}) // the peak is at the top left
	for _, energy := range []bool{false, true} {
		c := must[Chart](t)(Density(rows, false, Features{}, bowl(energy, 0)))
		c.Width, c.Height = 300, 200
		img, err := Image(c)
		if err != nil {
			t.Fatal(err)
		}
		topLeft, _, _, _ := img.At(170, 90).RGBA()
		bottomRight, _, _, _ := img.At(400, 270).RGBA()
		if topLeft > 0x3000 || bottomRight < 0x8000 || energy != (c.Key.Label == "energy") {
			t.Errorf("%s: red is %x near the peak and %x far from it", c.Key.Label, topLeft, bottomRight)
		}
	}
}

func TestOnlyLogDensitiesShareShades(t *testing.T) {
	rows := mat.Of(3, 3, []float32{1, 2, 3, 0, 0, 0, 2, 2, 5})
	p := must[Panels](t)(Density(rows, true, Features{}, bowl(false, 0), bowl(false, -10), bowl(true, 100)))
	first, second, energy := *p.Charts[0].Key, *p.Charts[1].Key, *p.Charts[2].Key
	if first != second || first.Dark != p.Charts[0].Series[0].Shades[0] || first.Pale != p.Charts[1].Series[0].Shades[1] || energy.Dark < 100 || energy.Pale <= energy.Dark {
		t.Errorf("the keys are %+v, %+v and %+v", first, second, energy)
	}
}

func TestDensityOfImagesRanksThem(t *testing.T) {
	rows := mat.Of(3, 2, []float32{3, 3, 1, 2, 9, 9})
	g := must[Grid](t)(Density(rows, true, Features{Shape: Shape{Height: 1, Width: 2, Channels: 1}}, bowl(true, 0)))
	if !slices.Equal(g.Layers[0].Images.Data, []float32{1, 2, 3, 3, 9, 9}) || g.Layers[1].Images.At(0, 0) != 9 {
		t.Errorf("the layers are %+v", g.Layers)
	}
}

func TestDensityOfOneRow(t *testing.T) {
	for cols := 1; cols <= 3; cols++ {
		c := must[Chart](t)(Density(mat.New(1, cols), true, Features{}, bowl(false, 0)))
		if len(parseSVG(t, c).all("circle")) == 0 {
			t.Errorf("a row of %d columns is not marked", cols)
		}
	}
}

func TestShadesThatCannotBeDrawn(t *testing.T) {
	key, field := &Key{Dark: 1}, &Field{Right: 1, Top: 1, Values: mat.New(1, 1)}
	for i, c := range []Chart{
		{Field: field},
		{Field: &Field{Right: 1, Top: 1}, Key: key},
		{Field: &Field{Values: field.Values}, Key: key},
		{Key: &Key{Dark: math.NaN()}},
		{Series: []Series{{Y: []float64{1}, Shades: []float64{1}}}},
		{Series: []Series{{Y: []float64{1}, Shades: []float64{1, 2}}}, Key: key},
	} {
		if _, err := Image(c); !errors.Is(err, ErrFigure) {
			t.Errorf("chart %d gives the error %v", i, err)
		}
	}
}

func TestCurvaturesAreSharesOfC(t *testing.T) {
	c := Curvatures(Hessians{Values: mat.Of(2, 2, []float32{-1, 3, 1, 5}), Curvature: 4})
	if !slices.Equal(c.Series[0].Y, []float64{0, 1}) {
		t.Errorf("got %v", c.Series[0].Y)
	}
}
