// Package idx reads the IDX format, in which MNIST and its relatives come.
//
// A file is two zero bytes, a type code, the number of dimensions, each
// dimension as a uint32, and the elements in row-major order, all big-endian.
package idx

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// Magic is how every IDX file begins.
const Magic = "\x00\x00"

var (
	// ErrFormat reports a file that is damaged or is not IDX.
	ErrFormat = fault.ErrFormat
	// ErrLimit reports an array too large to address.
	ErrLimit = fault.ErrLimit
)

// A Reader decodes an array's elements in row-major order. It is the same
// type as [github.com/pangolin-ml/pangolin/io/npy.Reader].
type Reader = array.Reader

// NewReader reads the header from src.
func NewReader(src io.Reader) (*Reader, error) {
	var head [4]byte
	if err := array.ReadFull(src, head[:]); err != nil {
		return nil, err
	}
	layout := array.Layout{Type: elementType(head[2]), Shape: make([]int, head[3]), BigEndian: true}
	if string(head[:2]) != Magic || layout.Type == 0 {
		return nil, fmt.Errorf("%w: not an IDX file", ErrFormat)
	}
	for i := range layout.Shape {
		if err := array.ReadFull(src, head[:]); err != nil {
			return nil, err
		}
		length := binary.BigEndian.Uint32(head[:])
		if length > math.MaxInt32 {
			return nil, fmt.Errorf("%w: a dimension of %d", ErrLimit, length)
		}
		layout.Shape[i] = int(length)
	}
	return array.NewReader(src, layout)
}

func elementType(code byte) array.Type {
	switch code {
	case 0x08:
		return array.Uint8
	case 0x09:
		return array.Int8
	case 0x0b:
		return array.Int16
	case 0x0c:
		return array.Int32
	case 0x0d:
		return array.Float32
	case 0x0e:
		return array.Float64
	}
	return 0
}
