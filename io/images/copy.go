package images

import (
	"image"

	"github.com/pangolin-ml/pangolin/io/internal/array"
)

// copyPixels is resample for the usual case: 8 opaque bits, and the shape that
// they have already. It reports false if that is not the case.
func copyPixels(dst []float32, shape Shape, src image.Image) bool {
	grey, isGrey := src.(*image.Gray)
	opaque, isOpaque := src.(*image.RGBA) // the decoders give transparent images another type
	photo, isPhoto := asPhoto(src)
	if src.Bounds() != image.Rect(0, 0, shape.Width, shape.Height) || !(isGrey && shape.Channels == 1 || (isOpaque || isPhoto) && shape.Channels == 3) {
		return false
	}
	for y := range shape.Height {
		line := dst[y*shape.Width*shape.Channels:][:shape.Width*shape.Channels]
		switch {
		case isGrey:
			array.Decode(line, grey.Pix[y*grey.Stride:], array.Uint8)
		case isOpaque:
			for pix := opaque.Pix[y*opaque.Stride:]; len(line) >= 3; line, pix = line[3:], pix[4:] {
				line[0], line[1], line[2] = float32(pix[0]), float32(pix[1]), float32(pix[2])
			}
		default:
			photo.line(line, y, levels)
		}
	}
	return true
}
