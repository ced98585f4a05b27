package main

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/npy"
	"github.com/pangolin-ml/pangolin/mat"
)

func readPNG(t *testing.T, name string) image.Image {
	t.Helper()
	img, err := png.Decode(strings.NewReader(readFile(t, name)))
	must(t, err)
	return img
}

func TestPlotsOfATable(t *testing.T) {
	setUp(t)
	succeed(t, "train mae data.csv -label class -hidden 4,3 -stacking greedy -dim 1 -epochs 3 -o stack")
	writeFile(t, "bare.csv", "c,b,a\n1,2,3\n2,2,5\n")
	writeFile(t, "labels.txt", "cat\ndog\n")
	for _, c := range []struct {
		line    string
		texts   []string
		circles int
	}{
		{"filters m", []string{"a", "c", "unit"}, 0},
		{"reconstructions m data.csv", []string{"a", "b", "c"}, 3 * tableRows},
		{"embedding m data.csv", []string{"low", "high"}, tableRows + 2},
		{"embedding m data.csv -n 4", []string{"low", "high"}, 4 + 2},
		{"embedding m bare.csv", nil, 2},
		{"embedding m bare.csv -labels labels.txt", []string{"cat", "dog"}, 2 + 2},
		{"tangents m data.csv -dim 2", []string{"tangent 1", "tangent 2"}, tableRows},
		{"spectrum m data.csv -dim 2 -compare stack", []string{"m (cae)", "stack (mae)"}, 2 * 2 * 2},
		{"samples m -n 9", []string{"samples"}, 9 + 1},
		{"samples m data.csv -n 9", []string{"samples", "data"}, 9 + tableRows + 2},
		{"loss m", []string{"training"}, 0},
		{"loss stack", []string{"Stage 1", "Stage 2"}, 0},
	} {
		succeed(t, "plot "+c.line+" -o out.svg")
		svg := readFile(t, "out.svg")
		for _, text := range c.texts {
			if !strings.Contains(svg, ">"+text+"</text>") {
				t.Errorf("%s does not show %q", c.line, text)
			}
		}
		if got := strings.Count(svg, "<circle"); got != c.circles {
			t.Errorf("%s has %d dots, want %d", c.line, got, c.circles)
		}
	}
}

func TestPicturesOfColourImages(t *testing.T) {
	t.Chdir(t.TempDir())
	images := mat.New(20, 4*6*3)
	for i := range images.Data {
		images.Data[i] = float32((i%3)*100 + i*i%53)
	}
	var file bytes.Buffer
	must(t, npy.Write(&file, images, 20, 4, 6, 3))
	writeFile(t, "images.npy", file.String())
	succeed(t, "train caeh images.npy -hidden 5 -epochs 3 -o m")

	// Each picture is 3 images across, and this many down.
	for line, down := range map[string]float64{
		"plot filters m":                         2,
		"plot reconstructions m images.npy -n 3": 2,
		"plot tangents m images.npy -n 3 -dim 4": 5,
		"plot samples m -n 9":                    3,
		"sample m -n 8":                          3,
	} {
		succeed(t, line+" -o out.png")
		img := readPNG(t, "out.png")
		size := img.Bounds().Size()
		r, g, b, _ := img.At(5, 5).RGBA()
		if got := float64(size.Y) / 4 / (float64(size.X) / 6 / 3); math.Round(got) != down || r == g && g == b {
			t.Errorf("%s gives %v pixels, with %v at the corner", line, size, img.At(5, 5))
		}
	}

	if r := execute(t.Context(), nil, "sample m -n 1030 -moves 1 -o out.png"); !strings.Contains(r.stderr, "first 1024 of 1030") {
		t.Errorf("a full sheet gives %+v", r)
	}
}

func TestImagesKeepTheirShapeAndUnits(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, shape := range [][]int{{5, 3, 4}, {5, 2, 2, 3}} {
		for name, white := range map[string]float32{"dim.npy": 1, "images.npy": 16, "bright.npy": 255, "blank.npy": 0} {
			images := mat.New(5, 12)
			for i := range images.Data {
				images.Data[i] = white * float32(i%7) / 6
			}
			var file bytes.Buffer
			must(t, npy.Write(&file, images, shape...))
			writeFile(t, name, file.String())
		}
		succeed(t, "train ae images.npy -hidden 2 -epochs 1 -o m")
		for _, line := range []string{"reconstruct m images.npy", "sample m -n 5"} {
			succeed(t, line+" -o out.npy")
			if got, _ := readArray(t, "out.npy"); !slices.Equal(got, shape) {
				t.Errorf("%s writes the shape %v, want %v", line, got, shape)
			}
		}
	}
	for name, odd := range map[string]bool{"dim.npy": true, "images.npy": false, "bright.npy": true, "blank.npy": false} {
		if r := execute(t.Context(), nil, "encode m "+name); r.status != exitOK || strings.Contains(r.stderr, "trained on 0 to 16") != odd {
			t.Errorf("%s: status %d, and the notes %q", name, r.status, r.stderr)
		}
	}
}

func TestDemo(t *testing.T) {
	if testing.Short() {
		t.Skip("trains on 5,000 images")
	}
	t.Chdir(t.TempDir())
	report := succeed(t, "demo -epochs 2 -o a/b")
	pictures := regexp.MustCompile(`\w+\.png`).FindAllString(report, -1)
	for _, name := range pictures {
		readPNG(t, "a/b/"+name)
	}
	succeed(t, "info a/b/mae.safetensors")

	// The mean image has an RMS error of about 65.
	figures := regexp.MustCompile(`CAE\+H +([\d.]+) +([\d.]+)`).FindStringSubmatch(report)
	if len(pictures) < 7 || figures == nil {
		t.Fatalf("the demo prints:\n%s", report)
	}
	for _, text := range figures[1:] {
		if rms, err := strconv.ParseFloat(text, 64); err != nil || rms < 5 || rms > 55 {
			t.Errorf("an RMS error of %s", text)
		}
	}
}
