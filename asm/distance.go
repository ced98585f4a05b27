package asm

import "unsafe"

// distanceLanes is the number of partial sums in SquaredDistance, on every tier.
const distanceLanes = 16

// distanceStretch bounds the values of one call. It sets the order of the sums, so it too is the same on every tier.
const distanceStretch = 1 << 15

// A distanceCall asks for the sums of some groups of distanceLanes values, at
// least one. Sum i is that of lane i and lane i+8.
type distanceCall struct {
	sums       [distanceLanes / 2]float64 // first, where assembly expects it
	x, y, next unsafe.Pointer
	a, b       float64
	groups     int
	scaled     int // 0 promises that a and b are 1
}

// SquaredDistance returns Σⱼ (a·x[j] − b·y[j])² in float64, with the same bits
// on every tier. It also starts to fetch next, unless that is shorter than x.
func SquaredDistance(x []float32, a float64, y []float32, b float64, next []float32) float64 {
	if len(x) != len(y) {
		panic(wrongShape)
	}
	sum := 0.0
	for len(x) >= distanceLanes {
		if len(next) < len(x) {
			next = x
		}
		n := min(len(x), distanceStretch) &^ (distanceLanes - 1)
		var c distanceCall
		c.x, c.y, c.next = perColumn(x[:n], n, reads).data, perColumn(y[:n], n, reads).data, unsafe.Pointer(&next[0])
		c.a, c.b, c.groups = a, b, n/distanceLanes
		if a != 1 || b != 1 {
			c.scaled = 1
		}
		c.dispatch()
		s := &c.sums
		sum += ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]))
		x, y, next = x[n:], y[n:], next[n:]
	}
	for j, v := range x {
		sum += squaredGap(v, a, y[j], b)
	}
	return sum
}

// squaredGap rounds every product, which stops the compiler from fusing it with a sum.
func squaredGap(x float32, a float64, y float32, b float64) float64 {
	gap := float64(a*float64(x)) - float64(b*float64(y))
	return float64(gap * gap)
}

func distanceGo(c *distanceCall) {
	var sums [distanceLanes]float64
	x, y := unsafe.Slice((*[distanceLanes]float32)(c.x), c.groups), unsafe.Slice((*[distanceLanes]float32)(c.y), c.groups)
	for g := range x {
		for i := range sums {
			sums[i] += squaredGap(x[g][i], c.a, y[g][i], c.b)
		}
	}
	for i := range c.sums {
		c.sums[i] = sums[i] + sums[i+len(c.sums)]
	}
}
