// Package npy reads and writes NumPy's format for one array.
//
// It reads versions 1 to 3, with booleans, integers and floats of up to 64
// bits, in either byte order and in C or Fortran order. A date or duration is
// its count of units, and NaT is NaN. It never unpickles.
package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/io/internal/array"
	"github.com/pangolin-ml/pangolin/io/internal/fault"
)

// Magic is how every NPY file begins.
const Magic = "\x93NUMPY"

var (
	// ErrFormat reports a file that is damaged or is not NPY.
	ErrFormat = fault.ErrFormat
	// ErrType reports an array of records, objects, text or complex numbers.
	ErrType = fault.ErrType
	// ErrLimit reports an array too large to address.
	ErrLimit = fault.ErrLimit
)

// A Reader decodes an array's elements in row-major order. Its main methods are
//
//	Shape() []int
//	Len() int                                 // elements not yet read
//	ReadFloat32s(dst []float32) (int, error)  // fills dst if it can; io.EOF after the end
//	ReadFloat64s(dst []float64) (int, error)
//
// It streams in constant memory, but holds the whole of an array in Fortran
// order, and Shape and Len are only the header's word: do not allocate by them
// if the file may be hostile. Neither is so if the source is an [io.SectionReader].
type Reader = array.Reader

// NewReader reads the header from src.
func NewReader(src io.Reader) (*Reader, error) {
	h, err := readHeader(src)
	if err != nil {
		return nil, err
	}
	return h.reader(src)
}

func (h header) reader(src io.Reader) (*Reader, error) {
	t, err := h.elementType()
	if err != nil {
		return nil, err
	}
	return array.NewReader(src, array.Layout{Type: t, Shape: h.shape, BigEndian: h.order == '>', ColumnMajor: h.fortran})
}

// ReadShape reads just the header of an array of any plain type, and returns its shape.
func ReadShape(src io.Reader) ([]int, error) {
	h, err := readHeader(src)
	return h.shape, err
}

// ReadStrings reads an array of text or numbers, such as labels, as text. The
// array must have at most one dimension longer than 1.
func ReadStrings(src io.Reader) ([]string, error) {
	h, err := readHeader(src)
	if err != nil {
		return nil, err
	}
	if h.kind == 'U' || h.kind == 'S' {
		return h.readText(src)
	}
	r, err := h.reader(src)
	if err != nil {
		return nil, err
	}
	return r.ReadStrings()
}

// readText decodes fixed-width strings: UTF-32 or bytes, padded with zeros.
func (h header) readText(src io.Reader) ([]string, error) {
	if err := array.CheckList(h.shape); err != nil {
		return nil, err
	}
	charSize := 1
	if h.kind == 'U' {
		charSize = 4
	}
	size, ok := array.Count(append([]int{h.width, charSize}, h.shape...), math.MaxInt)
	if !ok || h.width == 0 {
		return nil, fmt.Errorf("%w: strings of length %d in shape %v", ErrFormat, h.width, h.shape)
	}
	data, err := array.ReadExactly(src, size)
	if err != nil {
		return nil, err
	}
	if err := array.ExpectEOF(src); err != io.EOF {
		return nil, err
	}
	if h.order == '>' {
		array.SwapBytes(data, charSize)
	}
	var texts []string
	for element := range slices.Chunk(data, h.width*charSize) {
		text := string(element)
		if h.kind == 'U' {
			runes := make([]rune, h.width)
			for i := range runes {
				runes[i] = rune(binary.LittleEndian.Uint32(element[4*i:]))
			}
			text = string(runes)
		}
		texts = append(texts, strings.TrimRight(text, "\x00"))
	}
	return texts, nil
}
