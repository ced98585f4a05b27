package images_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pangolin-ml/pangolin/io/images"
)

// greyWithAlpha, which package png cannot write, has an opaque 7 and a transparent 9.
const greyWithAlpha = "\x89PNG\x0d\x0a\x1a\x0a\x00\x00\x00\x0dIHDR\x00\x00\x00\x02\x00\x00\x00\x01\x08\x04\x00\x00\x00\x5e\x2b\xb7\x01\x00\x00\x00\x0dIDATx\x9ccd\xff\xcf\xc4\x08\x00\x03\x28\x01\x0bN\x05J\xe7\x00\x00\x00\x00IEND\xaeB\x60\x82"

func open(t *testing.T) *images.Image {
	im, err := images.Open(strings.NewReader(greyWithAlpha))
	if err != nil {
		t.Fatal(err)
	}
	return im
}

func TestGreyWithAlphaHasOneChannel(t *testing.T) {
	im, got := open(t), make([]float32, 2)
	if err := im.Read(got, im.Shape); err != nil || !slices.Equal(got, []float32{7, 255}) {
		t.Errorf("got %v as %v, %v", got, im.Shape, err)
	}
}

func TestReadRefusesAWrongShape(t *testing.T) {
	for _, dims := range [][3]int{{1, 2, 2}, {1, 2, 3}, {0, 2, 1}, {-1, -2, 1}} {
		if err := open(t).Read(make([]float32, 4), images.Shape{Height: dims[0], Width: dims[1], Channels: dims[2]}); err == nil {
			t.Errorf("%v gives no error", dims)
		}
	}
}
