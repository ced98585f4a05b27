package knn

import (
	"math"
	"math/bits"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
)

// A keyed is a row's number under a float32 key. It sorts by key, and no two are equal.
type keyed uint64

func keyRow(key float32, row int) keyed {
	b := math.Float32bits(key)
	return keyed(b^(uint32(int32(b)>>31)|1<<31))<<32 | keyed(row)
}

// keyCeiling returns a value above just those whose key is at most the one given.
func keyCeiling(key float32) keyed { return keyRow(key, 0) | math.MaxUint32 }

func (k keyed) row() int { return int(uint32(k)) }

func (k keyed) key() float32 {
	b := uint32(k >> 32)
	return math.Float32frombits(b ^ (uint32(int32(^b)>>31) | 1<<31))
}

// sortFew puts up to a block of values nearly in order, and leaves more as they are.
func sortFew(s []keyed) {
	if len(s) < 3 || len(s) > asm.BlockRows {
		return
	}
	var keys asm.Column
	var was [asm.BlockRows]keyed
	for i, k := range s {
		keys[i], was[i] = k.key(), k
	}
	order := asm.Order(keys[:len(s)])
	for i := range s {
		s[i] = was[order[i]%asm.BlockRows]
	}
}

// selectLeast moves the n least values to the front, in any order.
func selectLeast(s []keyed, n int) {
	for patience := 3 * bits.Len(uint(len(s))); n > 0 && n < len(s); patience-- {
		if len(s) <= 4 || patience == 0 {
			slices.Sort(s)
			return
		}
		if low := partition(s, pivotNear(s, n)); n <= low {
			s = s[:low]
		} else {
			s, n = s[low:], n-low
		}
	}
}

// pivotNear returns a value that has about n below it, or the middle of three if s is too short to repay a sample.
func pivotNear(s []keyed, n int) keyed {
	const samples, leastSampled = 32, 512
	if len(s) < leastSampled {
		a, b, c := s[len(s)/4], s[len(s)/2], s[len(s)-1-len(s)/8]
		return max(min(a, b), min(max(a, b), c))
	}
	var sample [samples]keyed
	step := len(s) / samples
	for i := range sample {
		sample[i] = s[i*step]
	}
	// Leaning to the middle most often leaves the nth value in the smaller part.
	rank := 2 + min(n/step, samples-1)*(samples-4)/samples
	selectLeast(sample[:], rank+1)
	return slices.Max(sample[:rank+1])
}

// partition moves the values up to pivot to the front, and counts them. It
// swaps whatever it finds, which is faster than a branch that cannot be predicted.
func partition(s []keyed, pivot keyed) (low int) {
	for i, v := range s {
		s[i], s[low] = s[low], v
		step := 0
		if v <= pivot {
			step = 1
		}
		low += step
	}
	return low
}

// roundUp returns a float32 that is at least x ≥ 0, and neither 0 nor subnormal.
func roundUp(x float64) float32 {
	if x > math.MaxFloat32/2 {
		return float32(unlimited)
	}
	return float32(x*(1+2*roundoff) + 0x1p-120)
}
