package asm

import (
	"math"
	"slices"
)

// Order returns the places of at most BlockRows keys, least first. It takes negative
// keys as 0, and ignores their last five bits. Counting ranks spares a sort's branches.
func Order(keys []float32) (order [BlockRows]uint8) {
	var tags [BlockRows]uint32
	for i, key := range keys {
		tags[i] = uint32(max(int32(math.Float32bits(key)), 0))&^(BlockRows-1) | uint32(i)
	}
	if active == Go {
		slices.Sort(tags[:len(keys)])
		for i, tag := range tags[:len(keys)] {
			order[i] = uint8(tag % BlockRows)
		}
		return order
	}
	var ranks, words Column
	for i, tag := range tags[:len(keys)] {
		words[i] = math.Float32frombits(tag)
	}
	width := Padded(len(keys))
	countBelow(ranks[:width], Repeat(words[:width], len(keys)), words[:len(keys)])
	for i, rank := range ranks[:len(keys)] {
		order[math.Float32bits(rank)%BlockRows] = uint8(i)
	}
	return order
}
