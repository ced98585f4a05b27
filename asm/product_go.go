package asm

import (
	"runtime"
	"unsafe"
)

// A tile of eight sums fits the sixteen float registers of amd64 and 32-bit ARM. 386 has only eight.
const eightSums = runtime.GOARCH != "386"

func productGo(p *product, vectors int) {
	cols, used := 4*vectors-(4-p.tail)%4, 0
	for i := 0; i < p.rows; i += 2 {
		var steps []uint16
		if p.steps != nil {
			list := (*uint16)(unsafe.Add(unsafe.Pointer(p.steps), 2*used))
			steps = unsafe.Slice(list, 1+*list)[1:]
			used += 1 + len(steps)
		}
		if eightSums && i+1 < p.rows {
			p.twoRows(i, cols, steps)
			continue
		}
		for row := i; row < min(i+2, p.rows); row++ {
			p.oneRow(row, cols, steps)
		}
	}
}

// twoRows and oneRow take the steps listed, or all of them if the list is nil.
func (p *product) twoRows(i, cols int, steps []uint16) {
	j := 0
	for ; j+4 <= cols; j += 4 {
		p.tile2x4(i, j, steps)
	}
	for ; j < cols; j++ {
		p.tile2x1(i, j, steps)
	}
}

func (p *product) oneRow(i, cols int, steps []uint16) {
	j := 0
	for ; eightSums && j+8 <= cols; j += 8 {
		p.tile1x8(i, j, steps)
	}
	for ; j+4 <= cols; j += 4 {
		p.tile1x4(i, j, steps)
	}
	for ; j < cols; j++ {
		p.tile1x1(i, j, steps)
	}
}
