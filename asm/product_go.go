package asm

import "unsafe"

// productGo works on tiles of 2×4, which with their factors fill the sixteen
// float registers of amd64 and 32-bit ARM. An odd last row is computed twice.
func productGo(p *product, vectors int) {
	for i := 0; i < p.rows; i += 2 {
		next := min(i+1, p.rows-1)
		for v := range vectors {
			j, cols := 4*v, 4
			if v == vectors-1 && p.tail > 0 {
				cols = p.tail
			}
			var upper, lower [4]float32
			copy(upper[:], p.init.from(0, j).row(i, cols))
			copy(lower[:], p.init.from(0, j).row(next, cols))
			tileGo(&upper, &lower, p.a.at(i), p.a.at(next), p.b.from(0, j), p.aStep, p.depth)
			copy(p.c.from(0, j).row(i, cols), upper[:])
			copy(p.c.from(0, j).row(next, cols), lower[:])
		}
	}
}

func tileGo(upper, lower *[4]float32, aUpper, aLower unsafe.Pointer, b operand, aStep, depth int) {
	u0, u1, u2, u3 := upper[0], upper[1], upper[2], upper[3]
	l0, l1, l2, l3 := lower[0], lower[1], lower[2], lower[3]
	for aOffset, bOffset := 0, 0; depth > 0; depth-- {
		x, y := *(*float32)(unsafe.Add(aUpper, aOffset)), *(*float32)(unsafe.Add(aLower, aOffset))
		row := (*[4]float32)(unsafe.Add(b.data, bOffset))
		u0, l0 = u0+x*row[0], l0+y*row[0]
		u1, l1 = u1+x*row[1], l1+y*row[1]
		u2, l2 = u2+x*row[2], l2+y*row[2]
		u3, l3 = u3+x*row[3], l3+y*row[3]
		aOffset, bOffset = aOffset+aStep, bOffset+b.stride
	}
	*upper, *lower = [4]float32{u0, u1, u2, u3}, [4]float32{l0, l1, l2, l3}
}
