package array

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// Float is a type that elements are decoded to.
type Float interface{ float32 | float64 }

// Decode fills dst from the little-endian elements of type t in src.
func Decode[F Float](dst []F, src []byte, t Type) {
	le := binary.LittleEndian
	src = src[:len(dst)*t.Size()]
	switch t {
	case Bool:
		for i := range dst {
			dst[i] = F(min(src[i], 1))
		}
	case Int8:
		for i := range dst {
			dst[i] = F(int8(src[i]))
		}
	case Int16:
		for i := range dst {
			dst[i] = F(int16(le.Uint16(src[2*i:])))
		}
	case Int32:
		for i := range dst {
			dst[i] = F(int32(le.Uint32(src[4*i:])))
		}
	case Int64:
		for i := range dst {
			dst[i] = F(int64(le.Uint64(src[8*i:])))
		}
	case Ticks:
		for i := range dst {
			if v := int64(le.Uint64(src[8*i:])); v == math.MinInt64 {
				dst[i] = F(math.NaN())
			} else {
				dst[i] = F(v)
			}
		}
	case Uint8:
		decodeBytes(dst, src)
	case Uint16:
		for i := range dst {
			dst[i] = F(le.Uint16(src[2*i:]))
		}
	case Uint32:
		for i := range dst {
			dst[i] = F(le.Uint32(src[4*i:]))
		}
	case Uint64:
		for i := range dst {
			dst[i] = F(le.Uint64(src[8*i:]))
		}
	case Float16:
		for i := range dst {
			dst[i] = F(fromFloat16(le.Uint16(src[2*i:])))
		}
	case BFloat16:
		for i := range dst {
			dst[i] = F(math.Float32frombits(uint32(le.Uint16(src[2*i:])) << 16))
		}
	case Float32:
		if same, ok := any(dst).([]float32); ok && LittleEndianHost() {
			Copy(Bytes(same), src)
			return
		}
		for i := range dst {
			dst[i] = F(math.Float32frombits(le.Uint32(src[4*i:])))
		}
	case Float64:
		decodeDoubles(dst, src)
	default:
		panic(fmt.Sprintf("array: unknown type %d", t))
	}
}

// Pixels and doubles are the commonest conversions, so their loops are unrolled.

func decodeBytes[F Float](dst []F, src []byte) {
	for ; len(dst) >= 4 && len(src) >= 4; dst, src = dst[4:], src[4:] {
		dst[0], dst[1], dst[2], dst[3] = F(src[0]), F(src[1]), F(src[2]), F(src[3])
	}
	for i := range dst {
		dst[i] = F(src[i])
	}
}

func decodeDoubles[F Float](dst []F, src []byte) {
	at := func(b []byte) F { return F(math.Float64frombits(binary.LittleEndian.Uint64(b))) }
	for ; len(dst) >= 4 && len(src) > 32; dst, src = dst[4:], src[32:] {
		dst[0], dst[1], dst[2], dst[3] = at(src[:8]), at(src[8:16]), at(src[16:24]), at(src[24:32])
	}
	for i := range dst {
		dst[i] = at(src[8*i:])
	}
}

// fromFloat16 widens an IEEE 754 half-precision number.
func fromFloat16(h uint16) float32 {
	sign, exponent, fraction := uint32(h>>15)<<31, uint32(h>>10&0x1f), uint32(h&0x3ff)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)*0x1p-24))
	case 0x1f:
		exponent = 0xff
	default:
		exponent += 127 - 15
	}
	return math.Float32frombits(sign | exponent<<23 | fraction<<13)
}

// SwapBytes reverses the byte order of each size-byte element of b.
func SwapBytes(b []byte, size int) {
	if size > 1 {
		for element := range slices.Chunk(b, size) {
			slices.Reverse(element)
		}
	}
}
