package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/pangolin-ml/pangolin/io/internal/array"
)

const (
	maxHeader = 1 << 20
	maxDims   = 64 // as in NumPy
)

// A header is the Python dictionary that opens a file, such as
//
//	{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
type header struct {
	order   byte // '<', '>', or '|' where it does not matter
	kind    byte // NumPy's letter for the type
	width   int  // bytes in an element, or characters for kind 'U'
	fortran bool
	shape   []int
}

func readHeader(src io.Reader) (header, error) {
	var lead [len(Magic) + 2]byte
	if err := array.ReadFull(src, lead[:]); err != nil {
		return header{}, err
	}
	if string(lead[:len(Magic)]) != Magic {
		return header{}, fmt.Errorf("%w: not an NPY file", ErrFormat)
	}
	var field [4]byte
	fieldSize := len(field)
	switch version := lead[len(Magic)]; version {
	case 1:
		fieldSize = 2
	case 2, 3:
	default:
		return header{}, fmt.Errorf("%w: unknown NPY version %d", ErrFormat, version)
	}
	if err := array.ReadFull(src, field[:fieldSize]); err != nil {
		return header{}, err
	}
	length := binary.LittleEndian.Uint32(field[:])
	if length > maxHeader {
		return header{}, fmt.Errorf("%w: an NPY header of %d bytes", ErrLimit, length)
	}
	text, err := array.ReadExactly(src, int(length))
	if err != nil {
		return header{}, err
	}
	return parseHeader(string(text))
}

// parseHeader looks each key up instead of parsing Python. That is sound
// because only a structured type, which is refused first, holds other strings.
func parseHeader(text string) (header, error) {
	text = strings.ReplaceAll(strings.Join(strings.Fields(text), ""), `"`, "'")
	if strings.Contains(text, "'descr':[") {
		return header{}, fmt.Errorf("%w: it is a structured array; save its numeric fields as a plain one", ErrType)
	}
	descr, hasDescr := between(text, "'descr':'", "'")
	dims, hasShape := between(text, "'shape':(", ")")
	h := header{fortran: strings.Contains(text, "'fortran_order':True")}
	hasOrder := h.fortran || strings.Contains(text, "'fortran_order':False")
	malformed := fmt.Errorf("%w: NPY header %.120q", ErrFormat, text)
	if !hasDescr || !hasShape || !hasOrder || len(descr) < 2 || !strings.Contains("<>|=", descr[:1]) {
		return header{}, malformed
	}
	h.order, h.kind = descr[0], descr[1]
	width, _, _ := strings.Cut(descr[2:], "[") // a time has its unit, as in <M8[ns]
	h.width, _ = strconv.Atoi(width)           // types without a plain width are refused later

	for dim := range strings.FieldsFuncSeq(dims, func(r rune) bool { return r == ',' }) {
		length, err := strconv.Atoi(strings.TrimSuffix(dim, "L")) // Python 2 wrote 2L
		if errors.Is(err, strconv.ErrRange) || len(h.shape) == maxDims {
			return header{}, fmt.Errorf("%w: an array of shape (%.120s)", ErrLimit, dims)
		} else if err != nil || length < 0 {
			return header{}, malformed
		}
		h.shape = append(h.shape, length)
	}
	return h, nil
}

func between(s, before, after string) (string, bool) {
	_, s, _ = strings.Cut(s, before)
	s, _, found := strings.Cut(s, after)
	return s, found
}

// elementType returns the numeric type that h describes.
func (h header) elementType() (array.Type, error) {
	code := fmt.Sprintf("%c%d", h.kind, h.width)
	numeric := map[string]array.Type{
		"b1": array.Bool,
		"i1": array.Int8, "i2": array.Int16, "i4": array.Int32, "i8": array.Int64,
		"u1": array.Uint8, "u2": array.Uint16, "u4": array.Uint32, "u8": array.Uint64,
		"f2": array.Float16, "f4": array.Float32, "f8": array.Float64,
		"M8": array.Ticks, "m8": array.Ticks,
	}
	if t, ok := numeric[code]; ok {
		return t, nil
	}
	holds := fmt.Sprintf("elements of type %q; convert them with astype(float)", code)
	switch h.kind {
	case 'O':
		holds = "pickled Python objects; convert them with astype(float), or labels with astype(str)"
	case 'U', 'S':
		holds = "text; convert it with astype(float), or give it as the labels"
	case 'c':
		holds = "complex numbers; save the real and imaginary parts as columns"
	case 'f':
		holds = "long doubles, whose layout differs between machines and is not recorded; convert them with astype(float)"
	}
	return 0, fmt.Errorf("%w: it holds %s", ErrType, holds)
}

// encodeHeader returns the start of a version 1 file. Its length does not
// depend on the first dimension, which can therefore be filled in afterwards.
func encodeHeader(descr string, shape []int) []byte {
	const (
		lead      = len(Magic) + 4
		alignment = 64
		maxDigits = 21 // the room that NumPy leaves
	)
	dims := make([]string, len(shape))
	for i, length := range shape {
		dims[i] = strconv.Itoa(length)
	}
	tuple := strings.Join(dims, ", ")
	if len(dims) == 1 {
		tuple += ","
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, tuple)
	if len(dims) > 0 {
		text += strings.Repeat(" ", maxDigits-len(dims[0]))
	}
	text += strings.Repeat(" ", alignment-(lead+len(text)+1)%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text))), text...)
}
