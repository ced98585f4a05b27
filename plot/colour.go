package plot

import "image/color"

// An rgb is an opaque colour, written 0xRRGGBB.
type rgb uint32

const (
	paper rgb = 0xffffff
	ink   rgb = 0x22262b
	pale  rgb = 0x5c636b // tick labels
	quiet rgb = 0xa9afb6 // axes and muted series
	faint rgb = 0xe8eaed // grid lines
	blue  rgb = 0x1f6fc0
	red   rgb = 0xd1302f
)

// palette holds the colours of a chart's series, in order.
var palette = [...]rgb{
	blue, 0xf08a1c, 0x2f9e4f, red, 0x8b5cc9, 0x86552f,
	0xec7fc0, 0x30343a, 0xb5b820, 0x22bccd, 0x0b6b62, 0x9db8f2,
}

func (c rgb) rgba() color.RGBA {
	return color.RGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 0xff}
}

// mix returns the colour a share t of the way from c to d.
func (c rgb) mix(d rgb, t float64) rgb {
	var m rgb
	for shift := 0; shift < 24; shift += 8 {
		from, to := float64(c>>shift&0xff), float64(d>>shift&0xff)
		m |= rgb(from+t*(to-from)+0.5) << shift
	}
	return m
}

// diverging maps −1, 0 and 1 to blue, white and red.
func diverging(v float64) rgb {
	if v < 0 {
		return paper.mix(blue, -v)
	}
	return paper.mix(red, v)
}
