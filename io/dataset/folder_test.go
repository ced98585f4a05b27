package dataset_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pangolin-ml/pangolin/io/dataset"
)

func pngFile(im image.Image) *fstest.MapFile {
	var b bytes.Buffer
	if err := png.Encode(&b, im); err != nil {
		panic(err)
	}
	return &fstest.MapFile{Data: b.Bytes()}
}

func grey(height int, pixels ...uint8) *fstest.MapFile {
	width := len(pixels) / height
	return pngFile(&image.Gray{Pix: pixels, Stride: width, Rect: image.Rect(0, 0, width, height)})
}

func rgba(pixels ...uint8) *fstest.MapFile {
	return pngFile(&image.NRGBA{Pix: pixels, Stride: len(pixels), Rect: image.Rect(0, 0, len(pixels)/4, 1)})
}

func readFolder(folder fstest.MapFS, opts options) (*dataset.Data, error) {
	r, err := dataset.NewFolderReader(folder, opts)
	if err != nil {
		return nil, err
	}
	return r.All()
}

func TestImagesBecomeRows(t *testing.T) {
	line := image.Rect(0, 0, 2, 1)
	orange := image.NewRGBA(image.Rect(0, 0, 16, 16))
	draw.Draw(orange, orange.Rect, image.NewUniform(color.RGBA{200, 100, 50, 255}), image.Point{}, draw.Src)
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, orange, &jpeg.Options{Quality: 100}); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		file      *fstest.MapFile
		shape     string
		want      []float32
		tolerance float64
	}{
		"grey":          {grey(2, 0, 1, 2, 253, 254, 255), "", []float32{0, 1, 2, 253, 254, 255}, 0},
		"16 bits":       {pngFile(&image.Gray16{Pix: []byte{7, 7, 255, 255}, Stride: 4, Rect: line}), "", []float32{7, 255}, 0},
		"grey palette":  {pngFile(&image.Paletted{Pix: []byte{1, 0}, Stride: 2, Rect: line, Palette: color.Palette{color.Black, color.White}}), "", []float32{255, 0}, 0},
		"transparent":   {rgba(1, 2, 3, 255, 0, 0, 0, 0), "", []float32{1, 2, 3, 255, 255, 255}, 0},
		"luma":          {rgba(100, 0, 0, 255, 9, 9, 9, 255), "1x2", []float32{29.9, 9}, 0},
		"grey as three": {grey(1, 4), "1x1x3", []float32{4, 4, 4}, 0},
		"shrunk":        {grey(2, 0, 30, 90, 6, 36, 96), "1x2", []float32{13, 73}, 0},
		"stretched":     {grey(1, 10, 20), "1x3", []float32{10, 15, 20}, 0},
		"JPEG":          {&fstest.MapFile{Data: photo.Bytes()}, "1x1x3", []float32{200, 100, 50}, 2},
	} {
		shape, _ := dataset.ParseShape(c.shape)
		d, err := dataset.Read(bytes.NewReader(c.file.Data), options{Shape: shape})
		if err != nil || d.Shape.Size() != len(c.want) || !slices.EqualFunc(d.X.Data, c.want, func(g, w float32) bool { return math.Abs(float64(g-w)) <= c.tolerance }) {
			t.Errorf("%s: got %+v, %v", name, d, err)
		}
	}
}

func TestSubfoldersAreClasses(t *testing.T) {
	folder := fstest.MapFS{
		"dog/b.PNG": grey(1, 3), "cat/old/a.png": rgba(4, 5, 6, 255), "cat/a.png": grey(1, 1),
		"cat/._a.png": {}, ".cache/c.png": {}, "notes.txt": {},
	}
	d, err := readFolder(folder, options{})
	if err != nil || !slices.Equal(d.X.Data, []float32{1, 1, 1, 4, 5, 6, 3, 3, 3}) || !slices.Equal(d.Labels, list("cat,cat,dog")) ||
		!slices.Equal(d.Files, list("cat/a.png,cat/old/a.png,dog/b.PNG")) || len(d.Notes) != 1 {
		t.Errorf("got %+v, %v", d, err)
	}
	folder["loose.png"] = grey(1, 9)
	if d, err = readFolder(folder, options{}); err != nil || d.X.Rows != 4 || d.Labels != nil || len(d.Notes) != 2 {
		t.Errorf("with a loose image: %+v, %v", d, err)
	}
}

func TestFolderInBatches(t *testing.T) {
	folder, want := fstest.MapFS{}, []float32(nil)
	for i := range 300 {
		folder[strconv.Itoa(1000+i)+".png"] = &fstest.MapFile{Data: grey(1, uint8(i%7)).Data}
		want = append(want, float32(i%7))
	}
	r, err := dataset.NewFolderReader(folder, options{Workers: 3})
	var got []float32
	for err == nil {
		var d *dataset.Data
		if d, err = r.Next(70); err == nil {
			got = append(got, d.X.Data...)
		}
	}
	if err != io.EOF || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFolderFaults(t *testing.T) {
	sound := grey(1, 1, 2)
	for says, c := range map[string]struct {
		file *fstest.MapFile
		kind error
	}{
		"b.png is 2x1; resize them all with the shape option": {grey(2, 1, 2), dataset.ErrShape},
		"neither PNG nor JPEG":                                {&fstest.MapFile{Data: []byte("GIF")}, dataset.ErrFormat},
		"b.png: ":                                             {&fstest.MapFile{Data: sound.Data[:len(sound.Data)-20]}, dataset.ErrFormat},
		"the limits are":                                      {&fstest.MapFile{Data: []byte("\xff\xd8\xff\xc0\x00\x0b\x08\xff\xff\xff\xff\x01\x01\x11\x00\xff\xda\x00\x08")}, dataset.ErrLimit},
	} {
		if _, err := readFolder(fstest.MapFS{"a.png": sound, "b.png": c.file}, options{}); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}

	dir := t.TempDir()
	if _, err := dataset.Open(dir, options{}); !errors.Is(err, dataset.ErrEmpty) {
		t.Errorf("an empty folder gives %v", err)
	}
	if os.Symlink(".", filepath.Join(dir, "self")) == nil {
		if _, err := dataset.Open(dir, options{}); !errors.Is(err, dataset.ErrLimit) {
			t.Errorf("a folder within itself gives %v", err)
		}
	}
}
