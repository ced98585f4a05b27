package tangentdist

import (
	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// A canvas is the working memory for one image.
type canvas struct {
	height, channels, line int // line is the number of values in a line
	repeatEdges            bool
	// framed is the image inside a border.
	framed, down, across mat.Matrix
	places, raw          mat.Matrix // u and v of each value; the seven deformations
	factoriser           mat.Factoriser
}

func (im *Image) canvas() *canvas {
	c, shape := im.canvases.Get(), im.config
	if c.height == 0 {
		c.height, c.channels, c.line, c.factoriser.Workers = shape.Height, shape.Channels, shape.Width*shape.Channels, 1
		c.repeatEdges = shape.RepeatEdges
		c.places, c.raw = mat.New(2, im.size()), mat.New(ImageTangents, im.size())
		for i := range im.size() {
			c.places.Set(0, i, float32(i%c.line/c.channels)-float32(shape.Width-1)/2)
			c.places.Set(1, i, float32(i/c.line)-float32(shape.Height-1)/2)
		}
	}
	return c
}

// tile fills x with copies of its first n values.
func tile(x []float32, n int) {
	for ; n < len(x); n *= 2 {
		copy(x[n:], x[:n])
	}
}

func (c *canvas) frame(x []float32, radius int) {
	margin := radius * c.channels
	c.framed.Resize(c.height+2*radius, c.line+2*margin)
	right, bottom := c.line-c.channels, len(x)-c.line
	for j := range c.channels {
		p, q, r, s := x[j], x[right+j], x[bottom+j], x[bottom+right+j]
		c.framed.Data[j] = max(min(p, q), min(r, s))/2 + min(max(p, q), max(r, s))/2
	}
	tile(c.framed.Data, c.channels)
	mat.Copy(c.framed.View(radius, margin, c.height, c.line), mat.Of(c.height, c.line, x))
	if !c.repeatEdges {
		return
	}
	for i := range c.height {
		row := c.framed.Row(radius + i)
		for j := range margin {
			row[margin-1-j], row[margin+c.line+j] = row[margin-1-j+c.channels], row[margin+c.line+j-c.channels]
		}
	}
	for i := range radius {
		copy(c.framed.Row(i), c.framed.Row(radius))
		copy(c.framed.Row(radius+c.height+i), c.framed.Row(radius+c.height-1))
	}
}

// filter sets dst to the framed image under one filter down and another across. Each is a
// weighted sum of shifted views of the whole frame, whose border takes what wraps round.
func (c *canvas) filter(dst, down, across []float32) {
	pitch := c.framed.Cols
	convolve := func(dst *mat.Matrix, x []float32, length, step int, taps []float32) {
		dst.Resize(c.height, pitch)
		clear(dst.Data)
		asm.SubtractRows(dst.Data[:length], asm.Block{Rows: len(taps), Cols: length, Stride: step, Data: x}, taps)
	}
	convolve(&c.down, c.framed.Data, c.height*pitch, pitch, down)
	convolve(&c.across, c.down.Data, (c.height-1)*pitch+c.line, c.channels, across)
	mat.Copy(mat.Of(c.height, c.line, dst), c.across.View(0, 0, c.height, c.line))
}
