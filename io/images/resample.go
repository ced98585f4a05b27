package images

import "image"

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
	addLine := lineAdder(src)
	for i := range shape.Height {
		clear(columns)
		for y, tall := range cover(i, shape.Height, height) {
			addLine(columns, tall, y)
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

// lineAdder returns a function that adds line y of src, laid on white, to sums.
// Decoded images start at (0, 0).
func lineAdder(src image.RGBA64Image) func(sums []rgb, weight int64, y int) {
	if p, ok := asPhoto(src); ok {
		line := make([]float32, 3*p.Rect.Dx())
		return func(sums []rgb, weight int64, y int) {
			p.line(line, y, 1)
			for x := range sums {
				c := line[3*x:][:3]
				sums[x].add(weight, rgb{int64(c[0]), int64(c[1]), int64(c[2])})
			}
		}
	}
	return func(sums []rgb, weight int64, y int) {
		for x := range sums {
			c := src.RGBA64At(x, y)
			white := int64(0xffff - c.A)
			sums[x].add(weight, rgb{int64(c.R) + white, int64(c.G) + white, int64(c.B) + white})
		}
	}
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
