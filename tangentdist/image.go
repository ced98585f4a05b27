package tangentdist

// Simard's seven deformations of an image (Simard, LeCun, Denker and Victorri 1998).
// With Iₓ and Iᵧ its smoothed derivatives, and (u, v) a pixel's place from the centre:
//
//	shifts  Iₓ, Iᵧ       rotation    vIₓ − uIᵧ    scaling  uIₓ + vIᵧ
//	stretch uIₓ − vIᵧ    diagonal    vIₓ + uIᵧ    thickening  Iₓ² + Iᵧ²

import (
	"cmp"
	"fmt"
	"math"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/internal/atlas"
	"github.com/pangolin-ml/pangolin/internal/check"
	"github.com/pangolin-ml/pangolin/internal/scratch"
	"github.com/pangolin-ml/pangolin/mat"
)

// ImageTangents is the number of an image's deformations.
const ImageTangents = 7

// ImageConfig describes rows that are images, stored line by line with each pixel's channels together.
type ImageConfig struct {
	Height int `json:"height"`
	Width  int `json:"width"`
	// Channels is 1 if it is left 0, and at most 256.
	Channels int `json:"channels"`
	// Blur is the deviation, in pixels, of the Gaussian that a Model smooths images
	// with before it compares them. 0 means 0.75, or less in proportion for
	// images under 16 pixels a side, and Off none.
	Blur float64 `json:"blur"`
	// Sigma is the deviation of the further Gaussian under the derivatives. 0 means 0.4.
	Sigma float64 `json:"sigma"`
	// RepeatEdges continues an image past its edges by repeating them, which suits a
	// photograph. Otherwise it lies on a plain background: the median of its corners.
	RepeatEdges bool `json:"repeat_edges,omitempty"`
}

const (
	defaultBlur, defaultSigma     = 0.75, 0.4
	fullBlurSide                  = 16
	leastDeviation, mostDeviation = 0.1, 16
	mostImageValues, mostChannels = 1 << 26, 256
)

// An Image is the Source of images' deformations. It is safe to share between goroutines.
type Image struct {
	config ImageConfig
	// Taps are negated, since the kernel subtracts.
	blur, smooth, slope []float32
	canvases            scratch.Pool[canvas]
}

// NewImage returns the source for images of one shape.
func NewImage(c ImageConfig) (*Image, error) {
	// The full blur would wipe out the strokes of a small image.
	blur := defaultBlur * float64(min(max(c.Height, c.Width, 4), fullBlurSide)) / fullBlurSide
	c.Channels, c.Blur, c.Sigma = cmp.Or(c.Channels, 1), cmp.Or(c.Blur, blur), cmp.Or(c.Sigma, defaultSigma)
	if min(c.Height, c.Width, c.Channels) < 1 || float64(c.Height)*float64(c.Width)*float64(c.Channels) > mostImageValues {
		return nil, check.BadConfig("an image of %d×%d×%d must have from 1 to %d values", c.Height, c.Width, c.Channels, mostImageValues)
	}
	if c.Channels > mostChannels {
		return nil, check.BadConfig("Channels is %d, and the limit is %d", c.Channels, mostChannels)
	}
	inRange := func(deviation float64) bool { return deviation >= leastDeviation && deviation <= mostDeviation }
	if !inRange(c.Sigma) || !inRange(c.Blur) && c.Blur != Off {
		return nil, check.BadConfig("Blur is %v and Sigma %v, and each must be from %v to %v pixels", c.Blur, c.Sigma, leastDeviation, mostDeviation)
	}
	im := &Image{config: c}
	im.smooth, im.slope = gaussianTaps(c.Sigma)
	if c.Blur != Off {
		im.blur, _ = gaussianTaps(c.Blur)
	}
	return im, nil
}

// gaussianTaps returns the negated filters that keep a constant and that find a ramp's slope.
func gaussianTaps(sigma float64) (smooth, slope []float32) {
	radius := max(1, int(math.Round(3*sigma)))
	bell := func(i int) float64 { return math.Exp(-float64(i*i) / (2 * sigma * sigma)) }
	var mass, moment float64
	for i := -radius; i <= radius; i++ {
		mass, moment = mass+bell(i), moment+float64(i*i)*bell(i)
	}
	for i := -radius; i <= radius; i++ {
		smooth, slope = append(smooth, float32(-bell(i)/mass)), append(slope, float32(-float64(i)*bell(i)/moment))
	}
	return smooth, slope
}

// Config returns the settings, with the defaults filled in.
func (im *Image) Config() ImageConfig { return im.config }

func (im *Image) size() int { return im.config.Height * im.config.Width * im.config.Channels }

