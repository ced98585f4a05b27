// Package safetensors reads and writes the safetensors format.
//
// A file is the length of its header as a little-endian uint64; the header, a
// JSON object that gives each tensor's type, shape and place; and the tensors'
// bytes, with no gaps or overlaps.
package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/io/internal/array"
)

// MaxHeader is the format's limit on the length of the header, in bytes.
const MaxHeader = 100_000_000

const (
	lengthSize  = 8
	metadataKey = "__metadata__"
)

var (
	// ErrFormat reports a file that is damaged or is not safetensors.
	ErrFormat = errors.New("invalid safetensors")
	// ErrType reports a tensor whose type is none of the [DType] constants.
	ErrType = errors.New("unsupported tensor type")
)

// A File is a set of named tensors, with free text about them.
type File struct {
	Metadata map[string]string
	Tensors  map[string]Tensor
}

// An entry describes one tensor in the header.
type entry struct {
	DType   DType `json:"dtype"`
	Shape   []int `json:"shape"`
	Offsets []int `json:"data_offsets"`
}

// Encode returns f in the safetensors format. Equal files give equal bytes.
func (f *File) Encode() ([]byte, error) {
	parts, err := f.Parts()
	return array.Join(parts), err
}

// Parts returns the bytes that Encode joins, so that a large file can be written
// without a copy: the header with its length, and then each tensor's Data.
func (f *File) Parts() ([][]byte, error) {
	// Wider types go first, so that every tensor is aligned in a mapped file.
	width := func(name string) int { return f.Tensors[name].DType.element().Size() }
	names := slices.SortedFunc(maps.Keys(f.Tensors), func(a, b string) int {
		return cmp.Or(width(b)-width(a), strings.Compare(a, b))
	})

	entries := map[string]any{}
	if len(f.Metadata) > 0 {
		entries[metadataKey] = f.Metadata
	}
	size := 0
	for _, name := range names {
		if name == metadataKey {
			return nil, fmt.Errorf("%w: the name %s is reserved", ErrFormat, name)
		}
		t := f.Tensors[name]
		if err := t.check(name); err != nil {
			return nil, err
		}
		shape := append([]int{}, t.Shape...) // a scalar's is [], not null
		entries[name] = entry{t.DType, shape, []int{size, size + len(t.Data)}}
		size += len(t.Data)
	}
	header, err := json.Marshal(entries)
	if err != nil {
		return nil, err
	}
	for len(header)%8 != 0 {
		header = append(header, ' ')
	}
	if len(header) > MaxHeader {
		return nil, fmt.Errorf("%w: the header takes %d bytes, and the limit is %d", ErrFormat, len(header), MaxHeader)
	}

	parts := [][]byte{append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)}
	for _, name := range names {
		parts = append(parts, f.Tensors[name].Data)
	}
	return parts, nil
}

// Decode parses a safetensors file. The tensors share data's storage, so
// nothing that the header claims can cost memory.
func Decode(data []byte) (*File, error) {
	if len(data) <= lengthSize || data[lengthSize] != '{' {
		return nil, fmt.Errorf("%w: no header", ErrFormat)
	}
	length, rest := binary.LittleEndian.Uint64(data), data[lengthSize:]
	if length > uint64(min(len(rest), MaxHeader)) {
		return nil, fmt.Errorf("%w: a header of %d bytes in a file of %d", ErrFormat, length, len(data))
	}
	header, body := rest[:length], rest[length:]

	metadata, entries, err := parseHeader(header)
	if err != nil {
		return nil, err
	}
	f := &File{Metadata: metadata, Tensors: map[string]Tensor{}}
	var spans [][]int
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e := entries[name]
		if e.Shape == nil || len(e.Offsets) != 2 {
			return nil, fmt.Errorf("%w: tensor %.80q is not properly described", ErrFormat, name)
		}
		begin, end := e.Offsets[0], e.Offsets[1]
		if begin < 0 || begin > end || end > len(body) {
			return nil, fmt.Errorf("%w: tensor %.80q runs past the end of the file", ErrFormat, name)
		}
		t := Tensor{e.DType, e.Shape, body[begin:end:end]}
		if err := t.check(name); err != nil {
			return nil, err
		}
		f.Tensors[name] = t
		spans = append(spans, e.Offsets)
	}
	if !tiles(spans, len(body)) {
		return nil, fmt.Errorf("%w: the tensors overlap or leave bytes unused", ErrFormat)
	}
	return f, nil
}

// parseHeader decodes each value where it stands, since its key gives its type.
func parseHeader(header []byte) (metadata map[string]string, entries map[string]entry, err error) {
	d, entries := json.NewDecoder(bytes.NewReader(header)), map[string]entry{}
	_, err = d.Token() // the opening brace
	for err == nil && d.More() {
		var key json.Token
		if key, err = d.Token(); err != nil {
			break
		}
		name, _ := key.(string)
		if _, seen := entries[name]; seen || name == metadataKey && metadata != nil {
			return nil, nil, fmt.Errorf("%w: the header has %.80q twice", ErrFormat, name)
		}
		var e entry
		if name == metadataKey {
			err = d.Decode(&metadata)
		} else if err = d.Decode(&e); err == nil {
			entries[name] = e
		}
		if err != nil {
			err = fmt.Errorf("%.80q: %v", name, err)
		}
	}
	if err == nil {
		_, err = d.Token() // the closing one
	}
	if err == nil && len(bytes.TrimLeft(header[d.InputOffset():], " \t\r\n")) > 0 {
		err = errors.New("text after its end")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w: header: %v", ErrFormat, err)
	}
	return metadata, entries, nil
}

// tiles reports whether the spans, each a begin and an end, cover every byte
// up to size exactly once.
func tiles(spans [][]int, size int) bool {
	slices.SortFunc(spans, slices.Compare)
	end := 0
	for _, span := range spans {
		if span[0] != end {
			return false
		}
		end = span[1]
	}
	return end == size
}
