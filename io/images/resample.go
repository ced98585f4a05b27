package images

import (
	"image"

	"github.com/pangolin-ml/pangolin/io/internal/array"
)

// resample sets each pixel of dst to the mean of the area of src that it covers.
// It sums whole numbers, so an image of the same size comes through exactly.
func resample(dst []float32, shape Shape, src image.RGBA64Image) {
	bounds := src.Bounds()
	height, width := bounds.Dy(), bounds.Dx()
	for i := range shape.Height {
		for j := range shape.Width {
			var red, green, blue int64
			for y, tall := range cover(i, shape.Height, height) {
				for x, wide := range cover(j, shape.Width, width) {
					c := src.RGBA64At(bounds.Min.X+x, bounds.Min.Y+y)
					area, white := tall*wide, int64(0xffff-c.A)
					red += area * (int64(c.R) + white)
					green += area * (int64(c.G) + white)
					blue += area * (int64(c.B) + white)
				}
			}
			whole := 0x101 * float64(height*width)
			pixel := dst[(i*shape.Width+j)*shape.Channels:]
			if shape.Channels == 1 {
				pixel[0] = float32(float64(299*red+587*green+114*blue) / (1000 * whole))
			} else {
				pixel[0], pixel[1], pixel[2] = float32(float64(red)/whole), float32(float64(green)/whole), float32(float64(blue)/whole)
			}
		}
	}
}

// copyPixels is resample for the usual case: 8 opaque bits, and nothing to convert.
// It reports false if that is not the case.
func copyPixels(dst []float32, shape Shape, src image.Image) bool {
	if src.Bounds() != image.Rect(0, 0, shape.Width, shape.Height) {
		return false
	}
	switch src := src.(type) {
	case *image.Gray:
		for i := 0; i < shape.Height && shape.Channels == 1; i++ {
			array.Decode(dst[i*shape.Width:][:shape.Width], src.Pix[i*src.Stride:], array.Uint8)
		}
		return shape.Channels == 1
	case *image.RGBA: // the decoders give transparent images another type
		for i := 0; i < shape.Height && shape.Channels == 3; i++ {
			for line := src.Pix[i*src.Stride:][:4*shape.Width]; len(line) >= 4; line, dst = line[4:], dst[3:] {
				dst[0], dst[1], dst[2] = float32(line[0]), float32(line[1]), float32(line[2])
			}
		}
		return shape.Channels == 3
	}
	return false
}

// cover yields the cells, of a line cut into m, that cell i overlaps when it is
// cut into n. With each comes the overlap, and those sum to m.
func cover(i, n, m int) func(yield func(int, int64) bool) {
	return func(yield func(int, int64) bool) {
		size, lo, hi := int64(n), int64(i)*int64(m), int64(i+1)*int64(m)
		for cell := lo / size; cell*size < hi; cell++ {
			if !yield(int(cell), min(hi, (cell+1)*size)-max(lo, cell*size)) {
				return
			}
		}
	}
}
