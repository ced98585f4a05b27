package asm

import "unsafe"

// productGo works on tiles of 2×4, which with their factors fill the sixteen
// float registers of amd64 and 32-bit ARM. An odd last row is computed twice.
func productGo(p *product, vectors int) {
	used := 0
	for i := 0; i < p.rows; i += 2 {
		next := min(i+1, p.rows-1)
		var steps []uint16
		if p.steps != nil {
			list := (*uint16)(unsafe.Add(unsafe.Pointer(p.steps), 2*used))
			steps = unsafe.Slice(list, 1+*list)[1:]
			used += 1 + len(steps)
		}
		for v := range vectors {
			j, cols := 4*v, 4
			if v == vectors-1 && p.tail > 0 {
				cols = p.tail
			}
			var upper, lower [4]float32
			copy(upper[:], p.init.from(0, j).row(i, cols))
			copy(lower[:], p.init.from(0, j).row(next, cols))
			tileGo(&upper, &lower, p.a.at(i), p.a.at(next), p.b.from(0, j), p.aStep, p.depth, steps)
			copy(p.c.from(0, j).row(i, cols), upper[:])
			copy(p.c.from(0, j).row(next, cols), lower[:])
		}
	}
}

// tileGo takes the steps listed, or all of them if the list is nil.
func tileGo(upper, lower *[4]float32, aUpper, aLower unsafe.Pointer, b operand, aStep, depth int, steps []uint16) {
	u0, u1, u2, u3 := upper[0], upper[1], upper[2], upper[3]
	l0, l1, l2, l3 := lower[0], lower[1], lower[2], lower[3]
	if steps != nil {
		depth = len(steps)
	}
	for n := range depth {
		k := n
		if n < len(steps) {
			k = int(steps[n])
		}
		x, y := *(*float32)(unsafe.Add(aUpper, k*aStep)), *(*float32)(unsafe.Add(aLower, k*aStep))
		row := (*[4]float32)(b.at(k))
		u0, l0 = u0+x*row[0], l0+y*row[0]
		u1, l1 = u1+x*row[1], l1+y*row[1]
		u2, l2 = u2+x*row[2], l2+y*row[2]
		u3, l3 = u3+x*row[3], l3+y*row[3]
	}
	*upper, *lower = [4]float32{u0, u1, u2, u3}, [4]float32{l0, l1, l2, l3}
}
