package images

import (
	"image"
	"image/color"

	"github.com/pangolin-ml/pangolin/io/internal/array"
)

// levels turns a 16-bit sample into one from 0 to 255.
const levels = 0x101

// An rgb is a weighted sum of 16-bit colours.
type rgb struct{ r, g, b int64 }

func (s *rgb) add(weight int64, c rgb) {
	s.r, s.g, s.b = s.r+weight*c.r, s.g+weight*c.g, s.b+weight*c.b
}

// resample sets each pixel of dst to the mean of the area of src that it covers.
// It sums whole numbers, so an image of the same size comes through exactly.
func resample(dst []float32, shape Shape, src image.RGBA64Image) {
	height, width := src.Bounds().Dy(), src.Bounds().Dx()
	whole, columns := levels*float64(height*width), make([]rgb, width)
	for i := range shape.Height {
		clear(columns)
		for y, tall := range cover(i, shape.Height, height) {
			addLine(columns, tall, src, y)
		}
		for j := range shape.Width {
			var sum rgb
			for x, wide := range cover(j, shape.Width, width) {
				sum.add(wide, columns[x])
			}
			pixel := dst[(i*shape.Width+j)*shape.Channels:]
			if shape.Channels == 1 {
				pixel[0] = float32(float64(299*sum.r+587*sum.g+114*sum.b) / (1000 * whole))
			} else {
				pixel[0], pixel[1], pixel[2] = float32(float64(sum.r)/whole), float32(float64(sum.g)/whole), float32(float64(sum.b)/whole)
			}
		}
	}
}

// addLine adds line y of src, laid on white, to sums. Decoded images start at (0, 0).
func addLine(sums []rgb, weight int64, src image.RGBA64Image, y int) {
	if photo, shift, ok := asPhoto(src); ok {
		luma, cb, cr := photoLine(photo, y)
		for x, v := range luma {
			r, g, b, _ := color.YCbCr{Y: v, Cb: cb[x>>shift], Cr: cr[x>>shift]}.RGBA()
			sums[x].add(weight, rgb{int64(r), int64(g), int64(b)})
		}
		return
	}
	for x := range sums {
		c := src.RGBA64At(x, y)
		white := int64(0xffff - c.A)
		sums[x].add(weight, rgb{int64(c.R) + white, int64(c.G) + white, int64(c.B) + white})
	}
}

// asPhoto recognises the usual colour JPEG, in which pixel x of a line has chroma sample x>>shift.
func asPhoto(src image.Image) (photo *image.YCbCr, shift uint, ok bool) {
	if photo, ok = src.(*image.YCbCr); ok {
		switch photo.SubsampleRatio {
		case image.YCbCrSubsampleRatio444:
			return photo, 0, true
		case image.YCbCrSubsampleRatio422, image.YCbCrSubsampleRatio420:
			return photo, 1, true
		}
	}
	return nil, 0, false
}

func photoLine(photo *image.YCbCr, y int) (luma, cb, cr []byte) {
	chroma := photo.COffset(0, y)
	return photo.Y[photo.YOffset(0, y):][:photo.Rect.Dx()], photo.Cb[chroma:], photo.Cr[chroma:]
}

// copyPixels is resample for the usual case: 8 opaque bits, and the shape that
// they have already. It reports false if that is not the case.
func copyPixels(dst []float32, shape Shape, src image.Image) bool {
	grey, isGrey := src.(*image.Gray)
	opaque, isOpaque := src.(*image.RGBA) // the decoders give transparent images another type
	photo, shift, isPhoto := asPhoto(src)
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
			luma, cb, cr := photoLine(photo, y)
			for x, v := range luma {
				r, g, b, _ := color.YCbCr{Y: v, Cb: cb[x>>shift], Cr: cr[x>>shift]}.RGBA()
				line[3*x], line[3*x+1], line[3*x+2] = float32(r)/levels, float32(g)/levels, float32(b)/levels
			}
		}
	}
	return true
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