// Tangents sets the rows of dst, of which there are at most seven, to the deformations
// of x made orthonormal in this order: the two shifts, rotation, scaling, the two
// shears and thickening. Each value is 1, or 0 with a row of zeros where a deformation
// adds nothing, as in a blank image. After its first call it allocates nothing.
func (im *Image) Tangents(dst mat.Matrix, values, x []float32) error {
	if len(values) > ImageTangents {
		return fmt.Errorf("%w: an image has %d tangents, not %d", ErrShape, ImageTangents, len(values))
	}
	if err := cmp.Or(check.Width("the image", len(x), im.size()), check.Shape("the destination", dst, len(values), im.size()), check.Finite(mat.RowVector(x))); err != nil {
		return err
	}
	c := im.canvas()
	defer im.canvases.Put(c)
	im.deform(c, x)
	c.orthonormalise(dst, values)
	return nil
}

// A deformation is rounding error if what it adds to those before it is under this
// share of its kind's squared length, as is a shift along stripes.
// Above clearShare, the Gram matrix holds digits enough to tell what it adds.
const leastNewShare, clearShare = 1e-8, 1. / 64

// orthonormalise sets dst from the deformations.
func (c *canvas) orthonormalise(dst mat.Matrix, values []float32) {
	var gram [ImageTangents * ImageTangents]float32
	var raw [ImageTangents][]float32
	for i := range raw {
		raw[i] = c.raw.Row(i)
	}
	asm.Dots(asm.Block{Rows: ImageTangents, Cols: ImageTangents, Stride: ImageTangents, Data: gram[:]}, raw[:], raw[:])
	s := func(i int) float32 { return gram[i*(ImageTangents+1)] }
	shifts, linear := s(0)+s(1), s(2)+s(3)+s(4)+s(5)
	squares := [...]float32{shifts, shifts, linear, linear, linear, linear, s(6)}

	// Row i of l is that of the Gram matrix's Cholesky factor: the deformation's parts
	// along the tangents before it. It spares Gram–Schmidt its passes over the image.
	var l [ImageTangents][ImageTangents]float32
	clearCut := true
	for i := range values {
		added := s(i)
		for j := 0; j < i && clearCut; j++ {
			part := gram[i*ImageTangents+j]
			for e := range j {
				part -= l[i][e] * l[j][e]
			}
			l[i][j] = part / l[j][j]
			added -= l[i][j] * l[i][j]
		}
		tangent := dst.Row(i)
		copy(tangent, raw[i])
		values[i] = 1
		if clearCut = clearCut && added > clearShare*squares[i]; clearCut {
			l[i][i] = float32(math.Sqrt(float64(added)))
			asm.SubtractRows(tangent, dst.Slice(0, i).Block(), l[i][:i])
			asm.ScaleRows(asm.Row(tangent), asm.Row(tangent), []float32{1 / l[i][i]})
			continue
		}
		c.factoriser.Orthonormalise(dst.Slice(0, i+1), i)
		var along [1]float32
		asm.AddRowDots(along[:], asm.Row(tangent), asm.Row(raw[i]))
		if along[0]*along[0] <= leastNewShare*squares[i] {
			values[i] = 0
			clear(tangent)
		}
	}
}

// deform sets c.raw to the seven deformations of x.
func (im *Image) deform(c *canvas, x []float32) {
	t := c.raw
	// Measuring from the first pixel gives an image of one colour derivatives of exactly 0.
	level := t.Row(0)
	tile(level, copy(level, x[:c.channels]))
	atlas.Difference(t.Row(1), x, level)
	c.frame(t.Row(1), len(im.smooth)/2)
	c.filter(t.Row(0), im.smooth, im.slope)
	c.filter(t.Row(1), im.slope, im.smooth)

	row := func(i int) asm.Block { return asm.Row(t.Row(i)) }
	ix, iy, u, v := row(0), row(1), asm.Row(c.places.Row(0)), asm.Row(c.places.Row(1))
	sumAndDifference := func(sum, difference, p, q asm.Block) {
		asm.Mul(sum, p, ix)
		asm.Mul(row(6), q, iy)
		asm.Combine(difference, 1, sum, -1, row(6))
		asm.Combine(sum, 1, sum, 1, row(6))
	}
	sumAndDifference(row(5), row(2), v, u)
	sumAndDifference(row(3), row(4), u, v)
	asm.Mul(row(6), ix, ix)
	asm.AddMul(row(6), iy, iy)
}

// smoothInto sets dst to x under the Blur.
func (im *Image) smoothInto(dst, x []float32) {
	c := im.canvas()
	c.frame(x, len(im.blur)/2)
	c.filter(dst, im.blur, im.blur)
	im.canvases.Put(c)
}
