package fuzz

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

	"github.com/pangolin-ml/pangolin/io/dataset"
	"github.com/pangolin-ml/pangolin/io/images"
)

func FuzzImage(f *testing.F) {
	bounds := image.Rect(0, 0, 3, 2)
	for _, im := range []image.Image{image.NewGray(bounds), image.NewNRGBA64(bounds)} {
		var asPNG, asJPEG bytes.Buffer
		png.Encode(&asPNG, im)
		jpeg.Encode(&asJPEG, im, nil)
		f.Add(asPNG.Bytes(), uint8(0), uint8(0))
		f.Add(asJPEG.Bytes(), uint8(5), uint8(1))
	}
	f.Fuzz(func(t *testing.T, file []byte, height, width uint8) {
		im, err := images.Open(bytes.NewReader(file))
		isImage := err == nil // any other file may well be a table
		if isImage && im.Shape.Height*im.Shape.Width > 1<<14 {
			return // a large one is only slow
		}
		var opts dataset.Options
		if height > 0 && width > 0 {
			opts.Shape = dataset.Shape{Height: int(height), Width: int(width)}
		}
		if d := checkDataset(t, file, opts); d != nil && isImage && (slices.Min(d.X.Data) < 0 || slices.Max(d.X.Data) > 255) {
			t.Fatalf("pixels from %v to %v", slices.Min(d.X.Data), slices.Max(d.X.Data))
		}
	})
}
