package parzen

import "math"

// roundoff is the greatest relative error of rounding to a normal float32.
const roundoff = 0x1p-24

// An errorBound is a polynomial in the query's distance from the origin, constant first.
type errorBound [5]float64

// boundOf bounds the error of a term whose centre is x from the origin, for a query q from it.
// A dot product of D values errs by at most D roundoffs of the product of the lengths, which
// is 2h·x·q for the first product, and comes to 2h√d(x + q)² for the squares of the others.
// Every other rounding is of a number under the term's size, and each direction adds a few.
func boundOf(cols, dim int, h, x, peak float64) errorBound {
	dots := errorBound{0, x}.plus(math.Sqrt(float64(dim)), sizeOf(1, x, 0))
	return errorBound{}.plus(2*h*roundoff*float64(cols+4), dots).plus(roundoff*float64(6+24*dim), sizeOf(h, x, peak))
}

// sizeOf returns h(x + q)² + |peak|, which no part of a term exceeds.
func sizeOf(h, x, peak float64) errorBound { return errorBound{h*x*x + math.Abs(peak), 2 * h * x, h} }

// plus returns b + scale·other.
func (b errorBound) plus(scale float64, other errorBound) errorBound {
	for i, v := range other {
		b[i] += scale * v
	}
	return b
}

// times multiplies two quadratics.
func (b errorBound) times(other errorBound) (product errorBound) {
	for i, u := range b[:3] {
		for j, v := range other[:3] {
			product[i+j] += u * v
		}
	}
	return product
}

// cover raises b so that it is nowhere under the other.
func (b *errorBound) cover(other errorBound) {
	for i := range b {
		b[i] = max(b[i], other[i])
	}
}

func (b *errorBound) at(q float64) float64 { return b[0] + q*(b[1]+q*(b[2]+q*(b[3]+q*b[4]))) }
