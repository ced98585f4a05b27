package plot

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/mat"
)

// An element is a node of a parsed SVG file.
type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []element  `xml:",any"`
}

func (e element) attr(name string) string {
	for _, a := range e.Attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (e element) number(t *testing.T, name string) float64 {
	t.Helper()
	v, err := strconv.ParseFloat(e.attr(name), 64)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func (e element) all(name string) (found []element) {
	for _, c := range e.Children {
		if c.XMLName.Local == name {
			found = append(found, c)
		}
		found = append(found, c.all(name)...)
	}
	return found
}

func parseSVG(t *testing.T, f Figure) element {
	t.Helper()
	var b bytes.Buffer
	if err := WriteSVG(&b, f); err != nil {
		t.Fatal(err)
	}
	if s := b.String(); strings.Contains(s, `"NaN`) || strings.Contains(s, "Inf") && !strings.Contains(s, "base64") {
		t.Errorf("the file has a number that is not finite:\n%s", s)
	}
	var root element
	if err := xml.Unmarshal(b.Bytes(), &root); err != nil {
		t.Fatal(err)
	}
	return root
}

func mustImage(t *testing.T, f Figure) image.Image {
	t.Helper()
	img, err := Image(f)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func rgbaAt(img image.Image, x, y int) color.RGBA {
	return color.RGBAModel.Convert(img.At(x, y)).(color.RGBA)
}

func TestPointsLieAtTheirTicksInBothFormats(t *testing.T) {
	c := Chart{Series: []Series{{X: []float64{10, 30, 50}, Y: []float64{-4, 2, 4}, Mark: JoinedPoints}}}
	root := parseSVG(t, c)
	ticks := map[string]element{}
	for _, e := range root.all("text") {
		ticks[e.Text] = e
	}
	dot := root.all("circle")[1]
	x, y := dot.number(t, "cx"), dot.number(t, "cy")
	if wantX, wantY := ticks["30"].number(t, "x"), ticks["2"].number(t, "y"); x != wantX || y != wantY {
		t.Errorf("(30, 2) is drawn at (%v, %v), and its ticks at (%v, %v)", x, y, wantX, wantY)
	}
	if got := rgbaAt(mustImage(t, c), int(x*pixelsPerUnit), int(y*pixelsPerUnit)); got != blue.rgba() {
		t.Errorf("the image is %v at that point", got)
	}
}

func TestTextStaysText(t *testing.T) {
	const name = `</text><a href="x">&é`
	for _, f := range []Figure{
		Chart{Title: name, X: Axis{Label: name}, Series: []Series{{Name: name, Y: []float64{1}}}},
		Heatmap{Title: name, XLabel: name, Rows: []string{name}, Values: mat.New(1, 1)},
	} {
		root := parseSVG(t, f)
		n := 0
		for _, e := range root.all("text") {
			if e.Text == name {
				n++
			}
		}
		if links := len(root.all("a")); n != 3 || links != 0 {
			t.Errorf("%T shows the name %d times of 3, and has %d links", f, n, links)
		}
	}

	root := parseSVG(t, Chart{Title: "a\x00b\x1b\xff\uffff"})
	if got, want := root.all("text")[0].Text, "a\ufffdb\ufffd\ufffd\ufffd"; got != want {
		t.Errorf("title %q, want %q", got, want)
	}
}

func TestEveryCharacterHasItsOwnGlyph(t *testing.T) {
	seen := map[string]rune{}
	for r := ' '; r <= '~'+1; r++ {
		canvas := newRaster(point{20, 20})
		canvas.text(string(r), point{2, 10}, textStyle{size: labelSize})
		if other, ok := seen[string(canvas.img.Pix)]; ok && r != 'O' { // a marked zero would read as an eight
			t.Errorf("%q looks like %q", r, other)
		}
		seen[string(canvas.img.Pix)] = r
	}
	if glyphOf('é') != glyphOf('e') || glyphOf('ÿ') != glyphOf('y') || glyphOf('語') != glyphOf('~'+1) {
		t.Error("a character outside ASCII has the wrong stand-in")
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		scale Scale
		span  span
		want  string
	}{
		{Linear, span{-0.04, 1.04}, "0 0.5 1.0"},
		{Linear, span{1.8e9, 1.8e9 + 4}, "1800000000 1800000001 1800000002 1800000003 1800000004"},
		{Linear, span{0.9e-12, 3.1e-12}, "1e-12 1.5e-12 2e-12 2.5e-12 3e-12"},
		{Count, span{0.9, 2.1}, "1 2"},
		{Log, span{-0.1, 1.1}, "1 2 5 10"},
		{Log, span{-3.2, 1.1}, "0.001 0.01 0.1 1 10"},
	} {
		if _, labels := c.scale.ticks(c.span, 5); strings.Join(labels, " ") != c.want {
			t.Errorf("ticks of %v are %v, want %s", c.span, labels, c.want)
		}
	}
}

func TestAwkwardSeriesAreDrawn(t *testing.T) {
	for _, y := range [][]float64{
		nil, {0}, {7, 7}, {math.NaN()}, {1, math.Inf(1), 2}, {-1, 1}, {1e-320, 2e-320}, {1e300, 1e-300}, {1, 1 + 1e-15},
	} {
		for _, scale := range []Scale{Linear, Log, Count} {
			c := Chart{Y: Axis{Scale: scale}, Series: []Series{{Y: y}}, Width: 160, Height: 160}
			for _, dot := range parseSVG(t, c).all("circle") {
				if y := dot.number(t, "cy"); y < 0 || y > 160 {
					t.Errorf("%v on scale %d: a dot at y=%v", c.Series[0].Y, scale, y)
				}
			}
			mustImage(t, c)
		}
	}
}

func TestGapsBreakALine(t *testing.T) {
	root := parseSVG(t, Chart{Series: []Series{{Y: []float64{1, 2, math.NaN(), 3, 4, math.NaN(), 5}}}})
	if lines, dots := len(root.all("polyline")), len(root.all("circle")); lines != 2 || dots != 1 {
		t.Errorf("%d lines and %d dots, want 2 and 1", lines, dots)
	}
}

func TestGridPixels(t *testing.T) {
	grey := func(v uint8) color.RGBA { return color.RGBA{v, v, v, 255} }
	for name, c := range map[string]struct {
		shape Shape
		layer Layer
		want  []color.RGBA
	}{
		"fixed shades": {
			Shape{2, 2, 1}, Layer{mat.RowVector([]float32{0, 2, 99, float32(math.NaN())}), 0, 10},
			[]color.RGBA{grey(0), grey(51), grey(255), grey(0)},
		},
		"stretched about zero": {
			Shape{1, 3, 1}, Layer{Images: mat.RowVector([]float32{-1e-9, 0, 1e-9})},
			[]color.RGBA{grey(0), grey(128), grey(255)},
		},
		"colour": {
			Shape{1, 2, 3}, Layer{mat.RowVector([]float32{1, 0, 0, 0, 0.2, 1}), 0, 1},
			[]color.RGBA{{255, 0, 0, 255}, {0, 51, 255, 255}},
		},
	} {
		g := Grid{Shape: c.shape, Layers: []Layer{c.layer}, Zoom: 1}
		_, encoded, _ := strings.Cut(parseSVG(t, g).all("image")[0].attr("href"), "base64,")
		embedded, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
		if err != nil {
			t.Fatal(err)
		}
		for _, img := range []image.Image{mustImage(t, g), embedded} {
			var got []color.RGBA
			for p := range c.want {
				got = append(got, rgbaAt(img, gridGap+p%c.shape.Width, gridGap+p/c.shape.Width))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%s: pixels %v, want %v", name, got, c.want)
			}
		}
	}
}

func TestBadFiguresAreRefused(t *testing.T) {
	pixel := []Layer{{Images: mat.New(1, 1)}}
	for name, f := range map[string]Figure{
		"nil":             nil,
		"uneven series":   Chart{Series: []Series{{X: []float64{1}, Y: []float64{1, 2}}}},
		"huge chart":      Chart{Width: 1 << 20},
		"endless range":   Chart{Series: []Series{{Y: []float64{-math.MaxFloat64, math.MaxFloat64}}}},
		"no panels":       Panels{},
		"too many panels": Panels{Charts: make([]Chart, 1000)},
		"empty heat map":  Heatmap{},
		"too few names":   Heatmap{Values: mat.New(2, 2), Rows: []string{"a"}},
		"no layers":       Grid{Shape: Shape{1, 1, 1}},
		"wrong shape":     Grid{Shape: Shape{2, 2, 1}, Layers: pixel},
		"huge zoom":       Grid{Shape: Shape{1, 1, 1}, Layers: pixel, Zoom: maxSide},
	} {
		for _, write := range []func(io.Writer, Figure) error{WritePNG, WriteSVG} {
			var b bytes.Buffer
			if err := write(&b, f); !errors.Is(err, ErrFigure) || b.Len() > 0 {
				t.Errorf("%s: error %v after %d bytes", name, err, b.Len())
			}
		}
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	for _, write := range []func(io.Writer, Figure) error{WritePNG, WriteSVG} {
		if err := write(w, Chart{Width: 160, Height: 160}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}

func TestALongLegendLeavesRoomForTheSeries(t *testing.T) {
	c := Chart{Series: []Series{{Name: strings.Repeat("W", 40), Y: []float64{1, 2}, Mark: JoinedPoints}}}
	for width := 160; width < 400; width += 40 {
		c.Width = width
		dots := parseSVG(t, c).all("circle")
		if left, right := dots[0].number(t, "cx"), dots[1].number(t, "cx"); left <= 0 || right <= left {
			t.Errorf("in a chart %d wide, the series runs from %v to %v", width, left, right)
		}
	}
}
