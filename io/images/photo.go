package images

import (
	"image"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
)

// A photo is the usual colour JPEG, with a chroma sample for each pixel of a line or for each pair.
type photo struct {
	*image.YCbCr
	paired bool
}

func asPhoto(src image.Image) (photo, bool) {
	if p, ok := src.(*image.YCbCr); ok {
		switch p.SubsampleRatio {
		case image.YCbCrSubsampleRatio444, image.YCbCrSubsampleRatio440:
			return photo{p, false}, true
		case image.YCbCrSubsampleRatio422, image.YCbCrSubsampleRatio420:
			return photo{p, true}, true
		}
	}
	return photo{}, false
}

// line sets dst to the 16-bit colours of line y, divided by unit. They are exactly
// those of color.YCbCr's RGBA method, a call of which takes half as long as decoding its pixel.
func (p photo) line(dst []float32, y int, unit float32) {
	chroma := p.COffset(0, y)
	luma, cb, cr := p.Y[p.YOffset(0, y):][:p.Rect.Dx()], p.Cb[chroma:], p.Cr[chroma:]
	x := 0
	if p.paired {
		for ; x+1 < len(luma); x += 2 {
			r, g, b := tint(cb[x>>1], cr[x>>1])
			pair := (*[6]float32)(dst[3*x:])
			pair[0], pair[1], pair[2] = lit(luma[x], r, g, b)
			pair[3], pair[4], pair[5] = lit(luma[x+1], r, g, b)
		}
	}
	for i := p.COffset(x, y) - chroma; x < len(luma); x, i = x+1, i+1 {
		r, g, b := tint(cb[i], cr[i])
		pixel := (*[3]float32)(dst[3*x:])
		pixel[0], pixel[1], pixel[2] = lit(luma[x], r, g, b)
	}
	asm.ClampFixed(asm.Row(dst), asm.Row(dst), 0xffff, unit)
}

// tint returns what chroma adds to red, green and blue: JFIF's formula, times 2¹⁶.
func tint(cb, cr byte) (r, g, b int32) {
	u, v := int32(cb)-128, int32(cr)-128
	return 91881 * v, -22554*u - 46802*v, 116130 * u
}

// lit adds luma to a tint, and returns the words that asm.ClampFixed takes.
func lit(luma byte, r, g, b int32) (_, _, _ float32) {
	y := int32(luma) * 0x10101
	return math.Float32frombits(uint32(y + r)), math.Float32frombits(uint32(y + g)), math.Float32frombits(uint32(y + b))
}
