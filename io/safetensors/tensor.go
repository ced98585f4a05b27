package safetensors

import (
	"encoding/binary"
	"fmt"
	"math"
	"unsafe"

	"github.com/pangolin-ml/pangolin/io/internal/array"
)

// A DType names the type of a tensor's elements, as the file spells it.
type DType string

// The supported element types.
const (
	Bool DType = "BOOL"
	I8   DType = "I8"
	I16  DType = "I16"
	I32  DType = "I32"
	I64  DType = "I64"
	U8   DType = "U8"
	U16  DType = "U16"
	U32  DType = "U32"
	U64  DType = "U64"
	F16  DType = "F16"
	BF16 DType = "BF16"
	F32  DType = "F32"
	F64  DType = "F64"
)

// IsFloat reports whether d is one of the floating-point types.
func (d DType) IsFloat() bool { return d == F16 || d == BF16 || d == F32 || d == F64 }

// element returns d's encoding, or 0 if d is not supported.
func (d DType) element() array.Type {
	switch d {
	case Bool:
		return array.Bool
	case I8:
		return array.Int8
	case I16:
		return array.Int16
	case I32:
		return array.Int32
	case I64:
		return array.Int64
	case U8:
		return array.Uint8
	case U16:
		return array.Uint16
	case U32:
		return array.Uint32
	case U64:
		return array.Uint64
	case F16:
		return array.Float16
	case BF16:
		return array.BFloat16
	case F32:
		return array.Float32
	case F64:
		return array.Float64
	}
	return 0
}

// A Tensor is an array of any number of dimensions.
type Tensor struct {
	DType DType
	Shape []int
	Data  []byte // little-endian, row-major
}

// FromFloat32s returns an F32 tensor that holds a copy of values.
func FromFloat32s(values []float32, shape ...int) Tensor {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // cannot fail for floats
	return Tensor{F32, shape, data}
}

// OverFloat32s is [FromFloat32s], but shares the values' memory where the
// machine's byte order allows.
func OverFloat32s(values []float32, shape ...int) Tensor {
	if !array.LittleEndianHost() {
		return FromFloat32s(values, shape...)
	}
	return Tensor{F32, shape, array.Bytes(values)}
}

// SharedFloat32s is [Tensor.Float32s], but shares t's memory where its type, its
// alignment and the machine's byte order allow.
func (t Tensor) SharedFloat32s() []float32 {
	first := unsafe.Pointer(unsafe.SliceData(t.Data))
	if t.DType != F32 || len(t.Data) == 0 || uintptr(first)%4 != 0 || !array.LittleEndianHost() {
		return t.Float32s()
	}
	return unsafe.Slice((*float32)(first), len(t.Data)/4)
}

// FromFloat64s returns an F64 tensor that holds a copy of values.
func FromFloat64s(values []float64, shape ...int) Tensor {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // cannot fail for floats
	return Tensor{F64, shape, data}
}

// Float32s returns the elements converted to float32. It panics if t.DType
// is not supported, which is never so for a decoded tensor.
func (t Tensor) Float32s() []float32 { return floats[float32](t) }

// Float64s is like [Tensor.Float32s], for float64.
func (t Tensor) Float64s() []float64 { return floats[float64](t) }

func floats[F array.Float](t Tensor) []F {
	element := t.DType.element()
	values := make([]F, len(t.Data)/element.Size())
	array.Decode(values, t.Data, element)
	return values
}

// check reports whether the type, shape and data agree.
func (t Tensor) check(name string) error {
	element := t.DType.element()
	if element == 0 {
		return fmt.Errorf("%w: tensor %.80q holds %.20q", ErrType, name, t.DType)
	}
	if n, ok := array.Count(t.Shape, math.MaxInt/element.Size()); !ok || n*element.Size() != len(t.Data) {
		return fmt.Errorf("%w: the shape of tensor %.80q does not match its %d bytes", ErrFormat, name, len(t.Data))
	}
	return nil
}
