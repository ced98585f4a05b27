package images

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

// opaqueType hides an image's type, and so leaves only the general path.
type opaqueType struct{ image.RGBA64Image }

func TestFastPathsMatchTheGeneralOne(t *testing.T) {
	noise := rand.NewChaCha8([32]byte{})
	bounds := image.Rect(0, 0, 7, 5)
	grey, colour := image.NewGray(bounds), image.NewRGBA(bounds)
	noise.Read(grey.Pix)
	noise.Read(colour.Pix)
	for i := 3; i < len(colour.Pix); i += 4 {
		colour.Pix[i] = 255
	}
	sources := []image.RGBA64Image{grey, colour}
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		photo := image.NewYCbCr(bounds, ratio)
		noise.Read(photo.Y)
		noise.Read(photo.Cb)
		noise.Read(photo.Cr)
		sources = append(sources, photo)
	}
	for i, src := range sources {
		for _, shape := range []Shape{{5, 7, 1}, {5, 7, 3}, {2, 3, 3}, {8, 9, 1}} {
			got, want := make([]float32, 3*8*9), make([]float32, 3*8*9)
			if !copyPixels(got, shape, src) {
				resample(got, shape, src)
			}
			if resample(want, shape, opaqueType{src}); !slices.Equal(got, want) {
				t.Errorf("image %d as %v: got %v, want %v", i, shape, got, want)
			}
		}
	}
}
