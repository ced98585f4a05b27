package tangentdist

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

func tangentsOf(t *testing.T, im *Image, x []float32) (tangents mat.Matrix, values []float32) {
	t.Helper()
	tangents, values = mat.New(ImageTangents, len(x)), make([]float32, ImageTangents)
	if err := im.Tangents(tangents, values, x); err != nil {
		t.Fatal(err)
	}
	return tangents, values
}

func TestImageTangentsFollowTheFormulas(t *testing.T) {
	for _, c := range []ImageConfig{{Height: 16, Width: 16}, {Height: 5, Width: 19, Channels: 3}, {Height: 7, Width: 3, Channels: 2, Sigma: 1.5, RepeatEdges: true}} {
		im := must(NewImage(c))(t)
		for _, scale := range []float32{1, 0x1p-110, 0x1p28, 0x1p120} {
			x := gaussianRows(1, 1, im.size()).Data
			want := span(simard(im.Config(), widen(x)))
			for i := range x {
				x[i] *= scale
			}
			tangents, _ := tangentsOf(t, im, x)
			for i, got := range widenRows(tangents) {
				if !near(dot(got, want[i]), 1, 1e-5) || !near(dot(got, got), 1, 1e-5) {
					t.Errorf("%+v at scale %g: tangent %d has a cosine of %v with the true one", c, scale, i, dot(got, want[i]))
				}
			}
		}
	}
}

func draw(c ImageConfig, pixel func(u, v float64, channel int) float64) []float32 {
	x := make([]float32, c.Height*c.Width*c.Channels)
	for e := range x {
		x[e] = float32(pixel(float64(e/c.Channels%c.Width)-float64(c.Width-1)/2, float64(e/c.Channels/c.Width)-float64(c.Height-1)/2, e%c.Channels))
	}
	return x
}

func TestSmallWarpsStayNearThePlane(t *testing.T) {
	c := ImageConfig{Height: 24, Width: 30, Channels: 3}
	blobs := func(u, v float64, channel int) float64 {
		return math.Exp(-math.Pow(u-3*float64(channel-1), 2)/30 - math.Pow(v+u/3-2, 2)/14)
	}
	x := draw(c, blobs)
	tangents, _ := tangentsOf(t, must(NewImage(c))(t), x)
	const e = 0.02
	for name, w := range map[string][6]float64{
		"across": {1, 0, 0.2, 0, 1, 0}, "down": {1, 0, 0, 0, 1, 0.2}, "turned": {1, e, 0, -e, 1, 0},
		"scaled": {1 + e, 0, 0, 0, 1 + e, 0}, "stretched": {1 + e, 0, 0, 0, 1 - e, 0}, "sheared": {1, e, 0, e, 1, 0},
	} {
		y := draw(c, func(u, v float64, channel int) float64 {
			return blobs(w[0]*u+w[1]*v+w[2], w[3]*u+w[4]*v+w[5], channel)
		})
		tangent, euclidean := must(Distance(x, y, tangents, mat.Matrix{}, 0))(t), leastSquares(widen(x), widen(y), nil, nil, 0)
		if !(tangent < euclidean/10) {
			t.Errorf("%s: tangent distance is %v, and Euclidean %v", name, tangent, euclidean)
		}
	}
}

// Rounding error must not be blown up into a unit tangent.
func TestDeformationsThatChangeNothingAreDropped(t *testing.T) {
	colour := ImageConfig{Height: 15, Width: 15, Channels: 3}
	for name, c := range map[string]struct {
		shape ImageConfig
		pixel func(u, v float64, channel int) float64
		want  []float32
	}{
		"black":      {colour, func(_, _ float64, _ int) float64 { return 0 }, make([]float32, 7)},
		"one colour": {colour, func(_, _ float64, c int) float64 { return 0.1 + 0.37*float64(c) }, make([]float32, 7)},
		"one pixel":  {ImageConfig{Height: 1, Width: 1, Channels: 1}, func(_, _ float64, _ int) float64 { return 3 }, make([]float32, 7)},
		"one line":   {ImageConfig{Height: 1, Width: 20, Channels: 1}, func(u, _ float64, _ int) float64 { return math.Sin(u) }, []float32{1, 0, 0, 1, 0, 0, 1}},
		"stripes":    {ImageConfig{Height: 15, Width: 15, Channels: 3, RepeatEdges: true}, func(_, v float64, c int) float64 { return math.Sin(v + float64(c)) }, []float32{0, 1, 1, 1, 0, 0, 1}},
		"a dot":      {colour, func(u, v float64, _ int) float64 { return max(0, 0.7-u*u-v*v) }, []float32{1, 1, 0, 1, 1, 1, 1}},
	} {
		tangents, values := tangentsOf(t, must(NewImage(c.shape))(t), draw(c.shape, c.pixel))
		if !slices.Equal(values, c.want) {
			t.Errorf("%s: the values are %v, want %v", name, values, c.want)
		}
		for i, row := range widenRows(tangents) {
			if !near(dot(row, row), float64(values[i]), 1e-5) {
				t.Errorf("%s: tangent %d has the squared length %v", name, i, dot(row, row))
			}
		}
	}
}

func TestImageRefusesBadInput(t *testing.T) {
	for _, c := range []ImageConfig{
		{}, {Height: -2, Width: -2}, {Height: math.MaxInt, Width: math.MaxInt}, {Height: 1, Width: 1, Channels: 257},
		{Height: 2, Width: 2, Sigma: Off}, {Height: 2, Width: 2, Blur: 17}, {Height: 2, Width: 2, Blur: math.NaN()},
	} {
		if _, err := NewImage(c); !errors.Is(err, ErrConfig) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	im := must(NewImage(ImageConfig{Height: 1, Width: 2}))(t)
	for i, c := range []struct {
		rows, values int
		x            []float32
		want         error
	}{{8, 8, []float32{1, 2}, ErrShape}, {2, 3, []float32{1, 2}, ErrShape}, {2, 2, []float32{1}, ErrShape}, {2, 2, []float32{1, float32(math.Inf(1))}, ErrValue}} {
		if err := im.Tangents(mat.New(c.rows, 2), make([]float32, c.values), c.x); !errors.Is(err, c.want) {
			t.Errorf("case %d: got %v, want %v", i, err, c.want)
		}
	}
}
