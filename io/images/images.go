// Package images turns PNG and JPEG files into rows of numbers from 0 to 255:
// line by line, with each pixel's channels together.
//
// To load a folder of them as a data set, use package dataset.
package images

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// The bytes that the two formats start with.
const (
	PNGMagic  = "\x89PNG\r\n\x1a\n"
	JPEGMagic = "\xff\xd8\xff"
)

// Limits on the size of an image.
const (
	MaxPixels = 1 << 26
	MaxSide   = 1 << 16
)

var (
	// ErrFormat reports a file that is damaged, or neither PNG nor JPEG.
	ErrFormat = fault.ErrFormat
	// ErrLimit reports an image past MaxPixels or MaxSide.
	ErrLimit = fault.ErrLimit
)

// A Shape is an image's size, with 1 channel for grey or 3 for red, green and blue.
type Shape struct{ Height, Width, Channels int }

// An Image is a file whose header has been read.
type Image struct {
	Shape Shape

	src    io.Reader
	decode func(io.Reader) (image.Image, error)
}

// Open reads src as far as the image's size.
func Open(src io.Reader) (*Image, error) {
	var head bytes.Buffer
	if _, err := io.CopyN(&head, src, int64(len(PNGMagic))); err != nil && err != io.EOF {
		return nil, err
	}
	im, decodeConfig := &Image{decode: png.Decode}, png.DecodeConfig
	if bytes.HasPrefix(head.Bytes(), []byte(JPEGMagic)) {
		im.decode, decodeConfig = jpeg.Decode, jpeg.DecodeConfig
	} else if head.String() != PNGMagic {
		return nil, fmt.Errorf("%w: it is neither PNG nor JPEG", ErrFormat)
	}
	c, err := decodeConfig(io.MultiReader(bytes.NewReader(head.Bytes()), io.TeeReader(src, &head)))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrFormat, err)
	case c.Width < 1 || c.Height < 1:
		return nil, fmt.Errorf("%w: the image has no pixels", ErrFormat)
	case c.Width > MaxPixels/c.Height || max(c.Width, c.Height) > MaxSide:
		return nil, fmt.Errorf("%w: the image is %dx%d, and the limits are %d pixels and %d a side", ErrLimit, c.Height, c.Width, MaxPixels, MaxSide)
	}
	im.Shape, im.src = Shape{c.Height, c.Width, channels(c.ColorModel)}, io.MultiReader(&head, src)
	if isGreyWithAlpha(head.Bytes()) {
		im.Shape.Channels = 1
	}
	return im, nil
}

// isGreyWithAlpha reads a PNG file's colour type, since package png reports that one as colour.
func isGreyWithAlpha(head []byte) bool {
	const nameAt, typeAt, greyWithAlpha = 12, 25, 4
	return bytes.HasPrefix(head, []byte(PNGMagic)) && bytes.HasPrefix(head[nameAt:], []byte("IHDR")) && head[typeAt] == greyWithAlpha
}

func channels(model color.Model) int {
	coloured := func(c color.Color) bool {
		r, g, b, _ := c.RGBA()
		return r != g || g != b
	}
	palette, ok := model.(color.Palette)
	if ok && !slices.ContainsFunc(palette, coloured) || !ok && (model == color.GrayModel || model == color.Gray16Model) {
		return 1
	}
	return 3
}

// Read decodes the image, once, into dst, which has the size of the shape. Each
// pixel of another shape is the mean of the area that it covers. Colour turns to
// grey by its luma, and transparent parts are white.
func (im *Image) Read(dst []float32, shape Shape) error {
	if n, _ := array.Count([]int{shape.Height, shape.Width, shape.Channels}, len(dst)); n == 0 || shape.Channels != 1 && shape.Channels != 3 {
		return fmt.Errorf("cannot read an image as %dx%dx%d into %d values; it takes 1 or 3 channels", shape.Height, shape.Width, shape.Channels, len(dst))
	}
	decoded, err := im.decode(im.src)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrFormat, err)
	}
	if !copyPixels(dst, shape, decoded) {
		resample(dst, shape, decoded.(image.RGBA64Image)) // as every result of the two decoders is
	}
	return nil
}
